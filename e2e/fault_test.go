package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"gitea-mcp/internal/forgetest"
)

const mayBeMade = "may have been made"

// An outage is one server whose forge is behind a proxy that can misbehave.
type outage struct {
	repo    string
	proxy   *forgetest.Proxy
	session mcpSession
	metrics *runningServer
	atRest  int // goroutines, before the first call
}

// newOutage starts the server while the forge is down.
func newOutage(t *testing.T) *outage {
	port, err := forgetest.FreePort()
	noError(t, err)
	metrics := fmt.Sprint("127.0.0.1:", port)
	o := &outage{repo: newRepo(t).String(), proxy: newProxy(t), metrics: &runningServer{URL: "http://" + metrics}}
	api(t, site.Alice, "POST", "repos/"+o.repo+"/issues", `{"title":"Outages"}`)
	noError(t, o.proxy.Down())
	o.session = serve(t, staticAuth(settings{
		"GITEA_BASE_URL": o.proxy.URL, "GITEA_MCP_TIMEOUT": "5s", "GITEA_MCP_METRICS_ADDR": metrics, "GITEA_MCP_RATE_LIMIT": "0",
	})).connect(t, http.Header{"Authorization": {"Bearer " + staticToken}, "Connection": {"close"}})
	o.atRest = o.goroutines(t)
	return o
}

func (o *outage) goroutines(t *testing.T) int {
	page := o.metrics.page(t, "/metrics")
	found := regexp.MustCompile(`(?m)^go_goroutines (\d+)$`).FindStringSubmatch(page.body)
	if found == nil {
		t.Fatalf("no go_goroutines in:\n%s", page.body)
	}
	n, err := strconv.Atoi(found[1])
	noError(t, err)
	return n
}

// begin starts a call, and returns a function that waits for its outcome.
func (s mcpSession) begin(t *testing.T, tool string, args arguments) func() outcome {
	got, done := outcome{Failed: true}, make(chan struct{})
	go func() {
		defer close(done) // also when the call ends its goroutine by failing the test
		got = s.call(t, tool, args)
	}()
	return func() outcome {
		<-done
		return got
	}
}

// read and write each cost one request to a sound forge.
func (o *outage) read(t *testing.T) func() outcome {
	return o.session.begin(t, "issue_list", arguments{"repo": o.repo})
}

func (o *outage) write(t *testing.T, text string) func() outcome {
	return o.session.begin(t, "issue_create", arguments{"repo": o.repo, "title": text})
}

func (o *outage) wantSent(t *testing.T, reads, writes int) {
	t.Helper()
	sent, requests := map[string]int{}, o.proxy.Take()
	for _, r := range requests {
		sent[r.Method]++
	}
	if sent["GET"] != reads || sent["POST"] != writes {
		t.Errorf("want %d reads and %d writes, got %v", reads, writes, requests)
	}
}

func (o *outage) wantStored(t *testing.T, text string, times int) {
	t.Helper()
	if got := strings.Count(api(t, site.Alice, "GET", "repos/"+o.repo+"/issues?limit=50", ""), `"title":"`+text+`"`); got != times {
		t.Errorf("the forge has %q %d times, want %d", text, got, times)
	}
}

// heals checks that the next calls work, and that the fault left nothing running.
func (o *outage) heals(t *testing.T) {
	t.Helper()
	o.proxy.SetHook(nil)
	text := uniqueName()
	o.write(t, text)().succeeds(t)
	o.read(t)().succeeds(t, text)
	eventually(t, fmt.Sprint("the goroutines to fall back to about ", o.atRest), func() bool {
		o.proxy.CloseIdle()
		return o.goroutines(t) <= o.atRest+3
	})
	o.proxy.Take()
}

func answering(status int, header, value string) forgetest.Hook {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set(header, value)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<html>Sign in</html>")
	}
}

