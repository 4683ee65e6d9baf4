package main

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"syscall"
)

// A balancer gives requests to two replicas in turn. It tries the other one
// only where the first has surely done nothing: it refused the connection, or
// answered 503.
type balancer struct {
	replicas [2]atomic.Pointer[server]
	next     http.Transport

	turn, passedOn atomic.Int64
}

// listen serves on loopback until the result is closed.
func (b *balancer) listen() *httptest.Server {
	return httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:   func(*httputil.ProxyRequest) {},
		Transport: b,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	})
}

func (b *balancer) RoundTrip(req *http.Request) (*http.Response, error) {
	var body bytes.Buffer
	if req.Body != nil {
		defer req.Body.Close()
		if _, err := body.ReadFrom(req.Body); err != nil {
			return nil, err
		}
	}
	send := func(turn int64) (resp *http.Response, err error) {
		out := req.Clone(req.Context())
		if out.URL, err = url.Parse(b.replicas[turn%2].Load().endpoint); err != nil {
			return nil, err
		}
		out.Body = io.NopCloser(bytes.NewReader(body.Bytes()))
		return b.next.RoundTrip(out)
	}
	turn := b.turn.Add(1)
	resp, err := send(turn)
	switch {
	case err == nil && resp.StatusCode == http.StatusServiceUnavailable:
		resp.Body.Close()
	case !errors.Is(err, syscall.ECONNREFUSED):
		return resp, err
	}
	b.passedOn.Add(1)
	return send(turn + 1)
}
