package e2e

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"gitea-mcp/internal/forgetest"
)

// A replicaSet is a public address whose requests go in turn to two servers with sign-in and no service token.
type replicaSet struct {
	front   runningServer // only its URL is set
	env     settings
	started []*runningServer
	serving atomic.Pointer[[2]http.Handler]
}

func newReplicaSet(t *testing.T, more settings) *replicaSet {
	set := &replicaSet{}
	var turn atomic.Uint32
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		set.serving.Load()[turn.Add(1)%2].ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	signIn, err := site.SignIn(t.Context(), front.URL)
	noError(t, err)
	set.front.URL, set.env = front.URL, more.with(signIn).with(settings{"GITEA_MCP_DEFAULT_TOKEN": ""})
	set.restart(t, nil)
	return set
}

// restart replaces both servers with new ones, which remember nothing.
func (s *replicaSet) restart(t *testing.T, changed settings) {
	for _, old := range s.started {
		_ = old.Cmd.Process.Signal(syscall.SIGTERM) // it may have ended already
	}
	s.env = s.env.with(changed)
	a, b := serve(t, s.env), serve(t, s.env)
	s.started = append(s.started, a, b)
	s.serving.Store(&[2]http.Handler{forwardTo(t, a.URL), forwardTo(t, b.URL)})
}

// A chromium is a headless browser with a new profile.
type chromium struct {
	t   *testing.T
	tab context.Context //nolint:containedctx // chromedp keeps the tab in it
}

func newChromium(t *testing.T) chromium {
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM_BIN"), "chromium"))
	if err != nil {
		t.Fatalf("install chromium, or set CHROMIUM_BIN: %v", err)
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.StartTimeout(time.Minute), chromedp.Flag("no-sandbox", os.Getuid() == 0),
	}
	for flag := range strings.FieldsSeq("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(flag, true))
	}
	process, stop := chromedp.NewExecAllocator(t.Context(), options...) // it makes and removes the user-data-dir
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(process)
	t.Cleanup(closeTab)
	noError(t, chromedp.Do(tab)) // the browser lives as long as the context of its first action
	return chromium{t, tab}
}

func inBrowser[T any](b chromium, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, time.Minute)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("in the browser: %v", err)
	}
	return result
}

func (b chromium) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	inBrowser(b, chromedp.Steps(steps...))
}

// press clicks, and waits for the page that this leads to.
func (b chromium) press(button chromedp.CSS) {
	b.t.Helper()
	inBrowser(b, func(ctx context.Context, _ *chromedp.Target) (chromedp.Void, error) {
		_, err := chromedp.RunResponse(ctx, chromedp.Click(button))
		return chromedp.Void{}, err
	})
}

func (b chromium) runScripts(on bool) {
	b.t.Helper()
	_, err := chromedp.Call(b.tab, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !on})
	noError(b.t, err)
}

const markupName = `<img src=x> & "Co"`

// A signedInClient is the official client once it has signed in, with what it holds.
type signedInClient struct {
	mcpSession
	config   *oauth2.Config
	token    atomic.Pointer[oauth2.Token]
	exchange string // the form with which it redeemed its code
}

func (c *signedInClient) Token() (*oauth2.Token, error) { return c.token.Load(), nil }

func (c *signedInClient) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Path == "/oauth/token" {
		body, _ := r.GetBody() // it is in memory
		form, _ := io.ReadAll(body)
		c.exchange = string(form)
	}
	return http.DefaultTransport.RoundTrip(r)
}

