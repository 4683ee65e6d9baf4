package chassis_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"gitea-mcp/chassis"
	"gitea-mcp/chassis/chassistest"
)

var alice = chassistest.Claims{Subject: "staff-1", Username: "alice", Audience: "mcp"}

func newIssuer(t *testing.T) *chassistest.Issuer {
	t.Helper()
	issuer := chassistest.NewIssuer()
	t.Cleanup(issuer.Close)
	return issuer
}

// jwtDoor takes the static token, and the JWTs of issuers for the audience "mcp" and the subjects "staff-*".
func jwtDoor(t *testing.T, opts chassis.ValidatorOptions, issuers ...*chassistest.Issuer) *door {
	t.Helper()
	for _, i := range issuers {
		opts.Issuers = append(opts.Issuers, chassis.Issuer{URL: i.URL, Audience: "mcp", Subjects: []string{"staff-*"}})
	}
	return openDoor(t, chassis.Options{StaticToken: static, ResourceMetadataURL: "https://mcp.test/meta"}, opts)
}

func (d *door) status(token string) int {
	_, w := d.knock(otherPeer, "Authorization: Bearer "+token)
	return w.Code
}

func (d *door) want(t *testing.T, token string, status int) {
	t.Helper()
	if got := d.status(token); got != status {
		t.Errorf("status %d, want %d; log:\n%s", got, status, &d.log)
	}
}

func (d *door) await(t *testing.T, token string, status int) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); d.status(token) != status; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the status never became %d", status)
		}
	}
}

func answering(status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

// withHeader gives a token another header, and keeps its claims and signature.
func withHeader(token, header string) string {
	_, rest, _ := strings.Cut(token, ".")
	return base64.RawURLEncoding.EncodeToString([]byte(header)) + "." + rest
}

func TestABadJWTGets401AndItsDetailInTheLog(t *testing.T) {
	t.Parallel()
	issuer, stranger := newIssuer(t), newIssuer(t)
	claims := func(change func(*jwt.Claims)) jwt.Claims {
		c := jwt.Claims{Issuer: issuer.URL, Subject: "staff-1", Audience: jwt.Audience{"other", "mcp"}, Expiry: jwt.NewNumericDate(time.Now().Add(time.Hour))}
		change(&c)
		return c
	}
	signed := func(change func(*jwt.Claims)) string { return issuer.Sign(claims(change), "") }
	same := func(*jwt.Claims) {}
	good := signed(same)
	hmac, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: make([]byte, 32)}, nil)
	symmetric, _ := jwt.Signed(hmac).Claims(claims(same)).Serialize()
	parts, others := strings.Split(good, "."), strings.Split(signed(func(c *jwt.Claims) { c.Subject = "staff-2" }), ".")

	for _, tc := range []struct{ detail, token string }{
		{"audience", signed(func(c *jwt.Claims) { c.Audience = jwt.Audience{"mcp2"} })},
		{"audience", signed(func(c *jwt.Claims) { c.Audience = nil })},
		{"no_expiry", signed(func(c *jwt.Claims) { c.Expiry = nil })},
		{"expired", signed(func(c *jwt.Claims) { c.Expiry = jwt.NewNumericDate(time.Now().Add(-time.Second)) })},
		{"not_yet_valid", signed(func(c *jwt.Claims) { c.NotBefore = c.Expiry })},
		{"subject", signed(func(c *jwt.Claims) { c.Subject = "guest-staff-1" })},
		{"subject", signed(func(c *jwt.Claims) { c.Subject = "staff-1\nadmin" })},
		{"subject", issuer.Sign(claims(func(c *jwt.Claims) { c.Subject = "" }), "staff-1")},
		{"issuer", stranger.Token(alice)},
		{"issuer", signed(func(c *jwt.Claims) { c.Issuer = "" })},
		{"unknown_key", stranger.Sign(claims(same), "")},
		{"signature", parts[0] + "." + others[1] + "." + parts[2]},
		{"algorithm", symmetric},
		{"algorithm", strings.TrimSuffix(withHeader(good, `{"alg":"none"}`), parts[2])},
		{"malformed", parts[0] + ".bm9uc2Vuc2U." + parts[2]},
	} {
		d := jwtDoor(t, chassis.ValidatorOptions{}, issuer)
		d.want(t, good, http.StatusOK)
		_, w := d.knock(otherPeer, "Authorization: Bearer "+tc.token)
		if challenge := w.Header().Get("WWW-Authenticate"); w.Code != http.StatusUnauthorized || challenge != `Bearer resource_metadata="https://mcp.test/meta"` {
			t.Errorf("%s: status %d, challenge %q", tc.detail, w.Code, challenge)
		}
		d.wantLog(t, "reason=jwt_invalid detail="+tc.detail+" token_type=jwt token_fp="+chassis.Fingerprint(tc.token), 1)
		d.wantLog(t, strings.Split(tc.token, ".")[1], 0)
	}
	if stranger.Requests() != 0 {
		t.Error("an issuer that a token merely names was asked")
	}
}

func TestTheCredentialNamesTheCallerAndStaysOnOneLogLine(t *testing.T) {
	t.Parallel()
	issuer := newIssuer(t)
	d := jwtDoor(t, chassis.ValidatorOptions{}, issuer)
	token := issuer.Token(chassistest.Claims{Subject: "staff-1", Username: "eve\nWARN forged", Audience: "mcp"})
	if id, _ := d.knock(proxyPeer, "Authorization: Bearer "+token, "X-Forwarded-User: bob"); id == nil || id.Caller != "eve\nWARN forged" || id.Subject != "staff-1" {
		t.Errorf("identity %+v", id)
	}
	d.wantLog(t, "ignored=bob", 1)
	d.wantLog(t, "\nWARN", 0)
}

