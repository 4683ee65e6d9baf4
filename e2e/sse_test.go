package e2e

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/forgetest"
)

func staticClient() *http.Client {
	return &http.Client{Transport: headerTransport{"Authorization": {"Bearer " + staticToken}}}
}

func TestSSEStreamsAreBoundedAndTheirCallsLimited(t *testing.T) {
	t.Parallel()
	srv := serve(t, staticAuth(settings{"GITEA_MCP_SSE": "true", "GITEA_MCP_RATE_LIMIT": "1"}))
	session := connectMCP(t, &mcp.SSEClientTransport{Endpoint: srv.URL + "/sse", HTTPClient: staticClient()})
	for range 99 {
		stream, err := staticClient().Get(srv.URL + "/sse")
		if err != nil || stream.StatusCode != http.StatusOK {
			t.Fatal(stream, err)
		}
		defer stream.Body.Close()
	}
	srv.send(t, http.MethodGet, "/sse", nil, nil).is(t, 429, "100 open streams")

	session.call(t, "repo_get", arguments{"repo": "acme/none"}).fails(t, "not found")
	srv.post(t, nil, callMessage("repo_get", "{}")).is(t, 429, "GITEA_MCP_RATE_LIMIT")
	if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "repo_get"}); err == nil {
		t.Error("a call past the limit ran")
	}
}

func TestAnSSEStreamAnswersItsRunningCallAndEndsAtShutdown(t *testing.T) {
	t.Parallel()
	proxy := newProxy(t)
	srv := serve(t, staticAuth(settings{"GITEA_BASE_URL": proxy.URL, "GITEA_MCP_SSE": "true"}))
	proxy.SetHook(forgetest.On("GET", "/repos/acme/none", func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		if err := srv.Cmd.Process.Signal(syscall.SIGTERM); err != nil {
			t.Error(err)
		}
		srv.awaitLog(t, "mcp server stopping")
		forge.ServeHTTP(w, r)
	}))

	connectMCP(t, &mcp.SSEClientTransport{Endpoint: srv.URL + "/sse", HTTPClient: staticClient()}).
		call(t, "repo_get", arguments{"repo": "acme/none"}).fails(t, "not found")

	<-srv.Exited
	if !srv.Cmd.ProcessState.Success() {
		t.Errorf("the server ended with %v", srv.Cmd.ProcessState)
	}
}
