package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/forgetest"
)

// headers are those of one request. An empty value takes a default away.
type headers map[string]string

// An httpReply is an answer as it came over the wire.
type httpReply struct {
	status int
	header http.Header
	body   string
}

func (r httpReply) is(t testing.TB, status int, want ...string) {
	t.Helper()
	if r.status != status {
		t.Errorf("status %d, want %d: %s", r.status, status, r.body)
	}
	wantAll(t, r.body, want...)
}

// send makes one request with the static token, and follows no redirect.
func (s *runningServer) send(t testing.TB, method, path string, h headers, body io.Reader) httpReply {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, body)
	if err != nil {
		t.Error(err)
		return httpReply{}
	}
	req.Host = cmp.Or(h["Host"], req.Host)
	for name, value := range (settings{"Authorization": "Bearer " + staticToken, "Content-Type": "application/json"}).with(settings(h)) {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Error(err)
		return httpReply{}
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Error(err)
	}
	return httpReply{resp.StatusCode, resp.Header, string(text)}
}

func (s *runningServer) post(t testing.TB, h headers, message string) httpReply {
	t.Helper()
	return s.send(t, http.MethodPost, "/mcp", h, strings.NewReader(message))
}

const listToolsMessage = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

func callMessage(tool, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, args)
}

func TestHTTPFrontDoor(t *testing.T) {
	t.Parallel()
	const page = "https://app.example.com"
	proxy := newProxy(t)
	srv := serve(t, staticAuth(settings{
		"GITEA_BASE_URL":             proxy.URL + "/api/v1/",
		"MCP_RESOURCE_URL":           "https://mcp.example.com/mcp",
		"GITEA_MCP_ORIGIN_ALLOWLIST": page + "/",
	}))
	if sent := proxy.Take(); len(sent) > 0 {
		t.Errorf("start-up asked the forge: %v", sent)
	}
	repo := newRepo(t, forgetest.Commit{Files: forgetest.Files{"a.txt": "plain words\n"}})
	read := callMessage("file_read", `{"repo":"`+repo.String()+`","path":"a.txt"}`)
	nothingLeft := func(t *testing.T) {
		t.Helper()
		if sent := proxy.Take(); len(sent) > 0 {
			t.Errorf("a refused request reached the forge: %v", sent)
		}
	}

	t.Run("clients connect however they ask", func(t *testing.T) {
		srv.send(t, http.MethodPost, "/mcp/", nil, strings.NewReader(read)).is(t, 200, "plain words")
		for _, h := range []headers{
			nil,
			{"Accept": "application/json"},
			{"Accept": "*/*"},
			{"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"},
			{"Mcp-Session-Id": "left-over"},
			{"Authorization": "token " + staticToken},
			{"Host": "MCP.example.com"},
			{"Host": "localhost:8080"},
		} {
			reply := srv.post(t, h, read)
			reply.is(t, 200, "plain words")
			wantAll(t, reply.header.Get("Content-Type"), "application/json")
		}
		for _, sent := range proxy.Take() {
			if strings.Contains(sent.Authorization, staticToken) || sent.Authorization == "" {
				t.Errorf("%s went out with the credential %q", sent, sent.Authorization)
			}
		}
		srv.awaitLog(t, "INFO mcp auth accepted auth_path=static token_fp="+chassis.Fingerprint(staticToken)+" remote=127.0.0.1\n")
	})

	t.Run("another Host is refused with the setting to set", func(t *testing.T) {
		srv.post(t, headers{"Host": "rebound.example.com"}, read).is(t, 403, "MCP_RESOURCE_URL")
		nothingLeft(t)
	})

	t.Run("an unlisted Origin is refused before the credential is looked at", func(t *testing.T) {
		for _, origin := range []string{"https://other.example.com", page + ".other.example", "http://app.example.com", "null", srv.URL} {
			for _, h := range []headers{{"Origin": origin}, {"Origin": origin, "Authorization": ""}} {
				reply := srv.post(t, h, read)
				reply.is(t, 403, "GITEA_MCP_ORIGIN_ALLOWLIST")
				if got := reply.header.Get("Access-Control-Allow-Origin"); got != "" {
					t.Errorf("%s may read the answer: %q", origin, got)
				}
			}
		}
		nothingLeft(t)
	})

	t.Run("a listed Origin gets CORS", func(t *testing.T) {
		const asked = "authorization,content-type,mcp-method"
		preflight := srv.send(t, http.MethodOptions, "/mcp", headers{
			"Origin": page, "Authorization": "", "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": asked,
		}, nil)
		wantAll(t, preflight.header.Get("Access-Control-Allow-Headers"), asked)
		for status, reply := range map[int]httpReply{
			204: preflight,
			200: srv.post(t, headers{"Origin": page}, listToolsMessage),
			401: srv.post(t, headers{"Origin": page, "Authorization": ""}, listToolsMessage),
		} {
			reply.is(t, status)
			wantAll(t, reply.header.Get("Access-Control-Allow-Origin"), page)
			wantAll(t, reply.header.Get("Vary"), "Origin")
		}
	})

	t.Run("only the static token gets in", func(t *testing.T) {
		for value, logged := range map[string]string{
			"":                         "no_token",
			staticToken:                "malformed_header",
			"Bearer " + site.Bot.Token: "static_token_mismatch detail=passthrough_off token_type=opaque token_fp=" + chassis.Fingerprint(site.Bot.Token),
			"Bearer eyJhIjoxfQ.e30.c2": "jwt_auth_not_configured token_type=jwt token_fp=" + chassis.Fingerprint("eyJhIjoxfQ.e30.c2"),
		} {
			srv.post(t, headers{"Authorization": value}, read).is(t, 401)
			srv.awaitLog(t, "WARN mcp auth rejected reason="+logged+" remote=127.0.0.1 status=401\n")
		}
		nothingLeft(t)
	})

	t.Run("health is open", func(t *testing.T) {
		srv.send(t, http.MethodGet, "/healthz", headers{"Authorization": "", "Host": "probe"}, nil).
			is(t, 200, `{"ok":true,"jwt":{"status":"disabled"`)
		nothingLeft(t)
	})

	t.Run("a body is refused past the limit, and before it is sent if it can be", func(t *testing.T) {
		const limit = 16 << 20
		unsized := io.MultiReader(strings.NewReader(strings.Repeat(" ", limit)), strings.NewReader(read))
		srv.send(t, http.MethodPost, "/mcp", nil, unsized).is(t, 413, "16 MiB")
		wantAll(t, srv.announceBody(t, staticToken, limit+1), "HTTP/1.1 413")
		wantAll(t, srv.announceBody(t, "wrong", limit), "HTTP/1.1 401")
		nothingLeft(t)
		// The SDK's own limit is 4 MiB.
		srv.post(t, nil, strings.Repeat(" ", 4<<20)+read).is(t, 200, "plain words")
	})
}

