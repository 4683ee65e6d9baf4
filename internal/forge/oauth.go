package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

// An Application is an OAuth application in the forge.
type Application struct {
	ID       string
	Secret   func() string
	Redirect string
}

// applicationScopes leave out the site's administration. They are the same for everyone, since
// the forge keeps one grant for each person and application, and refuses other scopes for it.
const applicationScopes = "write:repository write:issue write:organization write:user write:notification write:package"

// LoginPage is where the forge has people authorise an application. The forge is asked, once,
// because browsers may know it by another address than this server does.
func (c *Client) LoginPage(ctx context.Context) (*url.URL, error) {
	if known := c.loginPage.Load(); known != nil {
		return known, nil
	}
	reply, _, err := get[struct {
		Page string `json:"authorization_endpoint"`
	}](Anonymously(ctx), c, "/.well-known/openid-configuration")
	if err != nil {
		return nil, err
	}
	page, err := url.Parse(reply.Page)
	if err != nil || page.Scheme != "http" && page.Scheme != "https" {
		return nil, fmt.Errorf("the forge names %.100q as its login page; check its ROOT_URL", reply.Page)
	}
	c.loginPage.Store(page)
	return page, nil
}

// Login is the address that starts a person's login.
func (a Application) Login(page *url.URL, state, challenge string) string {
	return page.String() + "?" + url.Values{
		"client_id": {a.ID}, "redirect_uri": {a.Redirect}, "response_type": {"code"}, "scope": {applicationScopes},
		"state": {state}, "code_challenge": {challenge}, "code_challenge_method": {"S256"},
	}.Encode()
}

// ErrSpent is the forge's refusal of a code or a refresh token, as opposed to that of the application.
var ErrSpent = errors.New("the forge does not accept it")

// Redeem trades a code for tokens.
func (c *Client) Redeem(ctx context.Context, a Application, code, verifier string) (*oauth2.Token, error) {
	return c.grant(ctx, a, url.Values{"grant_type": {"authorization_code"}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {a.Redirect}})
}

// Refresh trades a refresh token for new tokens.
func (c *Client) Refresh(ctx context.Context, a Application, token string) (*oauth2.Token, error) {
	return c.grant(ctx, a, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}})
}

func (c *Client) grant(ctx context.Context, a Application, form url.Values) (*oauth2.Token, error) {
	form.Set("client_id", a.ID)
	form.Set("client_secret", a.Secret())
	req, err := http.NewRequestWithContext(Anonymously(ctx), http.MethodPost, c.site.String()+"/login/oauth/access_token", strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	pair, _, err := exchangeJSON[*oauth2.Token](c, req)
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Status != http.StatusBadRequest {
		return pair, err
	}
	// The forge has one code for most refusals, so only its words tell them apart.
	for _, about := range []string{"client id", "client secret", "redirect URI"} {
		if strings.Contains(e.Message, about) {
			return nil, fmt.Errorf("the forge's OAuth application has another %s", about)
		}
	}
	return nil, ErrSpent
}
