package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	maxStreams          = 1000
	maxStreamsPerCaller = 100
)

// sseHandler is the older HTTP+SSE transport: a GET opens a stream, on which
// the messages that are posted to it get their answers. The SDK's own handler
// would run anyone's message with the credential of the GET.
type sseHandler struct {
	server   *Server
	limit    *rateLimit
	path     string // as clients reach it
	stopping <-chan struct{}

	mu      sync.Mutex
	streams map[string]*stream
}

func (s *Server) sse(door Door, limit *rateLimit) http.Handler {
	h := &sseHandler{server: s, limit: limit, path: "/sse", stopping: door.Stopping, streams: map[string]*stream{}}
	if u, err := url.Parse(door.PublicURL); err == nil {
		h.path = u.EscapedPath() + h.path
	}
	return h
}

func (h *sseHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch id := r.URL.Query().Get("sessionid"); {
	case r.Method == http.MethodGet:
		h.open(w, r)
	case r.Method == http.MethodPost && id != "":
		h.post(w, r, id)
	default: // also the cue for a client that tries Streamable HTTP first
		w.Header().Set("Allow", "GET")
		http.Error(w, "Method Not Allowed: open a stream with GET, or use /mcp.", http.StatusMethodNotAllowed)
	}
}

func (h *sseHandler) open(w http.ResponseWriter, r *http.Request) {
	s := newStream(w, whoIs(r.Context()), h.stopping)
	id, ok := h.add(s)
	if !ok {
		w.Header().Set("Retry-After", "30")
		http.Error(w, fmt.Sprintf("Too Many Requests: the limit is %d open streams for a caller and %d in all; close one, or use /mcp.",
			maxStreamsPerCaller, maxStreams), http.StatusTooManyRequests)
		return
	}
	defer h.remove(id)
	defer s.Close()

	// The session has the life of the GET, but not its credential.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(r.Context(), cancel)()
	if s.begin(h.path+"?sessionid="+id) == nil {
		_ = h.server.mcp.Run(carrying(ctx), sseTransport{drainingTransport{s}}) // fails only if the client has left
	}
}

func (h *sseHandler) post(w http.ResponseWriter, r *http.Request, id string) {
	gone := notFound("that stream is closed, or on another replica; open a new one with GET.")
	s := h.find(id)
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case s == nil:
		gone(w, r)
		return
	case s.opener != whoIs(r.Context()):
		http.Error(w, "Forbidden: another caller opened that stream; open your own with GET.", http.StatusForbidden)
		return
	case kind != "application/json":
		http.Error(w, "Unsupported Media Type: send application/json.", http.StatusUnsupportedMediaType)
		return
	}
	body, done, ok := h.server.readBody(w, r)
	defer done()
	if !ok {
		return
	}
	message, err := jsonrpc.DecodeMessage(body)
	switch {
	case err != nil:
		http.Error(w, "Bad Request: the body must be one JSON-RPC message.", http.StatusBadRequest)
	case !h.limit.admit(w, r, body):
	case s.deliver(r.Context(), message):
		w.WriteHeader(http.StatusAccepted)
	default:
		gone(w, r)
	}
}

func (h *sseHandler) add(s *stream) (id string, ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	own := 0
	for _, other := range h.streams {
		if other.opener == s.opener {
			own++
		}
	}
	if own >= maxStreamsPerCaller || len(h.streams) >= maxStreams {
		return "", false
	}
	id = rand.Text()
	h.streams[id] = s
	return id, true
}

func (h *sseHandler) find(id string) *stream {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.streams[id]
}

func (h *sseHandler) remove(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.streams, id)
}
