package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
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

	// Read by hand: the SDK's client may drop an event that the end of the stream follows closely.
	stream, err := staticClient().Get(srv.URL + "/sse")
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	events := bufio.NewReader(stream.Body)
	var endpoint string
	if _, err := fmt.Fscanf(events, "event: endpoint\ndata: %s", &endpoint); err != nil {
		t.Fatal(err)
	}
	for _, message := range []string{
		`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2024-11-05"}}`,
		callMessage("repo_get", `{"repo":"acme/none"}`),
	} {
		srv.send(t, http.MethodPost, endpoint, nil, strings.NewReader(message)).is(t, 202)
	}
	rest, err := io.ReadAll(events)
	if err != nil {
		t.Errorf("the stream broke off: %v", err)
	}
	wantAll(t, string(rest), "acme/none not found")

	<-srv.Exited
	if !srv.Cmd.ProcessState.Success() {
		t.Errorf("the server ended with %v", srv.Cmd.ProcessState)
	}
}