// announceBody sends a request's headers but not its body, and returns the
// start of the answer.
func (s *runningServer) announceBody(t testing.TB, token string, size int) string {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", token, size)
	status := make([]byte, len("HTTP/1.1 200"))
	if _, err := io.ReadFull(conn, status); err != nil {
		t.Fatal(err)
	}
	return string(status)
}

func TestOnlyATrustedProxyPutsANameInTheFooter(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	create := func(proxies string, number int) (*runningServer, string) {
		srv := serve(t, staticAuth(settings{"GITEA_MCP_TRUSTED_PROXIES": proxies}))
		srv.connect(t, http.Header{
			"Authorization": {"Bearer " + staticToken}, "X-Auth-Request-User": {"carol"}, "X-Forwarded-For": {"203.0.113.7"},
		}).call(t, "issue_create", arguments{"repo": repo.String(), "title": "Hello", "body": "Some text"}).succeeds(t)
		srv.awaitLog(t, "mcp tool called")
		return srv, api(t, site.Alice, "GET", fmt.Sprintf("repos/%s/issues/%d", repo, number), "")
	}
	caller := "caller=carol token_fp=" + chassis.Fingerprint(staticToken)

	srv, issue := create("127.0.0.0/8", 1)
	wantAll(t, issue, `_Created via git-mcp on behalf of @carol_"`, `"login":"bot"`)
	wantAll(t, srv.Log.String(), caller+" remote=203.0.113.7", "tool=issue_create "+caller+" repo="+repo.String()+" outcome=ok")

	srv, issue = create("10.0.0.0/8", 2)
	wantAll(t, issue, `"body":"Some text"`)
	log := srv.Log.String()
	if strings.Count(log, "GITEA_MCP_TRUSTED_PROXIES") != 1 || strings.Contains(log, "carol") || strings.Contains(log, "203.0.113.7") {
		t.Error("want one warning, and nothing taken from the headers")
	}
}

