package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/signin"
)

const patience = 10 * time.Second

func (p Patient) checkIssuers(ctx context.Context) []Finding {
	found, _ := parallel.Map(p.Issuers, func(issuer chassis.Issuer) (Finding, error) {
		if issuer.Off != "" {
			return Fail.of("issuer", "%s", issuer.Off), nil
		}
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if err := issuer.Check(ctx); err != nil {
			return Fail.of("issuer", "%s: %v; the address must be the iss of its tokens, and reachable from this machine", issuer.URL, err), nil
		}
		return OK.of("issuer", "%s gives its keys; tokens need the audience %s", issuer.URL, issuer.Audience), nil
	})
	return found
}

// checkSignIn offers the forge a made-up code, which it looks at only once the application is right.
func (p Patient) checkSignIn(ctx context.Context) []Finding {
	if !p.Settings.SignsIn() {
		return nil
	}
	app := p.Settings.Application()
	page, err := p.Forge.LoginPage(ctx)
	if err != nil {
		return []Finding{Fail.of("sign-in", "%s; the forge's OAuth2 provider must be on ([oauth2] ENABLED)", forge.Words(err))}
	}
	if _, err := p.Forge.Redeem(ctx, app, "none", ""); !errors.Is(err, forge.ErrSpent) {
		return []Finding{Fail.of("sign-in", "%s; it needs the redirect %s, and its id and secret in GITEA_MCP_OAUTH_CLIENT_ID and GITEA_MCP_OAUTH_CLIENT_SECRET",
			forge.Words(cmp.Or(err, errors.New("the forge takes any code"))), app.Redirect)}
	}
	return []Finding{OK.of("sign-in", "the forge knows the application, and people log in at %s", page.Host)}
}

// checkPublicURL looks at the running server as a client does.
func (p Patient) checkPublicURL(ctx context.Context) []Finding {
	const subject, cure = "public address", "start the server, and have the proxy pass it every path of MCP_RESOURCE_URL"
	s := p.Settings
	switch {
	case s.ResourceURL == "" && s.IssuerURL != "":
		return []Finding{Warn.of(subject, "clients cannot find the issuer by themselves; set MCP_RESOURCE_URL")}
	case s.ResourceURL == "":
		return nil
	case !s.HasMetadata():
		if health, err := fetch[struct{ OK bool }](ctx, s.ResourceURL+"/healthz"); err != nil || !health.OK {
			return []Finding{Fail.of(subject, "%s does not lead to this server (%v); %s", s.ResourceURL, err, cure)}
		}
		return []Finding{OK.of(subject, "%s answers", s.ResourceURL)}
	}
	metadata, err := fetch[struct{ Resource string }](ctx, s.ResourceURL+chassis.MetadataPath)
	switch {
	case err != nil:
		return []Finding{Fail.of(subject, "%v; %s", err, cure)}
	case metadata.Resource != s.ResourceURL+"/mcp":
		return []Finding{Fail.of(subject, "the server there calls itself %q; restart it with this MCP_RESOURCE_URL", metadata.Resource)}
	}
	if s.SignsIn() {
		if _, err := fetch[struct{}](ctx, s.ResourceURL+signin.MetadataPath); err != nil {
			return []Finding{Fail.of(subject, "%v; %s", err, cure)}
		}
	}
	return []Finding{OK.of(subject, "%s tells clients where to sign in", s.ResourceURL+chassis.MetadataPath)}
}

func fetch[T any](ctx context.Context, address string) (document T, _ error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return document, err
	}
	resp, err := (&http.Client{Timeout: patience}).Do(req)
	if err != nil {
		return document, err
	}
	defer resp.Body.Close()
	if json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&document) != nil || resp.StatusCode != http.StatusOK {
		return document, fmt.Errorf("%s answers %s, and not with the document", address, resp.Status)
	}
	return document, nil
}
