package e2e

import (
	"maps"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/forgetest"
)

const staticToken = "static-token-for-tests"

// staticAuth lets the bearer staticToken work in acme as bot.
func staticAuth(more settings) settings {
	return settings{"GITEA_MCP_STATIC_TOKEN": staticToken, "GITEA_MCP_ALLOWED_OWNERS": "acme"}.with(more)
}

// arguments are those of one tool call.
type arguments map[string]any

// A runningServer is a "gitea-mcp serve".
type runningServer struct {
	URL    string // with no path
	Cmd    *exec.Cmd
	Exited chan struct{} // closed once Cmd.ProcessState is set
	Log    forgetest.Transcript
}

// serve starts the server on a free loopback port, waits until it answers, and
// stops it when the test ends.
func serve(t testing.TB, env settings) *runningServer {
	t.Helper()
	port, err := forgetest.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	s := &runningServer{
		URL:    "http://127.0.0.1:" + strconv.Itoa(port),
		Cmd:    binaryCommand(t.Context(), env.with(settings{"GITEA_MCP_PORT": strconv.Itoa(port)}), "serve"),
		Exited: make(chan struct{}),
	}
	s.Cmd.Stdout, s.Cmd.Stderr = &s.Log, &s.Log
	s.Cmd.Cancel = func() error { return s.Cmd.Process.Signal(syscall.SIGTERM) }
	s.Cmd.WaitDelay = time.Second
	if err := s.Cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = s.Cmd.Wait() // a test that cares reads ProcessState
		close(s.Exited)
	}()
	t.Cleanup(func() {
		<-s.Exited
		if raced(s.Log.String()) {
			t.Error("the server has a data race")
		}
		if t.Failed() {
			t.Logf("server log:\n%s", &s.Log)
		}
	})
	if err := forgetest.AwaitHTTP(t.Context(), s.URL+"/healthz", s.Exited); err != nil {
		t.Fatal(err)
	}
	return s
}

// awaitLog waits until the server has logged text.
func (s *runningServer) awaitLog(t testing.TB, text string) {
	t.Helper()
	eventually(t, "the log to say "+text, func() bool { return strings.Contains(s.Log.String(), text) })
}

// call calls one tool over HTTP, with a bearer token.
func (s *runningServer) call(t testing.TB, token, tool string, args arguments) outcome {
	t.Helper()
	return s.connect(t, http.Header{"Authorization": {"Bearer " + token}}).call(t, tool, args)
}

// connect opens a session over HTTP whose every request carries header.
func (s *runningServer) connect(t testing.TB, header http.Header) mcpSession {
	t.Helper()
	return connectMCP(t, &mcp.StreamableClientTransport{
		Endpoint:   s.URL + "/mcp",
		HTTPClient: &http.Client{Transport: headerTransport(header)},
	})
}

// connectStdio opens a session with a new "gitea-mcp stdio".
func connectStdio(t testing.TB, env settings) mcpSession {
	t.Helper()
	var log forgetest.Transcript
	t.Cleanup(func() {
		if raced(log.String()) {
			t.Errorf("the server has a data race:\n%s", &log)
		}
	})
	cmd := binaryCommand(t.Context(), env, "stdio")
	cmd.Stderr = &log
	return connectMCP(t, &mcp.CommandTransport{Command: cmd})
}

// An mcpSession is the official Go client, connected until the test ends.
type mcpSession struct{ *mcp.ClientSession }

func connectMCP(t testing.TB, transport mcp.Transport) mcpSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "0"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatalf("connect: %v", err)
	}
	t.Cleanup(func() { _ = session.Close() }) // the server may be gone already
	return mcpSession{session}
}

func (s mcpSession) call(t testing.TB, tool string, args arguments) outcome {
	t.Helper()
	result, err := s.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		t.Fatalf("%s: %v", tool, err)
	}
	o := outcome{Failed: result.IsError}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			o.Text += text.Text
		}
	}
	return o
}

type headerTransport http.Header

func (h headerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	maps.Copy(r.Header, http.Header(h))
	return http.DefaultTransport.RoundTrip(r)
}
