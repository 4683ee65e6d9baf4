package forgetest

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A Request is what a [Proxy] remembers of one request.
type Request struct {
	Method        string
	Path          string // escaped, as it was sent
	Query         string
	Authorization string
}

// String returns "METHOD path?query", without the credential.
func (r Request) String() string {
	return strings.TrimSuffix(r.Method+" "+r.Path+"?"+r.Query, "?")
}

// A Hook answers a request in the forge's place. It may call on the forge, at
// once, late or never.
type Hook func(w http.ResponseWriter, r *http.Request, forge http.Handler)

// A Proxy stands in front of the forge and records each request.
type Proxy struct {
	URL string // use in place of the forge's

	server   *httptest.Server
	mu       sync.Mutex
	hook     Hook
	requests []Request
	sent     atomic.Int64
}

// Sent returns how many bytes of replies have come from the forge.
func (p *Proxy) Sent() int64 { return p.sent.Load() }

type countedBody struct {
	io.ReadCloser
	count *atomic.Int64
}

func (b countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.count.Add(int64(n))
	return n, err
}

// NewProxy starts a proxy on loopback. Close it when done.
func (f *Forge) NewProxy() *Proxy {
	p := &Proxy{}
	forge := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(f.URL, "://")
		},
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError), // clients hang up on purpose
		ModifyResponse: func(resp *http.Response) error {
			resp.Body = countedBody{resp.Body, &p.sent}
			return nil
		},
	}
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.requests = append(p.requests, Request{r.Method, r.URL.EscapedPath(), r.URL.RawQuery, r.Header.Get("Authorization")})
		hook := p.hook
		p.mu.Unlock()
		if hook == nil {
			forge.ServeHTTP(w, r)
			return
		}
		hook(w, r, forge)
	}))
	p.URL = p.server.URL
	return p
}

// Close stops the proxy.
func (p *Proxy) Close() {
	p.server.CloseClientConnections()
	p.server.Close()
}

// Take returns the requests that came since the last Take, oldest first.
func (p *Proxy) Take() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}

// SetHook sends all further requests through hook; nil removes it.
func (p *Proxy) SetHook(hook Hook) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hook = hook
}

// On applies hook only to requests with this method whose path contains part.
func On(method, part string, hook Hook) Hook {
	return func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		if r.Method == method && strings.Contains(r.URL.EscapedPath(), part) {
			hook(w, r, forge)
			return
		}
		forge.ServeHTTP(w, r)
	}
}

// Fail answers with status, and the forge never sees the request.
func Fail(status int) Hook {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, http.StatusText(status), status)
	}
}

// Delay holds a request back, and drops it if the client gives up meanwhile.
func Delay(d time.Duration) Hook {
	return func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		select {
		case <-time.After(d):
			forge.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

// Cut lets the forge act on a request, then drops the connection in place of
// the reply, so that the client cannot know the outcome.
func Cut(_ http.ResponseWriter, r *http.Request, forge http.Handler) {
	forge.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}
