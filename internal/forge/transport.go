package forge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"gitea-mcp/internal/policy"
)

const (
	maxInFlight  = 32       // a burst queues here rather than at the forge
	maxReply     = 64 << 20 // of a reply that is held in memory
	readAttempts = 3
	maxRedirects = 3
	longestPause = 2 * time.Second
)

// transport hands back a successful reply or an error, never a failing status.
type transport struct {
	Options
	site     *url.URL
	next     http.RoundTripper
	inFlight *semaphore.Weighted
}

func newTransport(site *url.URL, o Options) *transport {
	o.Timeout = cmp.Or(o.Timeout, 30*time.Second)
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.MaxIdleConnsPerHost = maxInFlight
	next.IdleConnTimeout = 30 * time.Second // below most proxies', so that a write does not meet a closing connection
	return &transport{Options: o, site: site, next: next, inFlight: semaphore.NewWeighted(maxInFlight)}
}

// An exchange is one request, admitted and ready to be sent.
type exchange struct {
	*http.Request
	route route
	token string
}

// reads reports whether sending the request twice does no harm.
func (x exchange) reads() bool { return x.Method == http.MethodGet || x.route.git() }

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	x, err := t.admit(req)
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	for attempt, redirects := 1, 0; ; {
		resp, err := t.once(x)
		failure, ok := errors.AsType[*Error](err)
		switch {
		case !ok:
			return resp, err
		case failure.location != nil && redirects < maxRedirects:
			redirects++
			if x, err = t.follow(x, failure); err != nil {
				return nil, err
			}
		case x.reads() && failure.passing() && attempt < readAttempts:
			select {
			case <-time.After(cmp.Or(failure.retryAfter, time.Duration(attempt)*100*time.Millisecond)):
			case <-req.Context().Done():
				return nil, context.Cause(req.Context())
			}
			attempt++
		default:
			return nil, err
		}
		if req.GetBody != nil {
			x.Request = x.Clone(req.Context())
			if x.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// admit is the second owner check, and the only place where a credential joins a request.
func (t *transport) admit(req *http.Request) (exchange, error) {
	route, err := parseRoute(t.site, req.URL)
	if err != nil {
		return exchange{}, err
	}
	if owner, ok := route.owner(); ok {
		if err := t.Owners.Check(owner); err != nil {
			return exchange{}, err
		}
	}
	token := tokenIn(req.Context())
	if token == "" {
		return exchange{}, errors.New("there is no forge token for this call; set GITEA_MCP_DEFAULT_TOKEN")
	}
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", t.UserAgent)
	switch {
	case token == anonymous:
	case route.git():
		req.SetBasicAuth("git", token) // the only scheme under which the forge checks a token's scope here
	default:
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return exchange{req, route, token}, nil
}

// follow takes a read to a renamed repository or owner, if that is still in reach.
// A write goes only to what the caller named.
func (t *transport) follow(x exchange, redirect *Error) (exchange, error) {
	to := *redirect.location
	to.Scheme, to.Host = t.site.Scheme, t.site.Host // the forge may call itself by its public name
	target, err := parseRoute(t.site, &to)
	owner, named := target.owner()
	if s := target.segments; target.api && len(s) == 2 && s[0] == "users" { // anyone may be looked up, but not followed out of reach
		owner, named = s[1], true
	}
	switch {
	case err != nil || !named || target.String() == x.route.String():
		return x, redirect
	case !t.Owners.Allows(owner):
		return x, policy.Refusef("it has moved to an owner that is not allowed (GITEA_MCP_ALLOWED_OWNERS)")
	case !x.reads():
		if repo, _, ok := target.repo(); ok {
			owner = repo.String()
		}
		return x, fmt.Errorf("nothing was written: it has moved to %s; call again with that name", owner)
	}
	moved := x.Clone(x.Context())
	to.RawQuery = cmp.Or(to.RawQuery, x.URL.RawQuery) // an artifact's download is signed there
	moved.URL = &to
	return t.admit(moved)
}

// once sends a request. Unless it is a stream, the reply is read whole, so that one cut short is a failure.
func (t *transport) once(x exchange) (resp *http.Response, err error) {
	if err := t.inFlight.Acquire(x.Context(), 1); err != nil {
		return nil, err
	}
	start, status := time.Now(), 0
	defer func() {
		t.Log.DebugContext(x.Context(), "forge request", "method", x.Method, "route", x.route.String(), "status", status, "ms", time.Since(start).Milliseconds())
	}()

	watch := newWatch(x.Context(), t.Timeout, func() { t.inFlight.Release(1) }) // a stream counts until it is closed
	resp, err = t.next.RoundTrip(x.WithContext(watch.ctx))
	if err != nil {
		defer watch.stop()
		return nil, x.unanswered(watch.explain(err))
	}
	status = resp.StatusCode
	ok := status/100 == 2 && !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html")
	if ok && isStreaming(x.Context()) {
		resp.Body = watch.stream(resp.Body)
		return resp, nil
	}
	defer watch.stop()
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case !ok:
		return nil, x.refused(resp, body)
	case err != nil:
		return nil, x.unanswered(fmt.Errorf("its reply broke off: %w", watch.explain(err)))
	case len(body) > maxReply:
		return nil, fmt.Errorf("the forge's reply is over the limit of %d MiB", maxReply>>20)
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// unanswered describes a request that got no whole reply.
func (x exchange) unanswered(cause error) *Error {
	op, _ := errors.AsType[*net.OpError](cause)
	neverSent := op != nil && op.Op == "dial"
	return &Error{route: x.route, cause: cause, Unsure: !x.reads() && !neverSent}
}

// refused describes a reply that is not a success.
func (x exchange) refused(resp *http.Response, body []byte) *Error {
	message := messageIn(resp, body)
	_, credential, _ := strings.Cut(x.Header.Get("Authorization"), " ")
	message = Redact(strings.NewReplacer(x.token, "***", cmp.Or(credential, x.token), "***").Replace(message))
	e := &Error{
		Status:  resp.StatusCode,
		Message: fmt.Sprintf("%.500s", message), // cut last: half a secret would not be found
		Unsure:  !x.reads() && resp.StatusCode >= 500,
		route:   x.route,
	}
	if resp.StatusCode/100 == 3 {
		e.location, _ = resp.Location()
	}
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		e.retryAfter = time.Duration(seconds) * time.Second
	}
	return e
}
