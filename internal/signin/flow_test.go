package signin

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"gitea-mcp/internal/forge"
)

const (
	home     = "https://mcp.example.com"
	redirect = "https://client.example.com/done?app=1"
	verifier = "a-verifier-that-is-long-enough-for-the-rules-of-pkce"
)

// A flow is one client's sign-in. The forge is a mock that takes any code, so that every refusal is our own.
type flow struct {
	*testing.T
	*Server
	client  string
	cookies map[string]*http.Cookie
	down    atomic.Bool
}

func newFlow(t *testing.T) *flow {
	f := &flow{T: t, cookies: map[string]*http.Cookie{}}
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if f.down.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, `{"authorization_endpoint":"https://git.example.com/login/oauth/authorize","access_token":"forge-access","refresh_token":"forge-refresh","expires_in":600}`)
	}))
	t.Cleanup(mock.Close)
	client, err := forge.New(forge.Options{URL: mock.URL})
	if err != nil {
		t.Fatal(err)
	}
	f.Server = New(Options{
		URL: home, Forge: client, Application: Application(home, "app", func() string { return "secret" }),
		Keys: func() []Key { return []Key{{1}} }, Log: slog.New(slog.DiscardHandler),
	})
	f.client = f.registerAs(`<b>"Ann" & ${forge}</b>`+"\u202e", redirect, "http://localhost/done")["client_id"]
	return f
}

func (f *flow) send(method, target, body string, header ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, home+target, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	for _, c := range f.cookies {
		r.AddCookie(c)
	}
	f.ServeHTTP(w, r)
	for _, line := range w.Header().Values("Set-Cookie") {
		c, _ := http.ParseSetCookie(line)
		if f.cookies[c.Name] = c; c.MaxAge < 0 {
			delete(f.cookies, c.Name)
		}
	}
	return w
}

// texts are the strings of a JSON reply.
func texts(w *httptest.ResponseRecorder) (fields map[string]string) {
	_ = json.Unmarshal(w.Body.Bytes(), &fields) // it skips what is no string
	return fields
}

func (f *flow) registerAs(name string, redirects ...string) map[string]string {
	body, _ := json.Marshal(client{Name: name, Redirects: redirects})
	return texts(f.send("POST", "/oauth/register", string(body)))
}

// changed is a form with "key=value" pairs in place of its own.
func changed(form url.Values, pairs []string) string {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		form.Set(key, value)
	}
	return form.Encode()
}

func (f *flow) ask(pairs ...string) *httptest.ResponseRecorder {
	return f.send("GET", "/oauth/authorize?"+changed(url.Values{
		"client_id": {f.client}, "redirect_uri": {redirect}, "response_type": {"code"}, "state": {"a&b"},
		"code_challenge": {digest(verifier)}, "code_challenge_method": {"S256"}, "resource": {home + "/mcp"},
	}, pairs), "")
}

func (f *flow) form(pairs ...string) string {
	return regexp.MustCompile(`gmcp1_[\w-]+`).FindString(f.ask(pairs...).Body.String())
}

func sentTo(w *httptest.ResponseRecorder) url.Values {
	u, _ := url.Parse(w.Header().Get("Location"))
	return u.Query()
}

func (f *flow) state(allow string, pairs ...string) string {
	return sentTo(f.send("POST", "/oauth/consent", "allow="+allow+"&request="+f.form(pairs...))).Get("state")
}

func (f *flow) code(allow string, pairs ...string) string {
	return sentTo(f.send("GET", "/oauth/callback?code=forge-code&state="+f.state(allow, pairs...), "")).Get("code")
}

func (f *flow) trade(code string, pairs ...string) map[string]string {
	return texts(f.send("POST", "/oauth/token", changed(url.Values{
		"grant_type": {"authorization_code"}, "client_id": {f.client}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {redirect},
	}, pairs)))
}