// signIn connects a client that knows only the address. From our consent page on, choose drives the browser.
func (s *replicaSet) signIn(t *testing.T, b chromium, choose func()) *signedInClient {
	t.Helper()
	home := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Signed in.") }))
	t.Cleanup(home.Close)
	c := &signedInClient{}
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		Client: &http.Client{Transport: c},
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: markupName, RedirectURIs: []string{home.URL + "/back"}},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			b.do(chromedp.Navigate(args.URL))
			wantAll(t, inBrowser(b, chromedp.Text(chromedp.CSS("main"))), "Let "+markupName+" work as you", home.URL+"/back")
			choose()
			landed := inBrowser(b, chromedp.Location())
			query, ok := strings.CutPrefix(landed, home.URL+"/back?")
			if !ok {
				t.Errorf("the browser ended at %s", landed)
			}
			reply, err := url.ParseQuery(query)
			return &auth.AuthorizationResult{Code: reply.Get("code"), State: reply.Get("state"), Iss: reply.Get("iss")}, err
		},
		NewTokenSource: func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			c.config = config
			c.token.Store(token)
			return c, nil
		},
	})
	noError(t, err)
	c.mcpSession = connectMCP(t, &mcp.StreamableClientTransport{Endpoint: s.front.URL + "/mcp", OAuthHandler: handler})
	return c
}

// refresh does what the client does when its token runs out.
func (c *signedInClient) refresh(t *testing.T, from *oauth2.Token) error {
	fresh, err := c.config.TokenSource(t.Context(), &oauth2.Token{RefreshToken: from.RefreshToken}).Token()
	if err == nil {
		c.token.Store(fresh)
	}
	return err
}

func wantInvalidGrant(t *testing.T, err error) {
	t.Helper()
	if err == nil {
		t.Fatal("the refresh token is still good")
	}
	wantAll(t, err.Error(), "invalid_grant", "was used already, has expired or was revoked")
}

func (c *signedInClient) countTools(t *testing.T) (reading, writing int) {
	for tool, err := range c.Tools(t.Context(), nil) {
		noError(t, err)
		if tool.Annotations != nil && tool.Annotations.ReadOnlyHint {
			reading++
		} else {
			writing++
		}
	}
	return reading, writing
}

