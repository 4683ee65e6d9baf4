package server

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// streamable is stateless Streamable HTTP. It answers in plain JSON, which any
// client and proxy can take, unless the call asks for progress.
func (s *Server) streamable(door Door, limit *rateLimit) http.Handler {
	answering := func(plainJSON bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, &mcp.StreamableHTTPOptions{
			Stateless:                  true,
			JSONResponse:               plainJSON,
			MaxRequestBodyBytes:        MaxMessage,
			DisableLocalhostProtection: true, // checkHost does this, and knows the public name
		})
	}
	plain, stream := answering(true), answering(false)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, done, ok := s.readBody(w, r)
		defer done()
		if !ok || !limit.admit(w, r, body) || !s.admitScope(w, r, body, door) {
			return
		}
		handler := plain
		if takesStream(r.Header) && asksForProgress(body) {
			handler = stream
		}
		r = r.Clone(carrying(r.Context()))
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Set("Accept", "*/*") // the SDK refuses a client that does not name both forms
		handler.ServeHTTP(w, r)
	})
}

func takesStream(h http.Header) bool {
	accept := strings.ToLower(strings.Join(h.Values("Accept"), ","))
	return accept == "" || strings.Contains(accept, "text/event-stream") || strings.Contains(accept, "*/*")
}

// asksForProgress reports whether a message, or one of a batch, has a progress token.
func asksForProgress(body []byte) bool {
	if !bytes.Contains(body, []byte("progressToken")) {
		return false // spares most requests a second parse
	}
	type message struct {
		Params struct {
			Meta struct {
				ProgressToken *json.RawMessage `json:"progressToken"`
			} `json:"_meta"`
		} `json:"params"`
	}
	batch := make([]message, 1)
	if json.Unmarshal(body, &batch[0]) != nil && json.Unmarshal(body, &batch) != nil {
		return false // the SDK will say what is wrong with it
	}
	return slices.ContainsFunc(batch, func(m message) bool { return m.Params.Meta.ProgressToken != nil })
}
