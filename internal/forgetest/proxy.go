package forgetest

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"net"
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

// Down drops every connection, and refuses new ones until [Proxy.Up].
func (p *Proxy) Down() error {
	// A connection that the server ends keeps its port from being given to another program for a minute.
	conn, err := net.Dial("tcp", p.server.Listener.Addr().String())
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, "OPTIONS * HTTP/1.0\r\n\r\n"); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, conn); err != nil {
		return err
	}
	defer p.Close()
	return p.server.Listener.Close()
}

// Up listens again at the same address.
func (p *Proxy) Up(ctx context.Context) error {
	return Poll(ctx, "the port of "+p.URL, func(context.Context) (bool, error) {
		l, err := net.Listen("tcp", p.server.Listener.Addr().String())
		if err == nil {
			p.server = &httptest.Server{Listener: l, Config: &http.Server{Handler: p.server.Config.Handler, ReadHeaderTimeout: time.Minute}}
			p.server.Start()
		}
		return err == nil, nil
	})
}

// CloseIdle ends the connections that clients keep for their next request, and no others.
func (p *Proxy) CloseIdle() {
	p.server.Config.SetKeepAlivesEnabled(false)
	p.server.Config.SetKeepAlivesEnabled(true)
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

// Hang lets the forge act on a request, and is silent until the client gives up.
func Hang(_ http.ResponseWriter, r *http.Request, forge http.Handler) {
	forge.ServeHTTP(httptest.NewRecorder(), r)
	<-r.Context().Done()
}

// Midway sends half of the forge's reply, calls interrupt, and sends the rest.
// To cut the reply short, interrupt panics with [http.ErrAbortHandler].
func Midway(interrupt func(*http.Request)) Hook {
	return func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		reply := httptest.NewRecorder()
		forge.ServeHTTP(reply, r)
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		// Only a client that has gone makes these fail.
		_, _ = w.Write(reply.Body.Next(reply.Body.Len() / 2))
		_ = http.NewResponseController(w).Flush()
		interrupt(r)
		_, _ = reply.Body.WriteTo(w)
	}
}
