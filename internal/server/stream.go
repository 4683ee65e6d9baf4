package server

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	heartbeat    = 25 * time.Second // below the time for which proxies keep a silent connection
	eventTimeout = time.Minute      // for a client to take one event
)

// sseTransport offers the protocol versions that have HTTP+SSE.
type sseTransport struct{ drainingTransport }

func (sseTransport) SupportsProtocolVersion(version string) bool {
	return new(mcp.SSEServerTransport).SupportsProtocolVersion(version)
}

// A stream is one HTTP+SSE connection. At shutdown its input ends.
type stream struct {
	opener   digest
	posted   chan jsonrpc.Message
	stopping <-chan struct{}
	closed   chan struct{}

	mu sync.Mutex
	w  http.ResponseWriter // nil once closed
}

func newStream(w http.ResponseWriter, opener digest, stopping <-chan struct{}) *stream {
	return &stream{opener: opener, posted: make(chan jsonrpc.Message), stopping: stopping, closed: make(chan struct{}), w: w}
}

// begin tells the client where to post, and keeps the connection alive until it is closed.
func (s *stream) begin(endpoint string) error {
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.w.Header().Set("Cache-Control", "no-store")
	s.w.Header().Set("X-Accel-Buffering", "no")
	go func() {
		for {
			select {
			case <-time.After(heartbeat):
				_ = s.send(": alive\n\n") // a failure ends the request
			case <-s.closed:
				return
			}
		}
	}()
	return s.send("event: endpoint\ndata: " + endpoint + "\n\n")
}

func (s *stream) send(event string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.w == nil {
		return io.EOF
	}
	control := http.NewResponseController(s.w)
	if err := control.SetWriteDeadline(time.Now().Add(eventTimeout)); err != nil {
		return err
	}
	_, err := io.WriteString(s.w, event)
	return cmp.Or(err, control.Flush())
}

func (s *stream) Connect(context.Context) (mcp.Connection, error) { return s, nil }

func (*stream) SessionID() string { return "" }

func (s *stream) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.posted:
		return message, nil
	case <-s.stopping:
	case <-s.closed:
	}
	return nil, io.EOF
}

func (s *stream) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return s.send("event: message\ndata: " + string(data) + "\n\n")
}

func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.w != nil {
		s.w = nil
		close(s.closed)
	}
	return nil
}

// postKey finds the context of a message's POST in the one field that the SDK
// carries from a message to its handler.
const postKey = "post"

// deliver hands the session a message, to be run with the values of ctx.
func (s *stream) deliver(ctx context.Context, message jsonrpc.Message) bool {
	if req, ok := message.(*jsonrpc.Request); ok {
		req.Extra = &mcp.RequestExtra{TokenInfo: &auth.TokenInfo{Extra: map[string]any{postKey: context.WithoutCancel(ctx)}}}
	}
	select {
	case s.posted <- message:
		return true
	case <-s.stopping:
	case <-s.closed:
	case <-ctx.Done():
	}
	return false
}

// asPosted gives a call that was posted to a stream the caller and credential of its POST.
func asPosted(ctx context.Context, extra *mcp.RequestExtra) context.Context {
	if extra != nil && extra.TokenInfo != nil {
		if post, ok := extra.TokenInfo.Extra[postKey].(context.Context); ok {
			return postedContext{ctx, post}
		}
	}
	return ctx
}

type postedContext struct {
	context.Context
	post context.Context
}

func (c postedContext) Value(key any) any {
	if value := c.post.Value(key); value != nil {
		return value
	}
	return c.Context.Value(key)
}
