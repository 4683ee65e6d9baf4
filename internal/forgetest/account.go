package forgetest

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"

	gitea "gitea.dev/sdk"
)

// An Account is a user of the forge.
type Account struct {
	Name     string
	Password string
	Token    string        // has every scope
	Client   *gitea.Client // sends Token

	forgeURL string
}

// Accounts returns the accounts that every forge starts with.
func (f *Forge) Accounts() []*Account {
	return []*Account{f.Admin, f.Owner, f.Bot, f.Alice, f.Mallory}
}

// NewAccount makes a user who belongs to no organisation.
func (f *Forge) NewAccount(ctx context.Context, name string) (*Account, error) {
	password := rand.Text()
	_, _, err := f.Admin.Client.Admin.CreateUser(ctx, gitea.CreateUserOption{
		Username: name, Email: email(name), Password: password, MustChangePassword: new(false),
	})
	if err != nil {
		return nil, fmt.Errorf("create user %s: %w", name, err)
	}
	return f.signIn(ctx, name, password)
}

// NewOrg makes an organisation that belongs to f.Owner. The writers form its
// team "writers", which may create repositories and write to all of them.
func (f *Forge) NewOrg(ctx context.Context, name string, writers ...*Account) error {
	orgs := f.Owner.Client.Organizations
	if _, _, err := orgs.CreateOrg(ctx, gitea.CreateOrgOption{Name: name}); err != nil {
		return fmt.Errorf("create organisation %s: %w", name, err)
	}
	units := map[string]string{}
	for unit := range strings.FieldsSeq("code issues pulls releases wiki projects packages actions") {
		units["repo."+unit] = "write"
	}
	team, _, err := orgs.CreateTeam(ctx, name, gitea.CreateTeamOption{
		Name: "writers", Permission: gitea.AccessModeWrite, UnitsMap: units,
		IncludesAllRepositories: true, CanCreateOrgRepo: true,
	})
	if err != nil {
		return fmt.Errorf("create the team of %s: %w", name, err)
	}
	for _, writer := range writers {
		if _, err := orgs.AddTeamMember(ctx, team.ID, writer.Name); err != nil {
			return fmt.Errorf("add %s to %s: %w", writer.Name, name, err)
		}
	}
	return nil
}

// NewToken mints a token with just these scopes, such as "read:repository".
func (a *Account) NewToken(ctx context.Context, scopes ...string) (string, error) {
	client, err := gitea.NewClient(a.forgeURL, gitea.SetBasicAuth(a.Name, a.Password))
	if err != nil {
		return "", err
	}
	option := gitea.CreateAccessTokenOption{Name: rand.Text()}
	for _, scope := range scopes {
		option.Scopes = append(option.Scopes, gitea.AccessTokenScope(scope))
	}
	token, _, err := client.Users.CreateAccessToken(ctx, option)
	if err != nil {
		return "", fmt.Errorf("mint a token for %s: %w", a.Name, err)
	}
	return token.Token, nil
}

// API sends body, which is JSON or empty, to a path below /api/v1. It returns
// the reply whatever its status.
func (a *Account) API(ctx context.Context, method, path, body string) (status int, reply string, err error) {
	url := a.forgeURL + "/api/v1/" + strings.TrimPrefix(path, "/")
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	req.Header.Set("Authorization", "token "+a.Token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data), err
}

func (f *Forge) populate(ctx context.Context) error {
	password := rand.Text()
	_, err := output(f.gitea(ctx, "admin", "user", "create", "--admin", "--must-change-password=false",
		"--username", "admin", "--email", email("admin"), "--password", password))
	if err != nil {
		return err
	}
	if f.Admin, err = f.signIn(ctx, "admin", password); err != nil {
		return err
	}
	for _, user := range []struct {
		name    string
		account **Account
	}{{"owner", &f.Owner}, {"bot", &f.Bot}, {"alice", &f.Alice}, {"mallory", &f.Mallory}} {
		if *user.account, err = f.NewAccount(ctx, user.name); err != nil {
			return err
		}
	}
	if err := f.NewOrg(ctx, "acme", f.Bot, f.Alice); err != nil {
		return err
	}
	return f.NewOrg(ctx, "other", f.Bot)
}

func (f *Forge) signIn(ctx context.Context, name, password string) (*Account, error) {
	a := &Account{Name: name, Password: password, forgeURL: f.URL}
	var err error
	if a.Token, err = a.NewToken(ctx, "all"); err != nil {
		return nil, err
	}
	a.Client, err = gitea.NewClient(f.URL, gitea.SetToken(a.Token), gitea.SetGiteaVersion("")) // the SDK dates some routes too late
	return a, err
}

func email(user string) string { return user + "@example.com" }