func TestAFaultOfTheForgeIsNamedRepeatsNoWriteAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	o := newOutage(t)

	t.Run("down at the start", func(t *testing.T) {
		o.read(t)().fails(t, "connection refused")
		if said := o.write(t, "Too early")().fails(t, "connection refused"); strings.Contains(said, mayBeMade) {
			t.Errorf("a write that was never sent is in doubt: %s", said)
		}
		noError(t, o.proxy.Up(t.Context()))
		o.heals(t)
		o.wantStored(t, "Too early", 0)
	})

	for _, fault := range []struct {
		name   string
		hook   forgetest.Hook
		cause  string // empty if the calls succeed
		reads  int
		stored int
		unsure bool
	}{
		{"slow", forgetest.Delay(200 * time.Millisecond), "", 1, 1, false},
		{"hanging", forgetest.Hang, "timed out after 5s (GITEA_MCP_TIMEOUT)", 1, 1, true},
		{"cut short", forgetest.Midway(func(*http.Request) { panic(http.ErrAbortHandler) }), "its reply broke off", 3, 1, true},
		{"429", forgetest.Fail(429), "limiting requests (429)", 3, 0, false},
		{"429 for a minute", answering(429, "Retry-After", "60"), "limiting requests (429)", 1, 0, false},
		{"500", forgetest.Fail(500), "500 Internal Server Error", 3, 0, true},
		{"502 after the forge acted", func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			recorded(r, forge)
			w.WriteHeader(http.StatusBadGateway)
		}, "502 Bad Gateway", 3, 1, true},
		{"login page", answering(200, "Content-Type", "text/html"), "login page", 1, 0, false},
		{"redirect to a login page", answering(302, "Location", "/user/login"), "redirects elsewhere (302)", 1, 0, false},
	} {
		t.Run(fault.name, func(t *testing.T) {
			o.proxy.SetHook(fault.hook)
			reading, writing := o.read(t), o.write(t, fault.name)
			read, written := reading(), writing()
			o.wantSent(t, fault.reads, 1)
			o.heals(t)
			o.wantStored(t, fault.name, fault.stored)
			if fault.cause == "" {
				read.succeeds(t, "Outages")
				written.succeeds(t)
				return
			}
			read.fails(t, fault.cause)
			if said := written.fails(t, fault.cause); strings.Contains(said, mayBeMade) != fault.unsure {
				t.Errorf("want doubt about the write to be %t: %s", fault.unsure, said)
			}
		})
	}

	t.Run("restarted under load", func(t *testing.T) {
		const each = 8
		var unanswered atomic.Int32
		o.proxy.SetHook(forgetest.Midway(func(r *http.Request) {
			unanswered.Add(1)
			<-r.Context().Done()
		}))
		var reads, writes []func() outcome
		for i := range each {
			reads, writes = append(reads, o.read(t)), append(writes, o.write(t, fmt.Sprint("Load ", i)))
		}
		eventually(t, "the forge to act on every call", func() bool { return unanswered.Load() == 2*each })
		noError(t, o.proxy.Down())
		for i := range each {
			reads[i]().fails(t, "the forge did not answer")
			writes[i]().fails(t, "the forge did not answer", mayBeMade)
		}
		noError(t, o.proxy.Up(t.Context()))
		o.wantSent(t, each, each)
		o.heals(t)
		for i := range each {
			o.wantStored(t, fmt.Sprint("Load ", i), 1)
		}
	})
}

// A crowd counts the requests that are at the forge at once.
type crowd struct {
	mu        sync.Mutex
	now, most int
}

func (c *crowd) add(n int) (most int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now += n
	c.most = max(c.most, c.now)
	return c.most
}

func TestABurstQueuesInTheServerAndNotAtTheForge(t *testing.T) {
	t.Parallel()
	const callers, limit = 100, 32
	y := newShipyard(t, settings{"GITEA_MCP_RATE_LIMIT": "0"})
	y.propose()
	for _, c := range []struct {
		tool, route, want string
		args              arguments
	}{
		{"issue_list", "/issues", "A line is missing", arguments{"repo": y.String()}},
		{"pr_files_diff", ".diff", "+line", arguments{"repo": y.String(), "number": shipPull}},
	} {
		t.Run(c.tool, func(t *testing.T) {
			// Replies stop halfway until the limit has been reached for a second, so that any excess piles up.
			var atForge crowd
			release := make(chan struct{})
			full := sync.OnceFunc(func() { time.AfterFunc(time.Second, func() { close(release) }) })
			defer full()
			y.proxy.SetHook(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
				atForge.add(1)
				forgetest.Midway(func(r *http.Request) {
					if strings.HasSuffix(r.URL.Path, c.route) {
						<-release
					}
					atForge.add(-1)
				})(w, r, forge)
			})
			var calls []func() outcome
			for range callers {
				calls = append(calls, y.session.begin(t, c.tool, c.args))
			}
			eventually(t, "the limit to be reached", func() bool { return atForge.add(0) >= limit })
			full()
			for _, result := range calls {
				result().succeeds(t, c.want)
			}
			if most := atForge.add(0); most > limit {
				t.Errorf("%d requests were at the forge at once, want at most %d", most, limit)
			}
		})
	}
}

// A call that is not hurried is cancelled when the time of grace is over, and gives no state.
func TestSIGTERMMakesACallThatWaitsForCIAnswerWithItsState(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, nil)
	head := y.propose()
	y.report(head, "test", "pending")
	for tool, args := range map[string]arguments{
		"pr_merge":    {"number": shipPull, "issue": lowIssue},
		"ci_diagnose": {"ref": shipBranch},
	} {
		args["repo"], args["wait_seconds"] = y.String(), 600
		y.start(nil)
		y.proxy.Take()
		result, looks := y.session.begin(t, tool, args), 0
		eventually(t, tool+" to look at CI again", func() bool {
			looks += y.sent("/statuses/" + head)[0]
			return looks > 1
		})
		noError(t, y.server.Cmd.Process.Signal(syscall.SIGTERM))
		result().succeeds(t, "pending")
		if <-y.server.Exited; !y.server.Cmd.ProcessState.Success() {
			t.Errorf("after %s, the server ended with %v", tool, y.server.Cmd.ProcessState)
		}
	}
	y.has(proposed)
}
