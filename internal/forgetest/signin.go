package forgetest

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	gitea "gitea.dev/sdk"
	"golang.org/x/oauth2"
)

// SignIn makes an OAuth application for a server at a public address, and returns the settings
// that turn its sign-in on.
func (f *Forge) SignIn(ctx context.Context, publicURL string) (map[string]string, error) {
	app, _, err := f.Admin.Client.OAuth2.CreateApplication(ctx, gitea.CreateApplicationOption{
		Name: "gitea-mcp", ConfidentialClient: true, RedirectURIs: []string{publicURL + "/oauth/callback"},
	})
	if err != nil {
		return nil, fmt.Errorf("make an OAuth application: %w", err)
	}
	key := make([]byte, 32)
	rand.Read(key)
	return map[string]string{
		"MCP_RESOURCE_URL": publicURL, "GITEA_MCP_SIGNIN_KEY": base64.StdEncoding.EncodeToString(key),
		"GITEA_MCP_OAUTH_CLIENT_ID": app.ClientID, "GITEA_MCP_OAUTH_CLIENT_SECRET": app.ClientSecret,
	}, nil
}

// SignInAt goes through the sign-in of the server at an address with no browser, and returns the access token.
func (a *Account) SignInAt(ctx context.Context, server string) (string, error) {
	v := &visitor{ctx: ctx, cookies: map[string]string{}}
	var registered struct {
		ID string `json:"client_id"`
	}
	const redirect = "http://127.0.0.1/done"
	page, _ := v.send(http.MethodPost, server+"/oauth/register", `{"redirect_uris":["`+redirect+`"]}`)
	_ = json.Unmarshal([]byte(page), &registered) // with no id, the next step fails
	client := oauth2.Config{ClientID: registered.ID, RedirectURL: redirect, Endpoint: oauth2.Endpoint{AuthURL: server + "/oauth/authorize", TokenURL: server + "/oauth/token"}}
	verifier := oauth2.GenerateVerifier()

	consent, _ := v.send(http.MethodGet, client.AuthCodeURL("", oauth2.S256ChallengeOption(verifier)), "")
	login := v.submit(server+"/oauth/consent", consent, url.Values{"allow": {"write"}})
	page, _ = v.send(http.MethodGet, a.forgeURL+"/user/login", "")
	v.submit(a.forgeURL+"/user/login", page, url.Values{"user_name": {a.Name}, "password": {a.Password}})
	page, _ = v.send(http.MethodGet, login.String(), "")
	back := v.submit(a.forgeURL+"/login/oauth/grant", page, url.Values{"granted": {"true"}})
	_, done := v.send(http.MethodGet, server+"/oauth/callback?"+back.RawQuery, "")
	if v.err != nil {
		return "", fmt.Errorf("sign in: %w", v.err)
	}
	token, err := client.Exchange(ctx, done.Query().Get("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		return "", err
	}
	return token.AccessToken, nil
}

// A visitor keeps cookies, whatever they are marked with, and its first error.
type visitor struct {
	ctx     context.Context
	cookies map[string]string
	err     error
}

// send returns a page, and where it redirects to.
func (v *visitor) send(method, address, body string) (page string, next *url.URL) {
	req, err := http.NewRequestWithContext(v.ctx, method, address, strings.NewReader(body))
	var resp *http.Response
	if err == nil && v.err == nil {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		for name, value := range v.cookies {
			req.AddCookie(&http.Cookie{Name: name, Value: value})
		}
		resp, err = http.DefaultTransport.RoundTrip(req)
	}
	if resp == nil {
		v.fail(err)
		return "", &url.URL{}
	}
	defer resp.Body.Close()
	for _, cookie := range resp.Cookies() {
		v.cookies[cookie.Name] = cookie.Value
	}
	text, err := io.ReadAll(resp.Body)
	if v.fail(err); resp.StatusCode >= http.StatusBadRequest {
		v.fail(fmt.Errorf("%s: %s", req.URL.Path, resp.Status))
	}
	if next, err = resp.Location(); err != nil {
		next = &url.URL{}
	}
	return string(text), next
}

func (v *visitor) fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

var hiddenField = regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`)

// submit posts fields with the hidden ones of a page.
func (v *visitor) submit(action, page string, fields url.Values) *url.URL {
	for _, field := range hiddenField.FindAllStringSubmatch(page, -1) {
		fields.Set(field[1], html.UnescapeString(field[2]))
	}
	_, next := v.send(http.MethodPost, action, fields.Encode())
	return next
}