func (f *flow) renew(token string, pairs ...string) map[string]string {
	return f.trade("", append(pairs, "grant_type=refresh_token", "refresh_token="+token)...)
}

// staysWith checks for an error page that sends the browser nowhere.
func (f *flow) staysWith(w *httptest.ResponseRecorder, words string) {
	f.Helper()
	if w.Code < 400 || w.Header().Get("Location") != "" || !strings.Contains(w.Body.String(), words) {
		f.Errorf("want a page with %q; got %d to %q: %s", words, w.Code, w.Header().Get("Location"), regexp.MustCompile(`(?s)<style>.*</style>`).ReplaceAllString(w.Body.String(), ""))
	}
}

func TestTheClientGetsACodeAndTokensThatHideTheForges(t *testing.T) {
	f := newFlow(t)
	w := f.send("GET", "/oauth/callback?code=forge-code&state="+f.state("write"), "")
	back := sentTo(w)
	if !strings.HasPrefix(w.Header().Get("Location"), redirect+"&") || back.Get("iss") != home || back.Get("state") != "a&b" || len(f.cookies) > 0 {
		t.Errorf("sent to %s, with cookies %v", w.Header().Get("Location"), f.cookies)
	}
	pair := f.trade(back.Get("code"))
	if g, err := f.Open(pair["access_token"]); err != nil || g.Forge != "forge-access" || g.ReadOnly || pair["scope"] != "read write" || strings.Contains(fmt.Sprint(back, pair), "forge-") {
		t.Errorf("%v holds %+v, %v", pair, g, err)
	}
}

func TestReadOnlyNeverWidens(t *testing.T) {
	f := newFlow(t)
	chosen := f.trade(f.code("read"))
	for how, pair := range map[string]map[string]string{
		"chosen":    chosen,
		"asked for": f.trade(f.code("write", "scope=openid read")),
		"renewed":   f.renew(chosen["refresh_token"], "scope=read write"),
		"narrowed":  f.renew(f.trade(f.code("write"))["refresh_token"], "scope=read"),
	} {
		if g, err := f.Open(pair["access_token"]); err != nil || !g.ReadOnly || pair["scope"] != "read" {
			t.Errorf("%s: %+v, %v", how, g, err)
		}
	}
}

func TestNoBrowserIsSentToAnUnregisteredAddress(t *testing.T) {
	f := newFlow(t)
	for _, other := range []string{
		"", redirect + "1", "https://client.example.com/done", "https://client.example.com:8443/done?app=1", "https://evil.example/done?app=1",
		"http://localhost/other", "http://localhost:80@evil.example/done", "http://localhost.evil.example/done", "javascript:alert(1)",
	} {
		f.staysWith(f.ask("redirect_uri="+other, "response_type=token"), "not one that the client registered")
	}
	f.staysWith(f.ask("client_id=made-up"), "invalid_client")
	f.staysWith(f.ask("client_id="+f.code("write")), "invalid_client")
	f.staysWith(f.send("GET", "/oauth/authorize?redirect_uri=a&redirect_uri=b", ""), "given twice")
	for _, address := range []string{"http://evil.example/", "app://done", "https://a.example/#x", "https://u@a.example/", "https://äpple.example/", `https://a.example\@b.example/`} {
		if got := f.registerAs("x", address)["error"]; got != "invalid_redirect_uri" {
			t.Errorf("%s: got %q", address, got)
		}
	}
}

func TestABadRequestGetsItsOAuthError(t *testing.T) {
	f := newFlow(t)
	for change, want := range map[string]string{
		"code_challenge=": "invalid_request", "code_challenge_method=plain": "invalid_request",
		"response_type=token": "unsupported_response_type", "resource=https://other.example.com/mcp": "invalid_target",
	} {
		f.staysWith(f.ask(change), "error="+want) // as a link: nobody has seen that address yet
		if back := sentTo(f.ask(change, "redirect_uri=http://localhost:5173/done")); back.Get("error") != want || back.Get("iss") != home || back.Get("state") != "a&b" {
			t.Errorf("%s: got %v", change, back)
		}
	}
	declined := []*httptest.ResponseRecorder{
		f.send("POST", "/oauth/consent", "allow=no&request="+f.form()),
		f.send("GET", "/oauth/callback?error=access_denied&state="+f.state("write"), ""),
	}
	for _, w := range declined {
		if back := sentTo(w); back.Get("error") != "access_denied" || back.Has("code") {
			t.Errorf("got %v", back)
		}
	}
}