func TestSIGTERMLetsARunningCallFinish(t *testing.T) {
	t.Parallel()
	repo, proxy := newRepo(t), newProxy(t)
	srv := serve(t, staticAuth(settings{"GITEA_BASE_URL": proxy.URL}))
	proxy.SetHook(forgetest.On("POST", "/issues", func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		if err := srv.Cmd.Process.Signal(syscall.SIGTERM); err != nil {
			t.Error(err)
		}
		srv.awaitLog(t, "mcp server stopping")
		srv.send(t, http.MethodGet, "/readyz", nil, nil).is(t, 503)
		srv.send(t, http.MethodGet, "/healthz", nil, nil).is(t, 200)
		forge.ServeHTTP(w, r)
	}))

	srv.post(t, nil, callMessage("issue_create", `{"repo":"`+repo.String()+`","title":"Last one"}`)).is(t, 200, "/issues/1")

	<-srv.Exited
	if !srv.Cmd.ProcessState.Success() {
		t.Errorf("the server ended with %v", srv.Cmd.ProcessState)
	}
	wantAll(t, api(t, site.Alice, "GET", "repos/"+repo.String()+"/issues/1", ""), "Last one")
}

func TestNoTokenShowsInADebugLogOrAFailure(t *testing.T) {
	t.Parallel()
	repo, proxy := newRepo(t, forgetest.Commit{Files: forgetest.Files{"a.txt": "a\n"}}), newProxy(t)
	srv := serve(t, staticAuth(settings{"GITEA_BASE_URL": proxy.URL, "GITEA_MCP_LOG_LEVEL": "debug", "GITEA_MCP_LOG_FORMAT": "json"}))
	session := srv.connect(t, http.Header{"Authorization": {"Bearer " + staticToken}})

	echo := func(status int) forgetest.Hook {
		return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"message":"cannot use %s"}`, r.Header.Get("Authorization"))
		}
	}
	var shown strings.Builder
	for _, hook := range []forgetest.Hook{nil, forgetest.Cut, echo(401), echo(422), echo(500)} {
		proxy.SetHook(hook)
		shown.WriteString(session.call(t, "file_read", arguments{"repo": repo.String(), "path": "missing.txt"}).fails(t))
		shown.WriteString(session.call(t, "issue_comment", arguments{"repo": repo.String(), "number": 9, "body": "Hi"}).fails(t))
	}
	for _, value := range []string{staticToken, "Basic " + staticToken, "Bearer " + site.Alice.Token} {
		shown.WriteString(srv.post(t, headers{"Authorization": value}, listToolsMessage).body)
	}
	srv.awaitLog(t, `"token_fp":"`+chassis.Fingerprint(site.Alice.Token))
	shown.WriteString(srv.Log.String())

	// Gitea's own refusal of an unknown token may quote it.
	revoked := strings.Repeat("5e", 20)
	shown.WriteString(call(t, settings{"GITEA_MCP_DEFAULT_TOKEN": revoked, "GITEA_MCP_LOG_LEVEL": "debug"}, "repo_get", "repo="+repo.String()).fails(t))

	for line := range strings.Lines(shown.String()) {
		for _, token := range []string{staticToken, site.Bot.Token, site.Alice.Token, revoked} {
			if strings.Contains(line, token) {
				t.Errorf("a token shows in: %s", line)
			}
		}
	}
}
