package signin

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/oauth2"

	"gitea-mcp/internal/forge"
)

func grantTypes() []string { return []string{"authorization_code", "refresh_token"} }

// A code is a request that the person and the forge have agreed to.
type code struct {
	request
	Forge string `json:"forge"`
}

// A Grant is what an access or refresh token holds.
type Grant struct {
	Client   string `json:"client"`
	Forge    string `json:"forge"` // the forge's token of the same kind
	ReadOnly bool   `json:"read_only,omitempty"`
}

// Open returns what an access token grants. Whether the forge still honours it is for the caller to ask.
func (s *Server) Open(token string) (Grant, error) { return accessTokens.open(s, token) }

func (s *Server) token(w http.ResponseWriter, r *http.Request) error {
	if r.ParseForm() != nil {
		return problem{"invalid_request", "send a form of at most 32 KiB"}
	}
	form := r.PostForm
	if err := cmp.Or(checkSingle(form), s.checkResource(form["resource"])); err != nil {
		return err
	}
	id, err := s.clientOf(r)
	if err != nil {
		return err
	}
	var pair *oauth2.Token
	grant := Grant{Client: digest(id)}
	switch form.Get("grant_type") {
	case "authorization_code":
		pair, grant.ReadOnly, err = s.redeem(r, grant.Client)
	case "refresh_token":
		pair, grant.ReadOnly, err = s.refresh(r, grant.Client)
	default:
		err = problem{"unsupported_grant_type", "the grant_type must be " + strings.Join(grantTypes(), " or ")}
	}
	if errors.Is(err, forge.ErrSpent) {
		return problem{"invalid_grant", "it was used already, has expired or was revoked; sign in again"}
	}
	if err != nil {
		return err
	}
	s.Log.InfoContext(r.Context(), "mcp signin granted", "grant", form.Get("grant_type"), "client", grant.Client[:12], "read_only", grant.ReadOnly)
	return s.issue(w, grant, pair)
}

// clientOf takes the id from the form or, as some libraries send it with no secret, from the header.
func (s *Server) clientOf(r *http.Request) (string, error) {
	escaped, _, _ := r.BasicAuth()
	id, _ := url.QueryUnescape(escaped)
	if id = cmp.Or(r.PostForm.Get("client_id"), id); strings.HasPrefix(id, "https://") {
		return id, nil // its document was read before consent, and the grant names it
	}
	_, err := s.findClient(r.Context(), id)
	return id, err
}

var verifierShape = regexp.MustCompile(`^[\w.~-]{43,128}$`)

func (s *Server) redeem(r *http.Request, client string) (_ *oauth2.Token, readOnly bool, _ error) {
	c, err := codes.open(s, r.PostForm.Get("code"))
	switch verifier := r.PostForm.Get("code_verifier"); {
	case err != nil:
		return nil, false, problem{"invalid_grant", "the code is no good: " + err.Error()}
	case c.Client != client || cmp.Or(r.PostForm.Get("redirect_uri"), c.Redirect) != c.Redirect:
		return nil, false, problem{"invalid_grant", "the code is for another client or redirect_uri"}
	case !verifierShape.MatchString(verifier) || digest(verifier) != c.Challenge:
		return nil, false, problem{"invalid_grant", "the code_verifier does not fit the challenge"}
	}
	pair, err := s.Forge.Redeem(r.Context(), s.Application, c.Forge, c.Verifier)
	return pair, c.ReadOnly, err
}

func (s *Server) refresh(r *http.Request, client string) (_ *oauth2.Token, readOnly bool, _ error) {
	g, err := refreshTokens.open(s, r.PostForm.Get("refresh_token"))
	if err == nil && g.Client != client {
		err = ErrForeign
	}
	if err != nil {
		return nil, false, problem{"invalid_grant", "the refresh_token is no good: " + err.Error()}
	}
	pair, err := s.Forge.Refresh(r.Context(), s.Application, g.Forge)
	return pair, g.ReadOnly || asksOnlyToRead(r.PostForm.Get("scope")), err // a scope can only narrow
}

func (s *Server) issue(w http.ResponseWriter, g Grant, pair *oauth2.Token) error {
	access, accessErr := accessTokens.seal(s, Grant{g.Client, pair.AccessToken, g.ReadOnly})
	refresh, refreshErr := refreshTokens.seal(s, Grant{g.Client, pair.RefreshToken, g.ReadOnly})
	if err := cmp.Or(accessErr, refreshErr); err != nil {
		return err
	}
	scope, life := strings.Join(Scopes(), " "), int64(accessTokens.life.Seconds())
	if g.ReadOnly {
		scope = readScope
	}
	return writeJSON(w, http.StatusOK, struct {
		Access  string `json:"access_token"`
		Type    string `json:"token_type"`
		Life    int64  `json:"expires_in"`
		Refresh string `json:"refresh_token"`
		Scope   string `json:"scope"`
	}{access, "Bearer", min(life, cmp.Or(pair.ExpiresIn, life)), refresh, scope})
}
