package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/server"
)

const (
	bearer      = "static-token-for-tests"
	oldProtocol = "2025-06-18"
	newProtocol = "2026-07-28"
)

// A site is a toy server that listens on loopback.
type site struct {
	*toy
	url     string
	stop    context.CancelFunc
	stopped func() error // waits for Serve's result
}

func listen(t *testing.T, grace time.Duration) *site {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	token := func() string { return bearer }
	guard, err := chassis.New(chassis.Options{StaticToken: token, Log: log})
	if err != nil {
		t.Fatal(err)
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	s := &site{newToy(t), "http://" + l.Addr().String() + "/mcp", stop, sync.OnceValue(func() error { return <-done })}
	go func() {
		done <- server.Serve(ctx, l, s.Handler(server.Door{Guard: guard, ServiceToken: token}), grace, log)
	}()
	t.Cleanup(func() {
		if err := s.stopped(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// A request is a JSON-RPC call as a client of one protocol version sends it.
type request struct {
	protocol, method, tool string
	progress               bool
}

func (r request) String() string {
	meta := map[string]any{}
	if r.protocol == newProtocol {
		meta[mcp.MetaKeyProtocolVersion], meta[mcp.MetaKeyClientCapabilities] = newProtocol, struct{}{}
	}
	if r.progress {
		meta["progressToken"] = 0 // a token, though a falsy one
	}
	metaJSON, _ := json.Marshal(meta)
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{"name":%q,"_meta":%s}}`, r.method, r.tool, metaJSON)
}

// post returns the answer's content type and body, or else the error's text.
func (s *site) post(ctx context.Context, r request, accept string) string {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, strings.NewReader(r.String()))
	if err != nil {
		return err.Error()
	}
	req.Header = http.Header{
		"Authorization": {"Bearer " + bearer}, "Content-Type": {"application/json"}, "Accept": {accept},
		"Mcp-Protocol-Version": {r.protocol}, "Mcp-Method": {r.method}, "Mcp-Name": {r.tool},
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err.Error()
	}
	return resp.Header.Get("Content-Type") + "\n" + string(body)
}

// hold starts a call of the tool "wait", and returns once it runs.
func (s *site) hold(ctx context.Context, t *testing.T, r request) <-chan string {
	t.Helper()
	r.method, r.tool = "tools/call", "wait"
	answer := make(chan string, 1)
	go func() { answer <- s.post(ctx, r, "*/*") }()
	receive(t, s.started)
	return answer
}

func receive[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(time.Minute):
		t.Fatal("still waiting after a minute")
	}
	return v
}

func wantAll(t *testing.T, text string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

func TestToolListIsPrivateAndSaysNothingNeedless(t *testing.T) {
	s := listen(t, 0)
	for _, protocol := range []string{oldProtocol, newProtocol} {
		list := s.post(t.Context(), request{protocol: protocol, method: "tools/list"}, "")
		wantAll(t, list, `"cacheScope":"private"`, `{"name":"wait","description":"Wait.","inputSchema":{`,
			`"annotations":{"readOnlyHint":true,"destructiveHint":false}}`)
		if strings.Contains(list, `"off"`) {
			t.Errorf("a tool that is off is listed: %s", list)
		}
	}
	wantAll(t, s.post(t.Context(), request{protocol: newProtocol, method: "tools/list"}, ""), `"resultType":"complete"`)
	wantAll(t, s.post(t.Context(), request{protocol: newProtocol, method: "server/discover"}, ""), `"capabilities":{"prompts":{},"resources":{},"tools":{}}`, "Play.")
}

func TestToolThatIsOffRefusesAndAnUnknownOneIsAProtocolError(t *testing.T) {
	s := listen(t, 0)
	for _, protocol := range []string{oldProtocol, newProtocol} {
		wantAll(t, s.post(t.Context(), request{protocol, "tools/call", "off", false}, ""), `"isError":true`, "GITEA_MCP_TOOLSETS")
		wantAll(t, s.post(t.Context(), request{protocol, "tools/call", "nope", false}, ""), fmt.Sprint(`"code":`, jsonrpc.CodeInvalidParams))
	}
}

func TestAnswerIsAStreamOnlyForACallThatWantsProgressAndCanTakeIt(t *testing.T) {
	s := listen(t, 0)
	const both = "application/json, text/event-stream"
	for _, protocol := range []string{oldProtocol, newProtocol} {
		plain, asking := request{protocol, "tools/call", "count", false}, request{protocol, "tools/call", "count", true}
		wantAll(t, s.post(t.Context(), plain, both), "application/json\n{", "counted")
		wantAll(t, s.post(t.Context(), asking, "application/json"), "application/json\n{", "counted")

		stream := s.post(t.Context(), asking, both)
		wantAll(t, stream, "text/event-stream\n", `"progressToken":0`)
		var places []int
		for _, part := range []string{`"progress":1`, `"progress":2`, `"progress":3`, "counted"} {
			places = append(places, strings.Index(stream, part))
		}
		if places[0] < 0 || !slices.IsSorted(places) {
			t.Errorf("want rising progress, then the result:\n%s", stream)
		}
	}
}

func TestDisconnectCancelsTheCall(t *testing.T) {
	s := listen(t, 0)
	for _, r := range []request{{protocol: oldProtocol}, {protocol: newProtocol}, {protocol: oldProtocol, progress: true}} {
		ctx, disconnect := context.WithCancel(t.Context())
		s.hold(ctx, t, r)
		disconnect()
		receive(t, s.cancelled)
	}
}

func TestShutdownTakesNoNewCallsAndLetsRunningOnesFinish(t *testing.T) {
	s := listen(t, time.Hour)
	answer := s.hold(t.Context(), t, request{protocol: oldProtocol})
	s.stop()
	for !strings.Contains(s.post(t.Context(), request{protocol: oldProtocol, method: "ping"}, ""), "the server is stopping") {
		time.Sleep(time.Millisecond)
	}
	close(s.release)
	wantAll(t, receive(t, answer), "released")
}

func TestShutdownCancelsCallsThatOutlastItsGrace(t *testing.T) {
	s := listen(t, time.Millisecond)
	s.hold(t.Context(), t, request{protocol: oldProtocol})
	s.stop()
	receive(t, s.cancelled)
}

// A pipe is a toy server on stdio.
type pipe struct {
	*toy
	out  strings.Builder // to be read once done has given its value
	done chan error
}

// openPipe feeds a call of the tool "wait" and then rest, and returns once the call runs.
func openPipe(ctx context.Context, t *testing.T, rest io.Reader) *pipe {
	t.Helper()
	p := &pipe{toy: newToy(t), done: make(chan error, 1)}
	first := strings.NewReader(request{newProtocol, "tools/call", "wait", false}.String() + "\n")
	go func() { p.done <- p.ServeStdio(ctx, io.MultiReader(first, rest), &p.out) }()
	receive(t, p.started)
	return p
}

func TestStdioAnswersWhatItHasReadHoweverTheInputEnds(t *testing.T) {
	for rest, wantErr := range map[string]string{"": "<nil>", "not JSON\n": "one JSON-RPC message"} {
		p := openPipe(t.Context(), t, strings.NewReader(rest))
		select {
		case <-p.cancelled:
			t.Fatalf("after %q the call was cancelled", rest)
		case <-time.After(50 * time.Millisecond): // for the end of the input to arrive
		}
		close(p.release)
		wantAll(t, fmt.Sprint(receive(t, p.done)), wantErr)
		wantAll(t, p.out.String(), "released")
	}
}

func TestStdioLeavesACancelledCallUnanswered(t *testing.T) {
	rest, client := io.Pipe()
	p := openPipe(t.Context(), t, rest)
	fmt.Fprintln(client, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	client.Close()
	receive(t, p.cancelled)
	if err := receive(t, p.done); err != nil || p.out.Len() > 0 {
		t.Errorf("error %v, output %q; want neither", err, &p.out)
	}
}

func TestStdioCancelsCallsWhenItIsStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	p := openPipe(ctx, t, strings.NewReader(""))
	stop()
	receive(t, p.cancelled)
	if err := receive(t, p.done); err != nil {
		t.Error(err)
	}
}

func TestStdioEndsWhenTheClientStopsReading(t *testing.T) {
	gone, out := io.Pipe()
	gone.Close()
	toy, done := newToy(t), make(chan error, 1)
	in := request{newProtocol, "tools/call", "wait", false}.String() + "\n" + `{"jsonrpc":"2.0","id":2,"method":"ping"}` + "\n"
	go func() { done <- toy.ServeStdio(t.Context(), strings.NewReader(in), out) }()
	if err := receive(t, done); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want the write's error", err)
	}
}