func TestAnIssuerIsKnownWithOrWithoutItsFinalSlash(t *testing.T) {
	t.Parallel()
	issuer := newIssuer(t)
	issuer.SetName(issuer.URL + "/")
	d := jwtDoor(t, chassis.ValidatorOptions{}, issuer)
	d.want(t, issuer.Token(alice), http.StatusOK)
	if got := d.jwt.Spelling(t.Context(), issuer.URL); got != issuer.URL+"/" {
		t.Errorf("spelled %q", got)
	}
}

func TestABrokenIssuerGives503CostsOneRequestAndTouchesNoOtherWayIn(t *testing.T) {
	t.Parallel()
	healthy := newIssuer(t)
	for name, broken := range map[string]http.Handler{
		"failing":      answering(http.StatusBadGateway, ""),
		"nonsense":     answering(http.StatusOK, "<html>"),
		"another name": answering(http.StatusOK, `{"issuer":"http://elsewhere.test"}`),
		"hanging":      http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }),
	} {
		t.Run(name, func(t *testing.T) {
			issuer := newIssuer(t)
			issuer.SetHandler(broken)
			d, token := jwtDoor(t, chassis.ValidatorOptions{}, issuer, healthy), issuer.Token(alice)
			var callers sync.WaitGroup
			for range 50 {
				callers.Go(func() { d.want(t, token, http.StatusServiceUnavailable) })
			}
			callers.Wait()
			d.want(t, secret, http.StatusOK)
			d.want(t, healthy.Token(alice), http.StatusOK)
			d.wantLog(t, "reason=jwt_dex_unavailable", 50)
			if h := d.jwt.Health(t.Context()); h.Status != "degraded" || !h.Usable || h.LastError == "" || strings.Contains(h.LastError, "http") || d.jwt.Ready(t.Context()) {
				t.Errorf("health %+v", h)
			}
			if issuer.Requests() != 1 {
				t.Errorf("%d requests, want 1", issuer.Requests())
			}
		})
	}
}

func TestAnIssuerThatWasDownAtTheStartHeals(t *testing.T) {
	t.Parallel()
	issuer := newIssuer(t)
	issuer.SetHandler(answering(http.StatusServiceUnavailable, ""))
	d, token := jwtDoor(t, chassis.ValidatorOptions{Retry: 20 * time.Millisecond}, issuer), issuer.Token(alice)
	d.want(t, token, http.StatusServiceUnavailable)
	issuer.SetHandler(nil)
	d.await(t, token, http.StatusOK)
	if h := d.jwt.Health(t.Context()); h != (chassis.Health{Status: "enabled", Usable: true}) {
		t.Errorf("health %+v", h)
	}
}

func TestARotatedKeyWorksAtOnceAndAFloodOfUnknownOnesCostsNothingMore(t *testing.T) {
	t.Parallel()
	issuer := newIssuer(t)
	d, old := jwtDoor(t, chassis.ValidatorOptions{}, issuer), issuer.Token(alice)
	d.want(t, old, http.StatusOK)
	issuer.Rotate()
	d.want(t, issuer.Token(alice), http.StatusOK)
	d.want(t, old, http.StatusUnauthorized)
	for n := range 200 {
		d.want(t, withHeader(old, fmt.Sprintf(`{"alg":"RS256","kid":"%d"}`, n)), http.StatusUnauthorized)
	}
	if issuer.Requests() != 3 {
		t.Errorf("%d requests, want discovery and two for keys", issuer.Requests())
	}
}

func TestAWithdrawnKeyStopsWorkingAfterTheRefreshInterval(t *testing.T) {
	t.Parallel()
	issuer := newIssuer(t)
	d, token := jwtDoor(t, chassis.ValidatorOptions{Refresh: 50 * time.Millisecond, Retry: time.Hour}, issuer), issuer.Token(alice)
	d.want(t, token, http.StatusOK)
	issuer.Rotate()
	d.await(t, token, http.StatusUnauthorized)
	d.wantLog(t, "refresh=50ms", 1)
}

func TestKnownKeysOutlastAnOutageAndAnUnknownOneCannotBeJudged(t *testing.T) {
	t.Parallel()
	issuer := newIssuer(t)
	d, token := jwtDoor(t, chassis.ValidatorOptions{Refresh: time.Nanosecond}, issuer), issuer.Token(alice)
	d.want(t, token, http.StatusOK)
	issuer.SetHandler(answering(http.StatusInternalServerError, ""))
	d.want(t, token, http.StatusOK)
	d.want(t, withHeader(token, `{"alg":"RS256","kid":"new"}`), http.StatusServiceUnavailable)
}

func TestNoIssuerMeansOffAndReady(t *testing.T) {
	d := jwtDoor(t, chassis.ValidatorOptions{})
	if h := d.jwt.Health(t.Context()); h.Status != "disabled" || !d.jwt.Ready(t.Context()) {
		t.Errorf("health %+v", h)
	}
}

func TestAnUnsafeIssuerIsRefused(t *testing.T) {
	for _, issuer := range []chassis.Issuer{{URL: "http://127.0.0.1:1"}, {URL: "id.test", Audience: "mcp"}} {
		if _, err := chassis.NewValidator(chassis.ValidatorOptions{Issuers: []chassis.Issuer{issuer}}); err == nil {
			t.Errorf("%+v was accepted", issuer)
		}
	}
}
