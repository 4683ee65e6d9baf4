// Package chassistest runs an OpenID Connect issuer on loopback, for tests.
package chassistest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// An Issuer publishes one RSA key, and signs tokens with it. Like [httptest.Server], it panics
// where it cannot go on.
type Issuer struct {
	URL string // with no final slash; the issuer calls itself so until SetName

	server   *httptest.Server
	name     atomic.Pointer[string]
	key      atomic.Pointer[jose.JSONWebKey]
	handler  atomic.Pointer[http.Handler]
	requests atomic.Int64
}

// NewIssuer starts an issuer. Close it when done.
func NewIssuer() *Issuer {
	i := &Issuer{}
	i.Rotate()
	i.SetHandler(nil)
	i.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.requests.Add(1)
		(*i.handler.Load()).ServeHTTP(w, r)
	}))
	i.URL = i.server.URL
	i.SetName(i.URL)
	return i
}

// Close stops the issuer.
func (i *Issuer) Close() {
	i.server.CloseClientConnections()
	i.server.Close()
}

// SetName changes what the issuer calls itself, in its tokens and its discovery document.
func (i *Issuer) SetName(name string) { i.name.Store(&name) }

// SetHandler has h answer every request, to play an outage; nil ends that.
func (i *Issuer) SetHandler(h http.Handler) {
	if h == nil {
		h = http.HandlerFunc(i.publish)
	}
	i.handler.Store(&h)
}

// Requests counts the requests so far.
func (i *Issuer) Requests() int { return int(i.requests.Load()) }

// Rotate replaces the key.
func (i *Issuer) Rotate() {
	i.key.Store(&jose.JSONWebKey{Key: must(rsa.GenerateKey(rand.Reader, 2048)), KeyID: rand.Text(), Use: "sig"})
}

func (i *Issuer) publish(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/.well-known/openid-configuration":
		_ = json.NewEncoder(w).Encode(map[string]string{"issuer": *i.name.Load(), "jwks_uri": i.URL + "/keys"})
	case "/keys":
		unsupported := json.RawMessage(`{"kty":"OKP","crv":"X25519","use":"enc","x":"AA"}`) // as real issuers have
		_ = json.NewEncoder(w).Encode(map[string][]json.RawMessage{"keys": {unsupported, must(json.Marshal(i.key.Load().Public()))}})
	default:
		http.NotFound(w, r)
	}
}

// Claims are what a token says.
type Claims struct {
	Subject, Username, Audience string
	Expires                     time.Time // in an hour by default
}

// Token signs a token.
func (i *Issuer) Token(c Claims) string {
	if c.Expires.IsZero() {
		c.Expires = time.Now().Add(time.Hour)
	}
	return i.Sign(jwt.Claims{Issuer: *i.name.Load(), Subject: c.Subject, Audience: jwt.Audience{c.Audience}, Expiry: jwt.NewNumericDate(c.Expires)}, c.Username)
}

// Sign signs exactly these claims.
func (i *Issuer) Sign(c jwt.Claims, username string) string {
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: i.key.Load()}, nil))
	return must(jwt.Signed(signer).Claims(struct {
		jwt.Claims
		Username string `json:"preferred_username,omitempty"`
	}{c, username}).Serialize())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic("chassistest: " + err.Error())
	}
	return v
}
