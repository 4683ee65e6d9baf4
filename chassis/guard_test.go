package chassis_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"gitea-mcp/chassis"
)

const (
	secret    = "a-static-token-for-tests"
	aJWT      = "eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOiJ4In0.c2ln"
	proxyPeer = "10.0.0.7:4000"
	otherPeer = "192.0.2.9:4000"
)

// A door is a Guard that trusts 10.0.0.0/8, with its log.
type door struct {
	guard *chassis.Guard
	jwt   *chassis.Validator
	log   transcript
}

// A transcript is a log that an issuer's fetch may write to while it is read.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func newDoor(t *testing.T, token func() string) *door {
	t.Helper()
	return openDoor(t, chassis.Options{StaticToken: token}, chassis.ValidatorOptions{})
}

func openDoor(t testing.TB, opts chassis.Options, jwts chassis.ValidatorOptions) *door {
	t.Helper()
	d := new(door)
	opts.TrustedProxies, opts.TrustedProxiesSetting = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, "PROXIES"
	opts.Log = slog.New(slog.NewTextHandler(&d.log, nil))
	jwts.Log = opts.Log
	var err error
	if d.jwt, err = chassis.NewValidator(jwts); err != nil {
		t.Fatal(err)
	}
	opts.JWT = d.jwt
	if d.guard, err = chassis.New(opts); err != nil {
		t.Fatal(err)
	}
	return d
}

func static() string { return secret }

// knock sends a request with headers written as "Name: value". The identity is
// nil if the request did not get through.
func (d *door) knock(peer string, headers ...string) (id *chassis.Identity, w *httptest.ResponseRecorder) {
	r := httptest.NewRequest(http.MethodPost, "/mcp", nil)
	r.RemoteAddr = peer
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Add(name, value)
	}
	w = httptest.NewRecorder()
	d.guard.Wrap(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		got, _ := chassis.FromContext(r.Context())
		id = &got
	})).ServeHTTP(w, r)
	return id, w
}

func (d *door) wantLog(t *testing.T, text string, times int) {
	t.Helper()
	if got := strings.Count(d.log.String(), text); got != times {
		t.Errorf("the log has %q %d times, want %d:\n%s", text, got, times, &d.log)
	}
}

func TestStaticTokenGetsInUnderEitherScheme(t *testing.T) {
	want := chassis.Identity{Path: chassis.Static, Fingerprint: chassis.Fingerprint(secret), Remote: "192.0.2.9"}
	for _, scheme := range []string{"Bearer ", "bearer ", "BEARER  ", "token ", "Token "} {
		d := newDoor(t, static)
		if id, _ := d.knock(otherPeer, "Authorization: "+scheme+secret); id == nil || *id != want {
			t.Errorf("%q: identity %+v, want %+v", scheme, id, want)
		}
		d.wantLog(t, `INFO msg="mcp auth accepted" auth_path=static token_fp=`+want.Fingerprint+" remote=192.0.2.9\n", 1)
	}
}

func TestRefusalLogsWhatWasPresentedButNotTheToken(t *testing.T) {
	mismatch := func(token string) string {
		return "static_token_mismatch token_type=opaque token_fp=" + chassis.Fingerprint(token)
	}
	for _, tc := range []struct {
		values []string
		reason string
	}{
		{nil, "no_token"},
		{[]string{""}, "malformed_header"},
		{[]string{secret}, "malformed_header"},
		{[]string{"Bearer"}, "malformed_header"},
		{[]string{"Basic " + secret}, "malformed_header"},
		{[]string{"Bearer " + secret + " more"}, "malformed_header"},
		{[]string{"Bearer " + secret, "Bearer other"}, "malformed_header"},
		{[]string{"Bearer " + secret + "x"}, mismatch(secret + "x")},
		{[]string{"Bearer " + secret[:8]}, mismatch(secret[:8])},
		{[]string{"Bearer a.b.c"}, mismatch("a.b.c")},
		{[]string{"Bearer " + aJWT}, "jwt_auth_not_configured token_type=jwt token_fp=" + chassis.Fingerprint(aJWT)},
	} {
		t.Run(fmt.Sprint(tc.values), func(t *testing.T) {
			headers := []string{"X-Forwarded-User: alice"} // a proxy's word is no credential
			for _, value := range tc.values {
				headers = append(headers, "Authorization: "+value)
			}
			d := newDoor(t, static)
			id, w := d.knock(proxyPeer, headers...)
			if id != nil || w.Code != http.StatusUnauthorized {
				t.Fatalf("identity %+v, status %d; want a 401", id, w.Code)
			}
			if challenge := w.Header().Get("WWW-Authenticate"); challenge != "" {
				t.Errorf("the challenge %q would start an OAuth sign-in", challenge)
			}
			d.wantLog(t, `WARN msg="mcp auth rejected" reason=`+tc.reason+" remote=10.0.0.7 status=401\n", 1)
			d.wantLog(t, "\n", 1)
			d.wantLog(t, secret[:8], 0)
			d.wantLog(t, aJWT, 0)
		})
	}
}