func TestOnlyTheBrowserThatConsentedGoesOn(t *testing.T) {
	f := newFlow(t)
	form := f.form()
	f.staysWith(f.send("POST", "/oauth/consent", "allow=write&request="+form, "Sec-Fetch-Site", "cross-site"), "")
	f.staysWith(f.send("POST", "/oauth/consent", "allow=write&request="+form, "Origin", "https://evil.example"), "")
	f.staysWith(f.send("GET", "/oauth/callback?code=c&state="+form, ""), "not this server") // it has only seen the page
	state, own := f.state("write"), maps.Clone(f.cookies)
	for _, c := range own {
		if !strings.HasPrefix(c.Name, "__Host-") || !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode {
			t.Errorf("the cookie is %s", c)
		}
	}
	clear(f.cookies)
	f.staysWith(f.send("POST", "/oauth/consent", "allow=write&request="+form), "did not consent")
	f.staysWith(f.send("GET", "/oauth/callback?code=c&state="+state, ""), "did not consent")
	f.cookies = own
	if w := f.send("GET", "/oauth/callback?code=c&state="+state, ""); !sentTo(w).Has("code") {
		t.Errorf("its own browser got %d", w.Code)
	}
	f.staysWith(f.send("GET", "/oauth/callback?code=c&state="+state, ""), "used it already")
}

func TestThePageShowsTheNameAsTextAndCannotBeFramed(t *testing.T) {
	w := newFlow(t).ask()
	for _, want := range []string{"<bdi>&lt;b&gt;&#34;Ann&#34; &amp; ${forge}&lt;/b&gt;</bdi>", ">client.example.com<", "git.example.com", "frame-ancestors 'none'", "DENY"} {
		if !strings.Contains(fmt.Sprint(w.Header(), w.Body), want) {
			t.Errorf("no %s in %v %s", want, w.Header(), w.Body)
		}
	}
}

func TestOnlyTheRightClientTradesTheRightThing(t *testing.T) {
	f := newFlow(t)
	code, other := f.code("write"), "client_id="+f.registerAs("other", redirect)["client_id"]
	pair := f.trade(code)
	for i, c := range []struct {
		got  map[string]string
		want string
	}{
		{f.trade(code, "code_verifier=wrong"+verifier), "invalid_grant"},
		{f.trade(code, "code_verifier="), "invalid_grant"},
		{f.trade(code, "redirect_uri=http://localhost/done"), "invalid_grant"},
		{f.trade(code, other), "invalid_grant"},
		{f.trade(f.state("write")), "invalid_grant"},
		{f.trade(pair["refresh_token"]), "invalid_grant"},
		{f.renew(pair["access_token"]), "invalid_grant"},
		{f.renew(pair["refresh_token"], other), "invalid_grant"},
		{f.trade(code, "client_id="), "invalid_client"},
		{f.trade(code, "resource=https://other.example.com"), "invalid_target"},
		{f.trade(code, "grant_type=client_credentials"), "unsupported_grant_type"},
	} {
		if c.got["error"] != c.want {
			t.Errorf("case %d: got %v, want %s", i, c.got, c.want)
		}
	}
	f.down.Store(true)
	if got := f.renew(pair["refresh_token"]); got["error"] != "temporarily_unavailable" { // on invalid_grant a client would drop its token
		t.Errorf("with the forge down: %v", got)
	}
}
