// Package forge is the one way to a Gitea or Forgejo instance.
//
// A [Client] is the SDK's client on a transport that adds the credential of the request's context,
// checks the owner once more, follows only harmless redirects, retries only reads, and turns every
// failure into an [Error]. The package adds what the SDK lacks or gets wrong, and nothing else.
package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	gitea "gitea.dev/sdk"
	"github.com/maypok86/otter/v2"

	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/policy"
)

// Options configure a [Client].
type Options struct {
	URL       string // the site's root, with no final slash
	Owners    policy.Owners
	Timeout   time.Duration // for one request; for a stream, the longest silence
	UserAgent string
	Log       *slog.Logger
}

// A Client serves every caller: it holds no credential of its own.
type Client struct {
	*gitea.Client
	site            *url.URL
	http            *http.Client
	owners          policy.Owners
	resolving       parallel.Shuttle[question, references]
	product         atomic.Pointer[Product]
	loginPage       atomic.Pointer[url.URL]
	defaultBranches *otter.Cache[Repo, remembered]
}

// New returns a client. It sends no request.
func New(o Options) (*Client, error) {
	site, err := url.Parse(o.URL)
	if err != nil {
		return nil, err
	}
	c := &Client{
		site:            site,
		http:            &http.Client{Transport: newTransport(site, o)},
		owners:          o.Owners,
		defaultBranches: otter.Must(&otter.Options[Repo, remembered]{MaximumSize: 10_000}),
	}
	c.Client, err = gitea.NewClient(o.URL, gitea.SetHTTPClient(c.http), gitea.SetGiteaVersion(""))
	return c, err
}

type tokenKey struct{}

// WithToken returns a context whose requests reach the forge with token.
// A request from a context without one is never sent.
func WithToken(ctx context.Context, token string) context.Context {
	return WithTokenFrom(ctx, func() string { return token })
}

// WithTokenFrom is [WithToken] for a context that outlives a token. Each request asks for it anew.
func WithTokenFrom(ctx context.Context, token func() string) context.Context {
	return context.WithValue(ctx, tokenKey{}, token)
}

// anonymous is no token, since those hold no space.
const anonymous = "no token"

// Anonymously returns a context whose requests carry no credential.
func Anonymously(ctx context.Context) context.Context { return WithToken(ctx, anonymous) }

func tokenIn(ctx context.Context) string {
	if token, ok := ctx.Value(tokenKey{}).(func() string); ok {
		return token()
	}
	return ""
}

const api = "/api/v1"

// request builds a request for a route below the site's root. A body goes as JSON.
func (c *Client) request(ctx context.Context, method, route string, body any) (*http.Request, error) {
	var payload io.Reader
	if body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		payload = bytes.NewReader(data)
	}
	req, err := http.NewRequestWithContext(ctx, method, c.site.String()+route, payload)
	if err == nil && body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return req, err
}

// send is for the routes and parameters that the SDK lacks.
func send[T any](ctx context.Context, c *Client, method, route string, body any) (reply T, _ *gitea.Response, _ error) {
	req, err := c.request(ctx, method, route, body)
	if err != nil {
		return reply, nil, err
	}
	return exchangeJSON[T](c, req)
}

// do is send where the reply says nothing that is needed.
func (c *Client) do(ctx context.Context, method, route string, body any) error {
	_, _, err := send[unread](ctx, c, method, route, body)
	return err
}

type unread struct{}

func exchangeJSON[T any](c *Client, req *http.Request) (reply T, _ *gitea.Response, _ error) {
	resp, err := c.http.Do(req)
	if err != nil {
		return reply, nil, err
	}
	defer resp.Body.Close()
	if _, ignored := any(reply).(unread); !ignored {
		if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil {
			return reply, nil, fmt.Errorf("the forge's reply cannot be read: %w", err)
		}
	}
	return reply, &gitea.Response{Response: resp}, nil
}

func get[T any](ctx context.Context, c *Client, route string) (T, *gitea.Response, error) {
	return send[T](ctx, c, http.MethodGet, route, nil)
}

// open streams a reply that may be too large to hold.
func (c *Client) open(ctx context.Context, route string) (io.ReadCloser, error) {
	req, err := c.request(streaming(ctx), http.MethodGet, route, nil)
	if err != nil {
		return nil, err
	}
	return c.stream(req)
}

func (c *Client) stream(req *http.Request) (io.ReadCloser, error) {
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	return resp.Body, nil
}
