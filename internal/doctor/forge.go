package doctor

import (
	"context"
	"crypto/x509"
	"errors"
	"net/http"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
)

const oldestGitea = "1.25"

func (p Patient) checkForge(ctx context.Context) []Finding {
	s := p.Settings
	// With no token, so that a wrong one is not taken for a wrong address.
	product, err := p.Forge.Product(forge.Anonymously(ctx))
	ctx = forge.WithToken(ctx, s.Token.Reveal())
	signedInOnly := forge.HasStatus(err, http.StatusUnauthorized, http.StatusForbidden)
	if signedInOnly {
		product, err = p.Forge.Product(ctx)
	}
	var found Finding
	switch _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); {
	case untrusted:
		return []Finding{Fail.of("forge", "%s has a certificate from an unknown CA; name a file that holds that CA in SSL_CERT_FILE", s.URL)}
	case err != nil && signedInOnly:
		found = OK.of("forge", "%s answers, and tells its version only to an account", s.URL)
	case err != nil:
		return []Finding{Fail.of("forge", "%s: %s; GITEA_BASE_URL must be the forge's front page, as this machine reaches it", s.URL, forge.Words(err))}
	case !product.Forgejo && !product.AtLeast(oldestGitea):
		found = Warn.of("forge", "%s at %s is untested, and lacks routes that some tools use; upgrade to %s", product, s.URL, oldestGitea)
	default:
		found = OK.of("forge", "%s at %s", product, s.URL)
	}
	if !s.Token.IsSet() {
		return []Finding{found, OK.of("token", "there is no service token, so callers act as themselves, and no owner is checked")}
	}
	return append([]Finding{found}, p.checkAccount(ctx)...)
}

func (p Patient) checkAccount(ctx context.Context) []Finding {
	me, err := p.Forge.Me(ctx)
	if err != nil {
		return []Finding{Fail.of("token", "%s; make one at %s/user/settings/applications, and set GITEA_MCP_DEFAULT_TOKEN", forge.Words(err), p.Settings.URL)}
	}
	account := OK.of("token", "acts as %s", me.Login)
	if user, _, err := p.Forge.Users.GetMyUserInfo(ctx); err == nil && user.IsAdmin {
		account = Warn.of("token", "acts as %s, who administers the whole forge; give agents an account of their own", me.Login)
	}
	scopes := p.checkScopes(ctx, append(slices.Clone(p.Owners), me.Login)[0])
	if scopes.Grade == Fail {
		return []Finding{account, scopes}
	}
	owners := p.Owners
	if len(owners) == 0 {
		owners = []string{"*"}
	}
	found, _ := parallel.Map(owners, func(owner string) ([]Finding, error) { return p.checkOwner(ctx, owner), nil })
	return append([]Finding{account, scopes}, slices.Concat(found...)...)
}

func (p Patient) checkScopes(ctx context.Context, owner string) Finding {
	has, lacks, err := p.Forge.Scopes(ctx, owner)
	if p.Settings.ReadOnly {
		lacks = slices.DeleteFunc(lacks, func(scope string) bool { return strings.HasPrefix(scope, "write:") })
	}
	switch {
	case err != nil:
		return Fail.of("scopes", "could not be tried: %s", forge.Words(err))
	case slices.Equal(lacks, []string{"read:notification"}):
		return Warn.of("scopes", "inbox shows no notifications; make a token that also has read:notification")
	case len(lacks) > 0:
		return Fail.of("scopes", "the token lacks %s; make one that has them at %s/user/settings/applications", strings.Join(lacks, ", "), p.Settings.URL)
	}
	return OK.of("scopes", "%s", strings.Join(has, ", "))
}

func (p Patient) checkOwner(ctx context.Context, owner string) []Finding {
	subject := "owner " + owner
	list, err := p.Forge.Repos(ctx, strings.TrimSuffix(owner, "*"), "")
	var repos []*gitea.Repository
	if err == nil {
		repos, _, err = list.Page(1, forge.PageSize)
	}
	writable := slices.ContainsFunc(repos, func(r *gitea.Repository) bool { return r.Permissions != nil && r.Permissions.Push })
	var found Finding
	switch {
	case forge.NotFound(err):
		return []Finding{Fail.of(subject, "does not exist, or is hidden from the account; correct GITEA_MCP_ALLOWED_OWNERS, or add the account to it")}
	case err != nil:
		return []Finding{Fail.of(subject, "%s", forge.Words(err))}
	case len(repos) == 0:
		return []Finding{Warn.of(subject, "the account sees no repository; add it to a team, or as a collaborator")}
	case !writable && !p.Settings.ReadOnly:
		found = Warn.of(subject, "the account may write to none of the first %d repositories; add it to a team with write access", len(repos))
	default:
		found = OK.of(subject, "the account sees repositories, such as %s", repos[0].FullName)
	}
	i := slices.IndexFunc(repos, func(r *gitea.Repository) bool { return r.HasActions })
	if i < 0 {
		return []Finding{found, OK.of("runs "+owner, "Actions are off")}
	}
	return []Finding{found, p.checkRuns(ctx, "runs "+owner, forge.RepoOf(repos[i]))}
}

func (p Patient) checkRuns(ctx context.Context, subject string, repo forge.Repo) Finding {
	switch _, _, err := p.Forge.Runs(ctx, repo, forge.RunFilter{}).Page(1, 1); {
	case forge.MayNotListRuns(err) && !forge.IsLacking(err):
		return Warn.of(subject, "the account may not list the Actions runs of %s, so it gets no CI logs; add it to the Owners team of %s", repo, repo.Owner)
	case err != nil:
		return Warn.of(subject, "the Actions runs of %s cannot be listed: %s", repo, forge.Words(err))
	}
	return OK.of(subject, "the account may list the Actions runs of %s", repo)
}