func TestStaticTokenMayChangeAndAnEmptyOneAdmitsNobody(t *testing.T) {
	token := secret
	d := newDoor(t, func() string { return token })
	token = ""
	for _, value := range []string{"Bearer " + secret, "Bearer ", ""} {
		if id, _ := d.knock(otherPeer, "Authorization: "+value); id != nil {
			t.Errorf("%q got in", value)
		}
	}
}

func TestGuardNeedsAWayIn(t *testing.T) {
	if _, err := chassis.New(chassis.Options{}); err == nil {
		t.Error("New accepted options that admit nobody")
	}
}

func TestOnlyATrustedProxyNamesTheCallerAndTheClient(t *testing.T) {
	for _, tc := range []struct {
		name, peer     string
		headers        []string
		caller, remote string
		disagreements  int
	}{
		{"first header", proxyPeer, []string{"X-Auth-Request-User: alice"}, "alice", "10.0.0.7", 0},
		{"second header", proxyPeer, []string{"X-Auth-Request-User: ", "X-Forwarded-User: bob"}, "bob", "10.0.0.7", 0},
		{"both agree", proxyPeer, []string{"X-Auth-Request-User: bob", "X-Forwarded-User: bob"}, "bob", "10.0.0.7", 0},
		{"both disagree", proxyPeer, []string{"X-Auth-Request-User: alice", "X-Forwarded-User: bob"}, "alice", "10.0.0.7", 1},
		{"the client's own header is kept", proxyPeer, []string{"X-Forwarded-User: root", "X-Forwarded-User: bob"}, "bob", "10.0.0.7", 1},
		{"IPv4 peer on an IPv6 socket", "[::ffff:10.0.0.7]:1", []string{"X-Forwarded-User: bob"}, "bob", "10.0.0.7", 0},
		{"untrusted peer", otherPeer, []string{"X-Forwarded-User: bob", "X-Forwarded-For: 10.0.0.7"}, "", "192.0.2.9", 0},
		{"two proxies", proxyPeer, []string{"X-Forwarded-For: 198.51.100.1, 10.0.0.8"}, "", "198.51.100.1", 0},
		{"the client claims an address", proxyPeer, []string{"X-Forwarded-For: 10.1.1.1", "X-Forwarded-For: [2001:db8::1]:443"}, "", "2001:db8::1", 0},
		{"not an address", proxyPeer, []string{"X-Forwarded-For: 198.51.100.1, unknown"}, "", "10.0.0.7", 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			d := newDoor(t, static)
			id, _ := d.knock(tc.peer, append(tc.headers, "Authorization: Bearer "+secret)...)
			if id == nil || id.Caller != tc.caller || id.Remote != tc.remote {
				t.Errorf("identity %+v, want caller %q from %s", id, tc.caller, tc.remote)
			}
			d.wantLog(t, "headers disagree", tc.disagreements)
		})
	}
}

func TestIgnoredIdentityHeaderWarnsOnceForEachPeer(t *testing.T) {
	d := newDoor(t, static)
	for _, peer := range []string{"192.0.2.9:1", "192.0.2.9:2", "192.0.2.10:1"} {
		d.knock(peer, "Authorization: Bearer "+secret, "X-Forwarded-User: bob")
	}
	d.wantLog(t, "peer=192.0.2.9 ", 1)
	d.wantLog(t, "PROXIES", 2)
}