func TestAPersonSignsInWithABrowserAndWorksAsThemselvesUntilTheyRevokeIt(t *testing.T) {
	t.Parallel()
	person, err := site.NewAccount(t.Context(), uniqueName())
	noError(t, err)
	files := forgetest.Commit{Files: forgetest.Files{"a.txt": "a private line\n"}}
	repo, outside := newRepo(t, files).String(), newRepoIn(t, "other", files).String()
	for _, shared := range []string{repo, outside} {
		api(t, site.Owner, "PUT", "repos/"+shared+"/collaborators/"+person.Name, `{"permission":"write"}`)
	}
	proxy := newProxy(t)
	set := newReplicaSet(t, settings{"GITEA_BASE_URL": proxy.URL, "GITEA_MCP_ALLOWED_OWNERS": "acme"})
	set.front.post(t, headers{"Authorization": ""}, listToolsMessage).is(t, http.StatusUnauthorized)
	browser := newChromium(t)
	browser.runScripts(false)

	client := set.signIn(t, browser, func() {
		browser.press("button[value=write]")
		browser.do(chromedp.SendKeys(chromedp.CSS("#user_name"), person.Name), chromedp.SendKeys(chromedp.CSS("#password"), person.Password))
		browser.press("form[action*='/user/login'] button.primary")
		browser.press("#authorize-app")
	})
	client.call(t, "issue_create", arguments{"repo": repo, "title": "Mine", "body": "My words"}).succeeds(t)
	issue := decoded[struct {
		Body string
		User struct{ Login string }
	}](t, api(t, site.Owner, "GET", "repos/"+repo+"/issues/1", ""))
	if issue.User.Login != person.Name || issue.Body != "My words" {
		t.Errorf("the issue is %+v, want %s's with no footer", issue, person.Name)
	}
	read := func(c *signedInClient) {
		t.Helper()
		c.call(t, "file_read", arguments{"repo": repo, "path": "a.txt"}).succeeds(t, "a private line")
	}
	read(client)
	client.call(t, "code_search", arguments{"repo": repo, "query": "private"}).succeeds(t, "a private line")
	if !slices.ContainsFunc(proxy.Take(), func(r forgetest.Request) bool { return strings.Contains(r.String(), "git-upload-pack") }) {
		t.Error("nothing was read through git")
	}
	client.call(t, "file_read", arguments{"repo": outside, "path": "a.txt"}).fails(t, "GITEA_MCP_ALLOWED_OWNERS")

	// A code and a refresh token are each good once.
	set.front.send(t, http.MethodPost, "/oauth/token", headers{"Authorization": "", "Content-Type": "application/x-www-form-urlencoded"},
		strings.NewReader(client.exchange)).is(t, http.StatusBadRequest, "invalid_grant", "was used already")
	first := client.token.Load()
	noError(t, client.refresh(t, first))
	wantInvalidGrant(t, client.refresh(t, first))
	read(client)

	// What the old key sealed outlasts a restart with a new key before it.
	key := make([]byte, 32)
	rand.Read(key)
	oldKey, newKey := set.env["GITEA_MCP_SIGNIN_KEY"], base64.StdEncoding.EncodeToString(key)
	set.restart(t, settings{"GITEA_MCP_SIGNIN_KEY": newKey + "," + oldKey})
	read(client)
	noError(t, client.refresh(t, client.token.Load()))
	read(client)

	// The forge remembers the person and asks nothing, so our page is the only question.
	reader := set.signIn(t, browser, func() { browser.press("button[value=read]") })
	read(reader)
	reading, writing := client.countTools(t)
	if r, w := reader.countTools(t); r != reading || w != 0 || reading == 0 || writing == 0 {
		t.Errorf("read-only lists %d reading and %d writing tools, of %d and %d", r, w, reading, writing)
	}
	// The forge counts refresh tokens per person and application, so this sign-in has spent the first client's.
	wantInvalidGrant(t, client.refresh(t, client.token.Load()))
	noError(t, reader.refresh(t, reader.token.Load()))
	last := reader.token.Load()
	refused := set.front.post(t, presenting(last.AccessToken), callMessage("issue_create", `{"repo":"`+repo+`","title":"Refused"}`))
	refused.is(t, http.StatusForbidden)
	wantAll(t, refused.header.Get("WWW-Authenticate"), `error="insufficient_scope"`)
	lacks(t, api(t, site.Owner, "GET", "repos/"+repo+"/issues", ""), "Refused")

	// New servers have no verdict on the token to go by, so they ask the forge at once.
	browser.runScripts(true)
	browser.do(chromedp.Navigate(site.URL+"/user/settings/applications"), chromedp.Click(chromedp.CSS("button[data-url*='/revoke/']")))
	browser.do(chromedp.WaitVisible(chromedp.CSS(".modal.active .ok")), chromedp.Evaluate[chromedp.Void](`document.querySelector(".modal.active .ok").click()`))
	browser.do(chromedp.WaitVisible(chromedp.CSS(".flash-success")))
	set.restart(t, nil)
	set.front.knock(t, last.AccessToken).is(t, http.StatusUnauthorized)
	wantInvalidGrant(t, reader.refresh(t, last))

	var log string
	eventually(t, "the refusal to be logged", func() bool {
		log = ""
		for _, server := range set.started {
			log += server.Log.String()
		}
		return strings.Contains(log, "reason=signin_invalid")
	})
	wantAll(t, log, "auth_path=signin caller="+person.Name, "revoked")
	const sealed, forgeToken, forgeCode = "gmcp1_", "eyJhbGci", "gta_" // how each begins
	for _, secret := range []string{sealed, forgeToken, forgeCode, oldKey, newKey, set.env["GITEA_MCP_OAUTH_CLIENT_SECRET"], person.Password} {
		lacks(t, log, secret)
	}
}

func TestDoctorNamesWhatIsWrongWithTheOAuthApplication(t *testing.T) {
	t.Parallel()
	set := newReplicaSet(t, nil)
	runBinary(t, set.env, "doctor").succeeds(t, "the forge knows the application")

	elsewhere, err := site.SignIn(t.Context(), set.front.URL+"/elsewhere")
	noError(t, err)
	for cause, wrong := range map[string]settings{
		"client id":     {"GITEA_MCP_OAUTH_CLIENT_ID": "unknown"},
		"client secret": {"GITEA_MCP_OAUTH_CLIENT_SECRET": "wrong"},
		"redirect URI":  settings(elsewhere).with(settings{"MCP_RESOURCE_URL": set.front.URL}),
	} {
		runBinary(t, set.env.with(wrong), "doctor").fails(t, "has another "+cause)
	}
}
