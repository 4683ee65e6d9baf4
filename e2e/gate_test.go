package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"

	"gitea-mcp/internal/forgetest"
)

const (
	shipBranch = "ship/1-add-a-line"
	lowIssue   = 1 // labelled risk/low
	shipPull   = 2
)

// A shipyard is a repository with one issue, and a server that ships a change for it.
type shipyard struct {
	codeRepo
	server *runningServer
	labels map[string]int64
}

// A gateReply is what pr_merge and tbd_ship answer.
type gateReply struct {
	Merged                                bool
	CIStatus                              string `json:"ci_status"`
	Reason, Risk, Note, Branch, Head, URL string
	Number                                int64
}

func newShipyard(t *testing.T, env settings, more ...forgetest.Commit) *shipyard {
	t.Helper()
	first := forgetest.Commit{Files: forgetest.Files{"list.txt": "end\n"}}
	repo := newRepo(t, append([]forgetest.Commit{first}, more...)...)
	y := &shipyard{codeRepo: codeRepo{Repo: repo, t: t, proxy: newProxy(t)}, labels: map[string]int64{}}
	y.newIssue("risk/low")
	y.start(env)
	return y
}

func (y *shipyard) start(env settings) {
	y.t.Helper()
	y.server = serve(y.t, staticAuth(env.with(settings{"GITEA_BASE_URL": y.proxy.URL})))
	y.session = y.server.connect(y.t, http.Header{"Authorization": {"Bearer " + staticToken}})
}

func (y *shipyard) api(as *forgetest.Account, method, route, body string) string {
	y.t.Helper()
	return api(y.t, as, method, "repos/"+y.String()+"/"+route, body)
}

// meddle writes to the forge from a proxy's hook, where a test may not stop.
func (y *shipyard) meddle(route, body string) {
	status, reply, err := site.Alice.API(y.t.Context(), "POST", "repos/"+y.String()+"/"+route, body)
	if err != nil || status >= 400 {
		y.t.Errorf("POST %s: status %d, %v\n%s", route, status, err, reply)
	}
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return value
}

func (y *shipyard) newIssue(labels ...string) int64 {
	y.t.Helper()
	type made struct{ ID, Number int64 }
	var ids []string
	for _, name := range labels {
		if y.labels[name] == 0 {
			y.labels[name] = decoded[made](y.t, y.api(site.Alice, "POST", "labels", fmt.Sprintf(`{"name":%q,"color":"#cccccc"}`, name))).ID
		}
		ids = append(ids, fmt.Sprint(y.labels[name]))
	}
	return decoded[made](y.t, y.api(site.Alice, "POST", "issues", `{"title":"A line is missing","labels":[`+strings.Join(ids, ",")+`]}`)).Number
}

func (y *shipyard) head() string { return y.git("rev-parse", "refs/heads/"+shipBranch) }

func (y *shipyard) report(commit, context, state string) {
	y.meddle("statuses/"+commit, fmt.Sprintf(`{"context":%q,"state":%q}`, context, state))
}

// addLine is an edit that would match again after it was made, so that making it twice shows.
func addLine() arguments { return editing("list.txt", "end", "line\nend") }

func (y *shipyard) shipArguments(more arguments) arguments {
	args := arguments{"repo": y.String(), "issue": lowIssue, "title": "Add a line", "files": []arguments{addLine()}, "wait_seconds": 0}
	maps.Copy(args, more)
	return args
}

func (y *shipyard) ship(more arguments) outcome {
	y.t.Helper()
	return y.call("tbd_ship", y.shipArguments(more))
}

// ask puts the change to the gate through one of gateTools. Issue 0 names none.
func (y *shipyard) ask(tool string, issue int64) outcome {
	y.t.Helper()
	args := arguments{"number": shipPull, "issue": issue, "style": "squash", "delete_branch": true}
	if tool == "tbd_ship" {
		args = y.shipArguments(arguments{"issue": issue, "branch": shipBranch})
	}
	if issue == 0 {
		delete(args, "issue")
	}
	return y.call(tool, args)
}

func gateTools() []string { return []string{"pr_merge", "tbd_ship"} }

// A tally is what the forge holds.
type tally struct {
	Branches     int
	OnMain       int // commits after the first
	Unmerged     int // commits that only other branches have
	Open, Merged int // pull requests
	Closed       int // without a merge
}

var (
	proposed = tally{Branches: 2, Unmerged: 1, Open: 1}
	shipped  = tally{Branches: 1, OnMain: 1, Merged: 1}
)

func (y *shipyard) tally() tally {
	y.t.Helper()
	lines := func(args ...string) int { return len(strings.Fields(y.git(args...))) }
	got := tally{
		Branches: lines("for-each-ref", "--format=%(refname)", "refs/heads"),
		OnMain:   lines("rev-list", "--min-parents=1", "refs/heads/main"),
		Unmerged: lines("rev-list", "--branches", "^refs/heads/main"),
	}
	for _, issue := range decoded[[]struct {
		State string
		Pull  struct{ Merged bool } `json:"pull_request"`
	}](y.t, y.api(site.Alice, "GET", "issues?type=pulls&state=all", "")) {
		switch {
		case issue.Pull.Merged:
			got.Merged++
		case issue.State == "open":
			got.Open++
		default:
			got.Closed++
		}
	}
	return got
}

func (y *shipyard) has(want tally) {
	y.t.Helper()
	if got := y.tally(); got != want {
		y.t.Fatalf("the forge has %+v, want %+v", got, want)
	}
}

// refusal checks that a call says why it did not merge.
func (y *shipyard) refusal(o outcome, why string) gateReply {
	y.t.Helper()
	reply := decoded[gateReply](y.t, o.succeeds(y.t, `"merged":false`, "merge gate "))
	wantAll(y.t, reply.Reason, why)
	return reply
}

// bothRefuse checks that each tool gives this reason, and changes nothing.
func (y *shipyard) bothRefuse(issue int64, ciStatus, risk, why string) {
	y.t.Helper()
	before := y.tally()
	for _, tool := range gateTools() {
		reply := y.refusal(y.ask(tool, issue), why)
		if reply.CIStatus != ciStatus || reply.Risk != risk || !strings.HasPrefix(reply.Reason, "merge gate risk: ") {
			y.t.Errorf("%s: got %+v, want level risk, CI %s and risk %s", tool, reply, ciStatus, risk)
		}
	}
	y.has(before)
}

// propose opens the pull request, which stays open for want of CI.
func (y *shipyard) propose() (head string) {
	y.t.Helper()
	head = y.refusal(y.ship(nil), "CI").Head
	y.has(proposed)
	return head
}

func (y *shipyard) merges(o outcome) {
	y.t.Helper()
	o.succeeds(y.t, `"merged":true`)
	y.has(shipped)
	y.holds("main", forgetest.Files{"list.txt": "line\nend\n"})
}

// Each of these tests takes one pull request through its cases, and merges it in the end.

func TestNothingIsMergedUntilCIIsFullyGreen(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, nil)
	head := y.propose()
	y.bothRefuse(lowIssue, "none", "low", "the repository has no CI")
	y.report(y.git("rev-parse", "main"), "test", "success")
	y.bothRefuse(lowIssue, "none", "low", "no check has passed on this commit")

	for _, c := range []struct{ state, ciStatus, why string }{
		{"skipped", "none", "no check has passed on this commit"},
		{"pending", "pending", "CI is pending (test); call pr_merge"},
		{"warning", "failure", "CI failed (test)"},
		{"error", "failure", "CI failed (test)"},
		{"failure", "failure", "CI failed (test)"},
	} {
		y.report(head, "test", c.state)
		y.bothRefuse(lowIssue, c.ciStatus, "low", c.why)
	}

	// A branch named like the head makes the forge's combined status that of main, which is green.
	y.api(site.Alice, "POST", "branches", `{"new_branch_name":"`+head+`","old_ref_name":"main"}`)
	wantAll(t, y.api(site.Alice, "GET", "commits/"+head+"/status", ""), `"state":"success"`)
	y.bothRefuse(lowIssue, "failure", "low", "CI failed (test)")
	y.api(site.Alice, "DELETE", "branches/"+head, "")

	y.report(head, "test", "success")
	seed(t, site.Alice, 50, "repos/"+y.String()+"/statuses/"+head, `{"context":"%s","state":"success"}`)
	y.report(head, "last", "failure")
	y.bothRefuse(lowIssue, "failure", "low", "CI failed (last)")
	y.report(head, "last", "success")

	y.api(site.Owner, "POST", "branch_protections", `{"rule_name":"main","enable_status_check":true,"status_check_contexts":["test","deploy*"]}`)
	y.bothRefuse(lowIssue, "pending", "low", "required and missing: deploy*")
	y.report(head, "deploy / preview (push)", "success")

	y.merges(y.ask("pr_merge", lowIssue))
}

func TestNothingIsMergedWithoutALowRiskIssueOrAgainstReviewers(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, nil)
	y.report(y.propose(), "test", "success")
	y.api(site.Alice, "POST", "issues/2/labels", `{"labels":["risk/low"]}`)

	for _, c := range []struct {
		issue     int64
		risk, why string
	}{
		{0, "unclassified", "no issue was named"},
		{shipPull, "unknown", "#2 is a pull request"},
		{999, "unknown", "issue #999 could not be read"},
		{y.newIssue("bug"), "unclassified", "has no risk/ label"},
		{y.newIssue("risk/low", "risk/high"), "ambiguous", "has several risk/ labels"},
		{y.newIssue("risk/lowish"), "lowish", "is risk/lowish, not risk/low"},
		{y.newIssue("risk/medium"), "medium", "is risk/medium, not risk/low"},
		{y.newIssue("risk/high"), "high", "is risk/high, not risk/low"},
	} {
		y.bothRefuse(c.issue, "success", c.risk, c.why)
	}

	y.proxy.SetHook(forgetest.On("GET", "/issues/1", forgetest.Fail(http.StatusForbidden)))
	y.bothRefuse(lowIssue, "success", "unknown", "issue #1 could not be read")
	y.proxy.SetHook(nil)

	y.api(site.Alice, "POST", "pulls/2/reviews", `{"event":"REQUEST_CHANGES","body":"Not yet"}`)
	y.api(site.Alice, "POST", "pulls/2/reviews", `{"event":"COMMENT","body":"Closer"}`)
	y.bothRefuse(lowIssue, "success", "low", "changes are requested by alice")
	y.api(site.Alice, "POST", "pulls/2/reviews", `{"event":"APPROVED"}`)

	// With that approval the forge itself would merge.
	rule := y.api(site.Owner, "POST", "branch_protections", `{"rule_name":"ma*","required_approvals":1}`)
	wantAll(t, rule, `"required_approvals":1`)
	y.bothRefuse(lowIssue, "success", "low", "requires approvals (1)")
	y.api(site.Owner, "DELETE", "branch_protections/ma*", "")

	y.merges(y.ask("tbd_ship", lowIssue))
}

func TestWhatArrivesAfterAGreenReadingIsNotMissed(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, nil)
	head := y.propose()

	for pushes, tool := range gateTools() {
		// The first workflow passes just before the gate looks, and the second shows just after.
		var late, push sync.Once
		y.proxy.SetHook(forgetest.On("GET", "/statuses/"+head, func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			late.Do(func() {
				y.report(head, "first", "success")
				forge = replayed(recorded(r, forge))
				y.report(head, "second", "pending")
			})
			forge.ServeHTTP(w, r)
		}))
		y.refusal(y.ask(tool, lowIssue), "CI is pending (second)")
		y.report(head, "second", "success")

		// The comments are the first thing that is read once the gate has decided.
		y.proxy.SetHook(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			switch path.Base(r.URL.Path) {
			case "comments":
				push.Do(func() { y.meddle("contents/"+tool+".txt", `{"branch":"`+shipBranch+`","content":"eAo="}`) })
			case "merge":
				forge = replayed(y.onceChecked(r, forge))
			}
			forge.ServeHTTP(w, r)
		})
		y.refusal(y.ask(tool, lowIssue), "someone has pushed")
		y.has(tally{Branches: 2, Unmerged: 2 + pushes, Open: 1})
		head = y.head()
	}

	y.proxy.SetHook(nil)
	y.report(head, "first", "success")
	y.merges(y.ask("pr_merge", lowIssue))
}

// onceChecked repeats a merge while the forge is still checking a push for conflicts, a refusal
// that would hide whether the merge is pinned to a commit.
func (y *shipyard) onceChecked(r *http.Request, forge http.Handler) (reply *httptest.ResponseRecorder) {
	body, readErr := io.ReadAll(r.Body)
	if err := forgetest.Poll(y.t.Context(), "the check for conflicts", func(context.Context) (bool, error) {
		r.Body = io.NopCloser(bytes.NewReader(body))
		reply = recorded(r, forge)
		return reply.Code != http.StatusMethodNotAllowed, readErr
	}); err != nil {
		y.t.Error(err)
	}
	return reply
}

// recorded lets the forge act on a request, and holds back its reply.
func recorded(r *http.Request, forge http.Handler) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	forge.ServeHTTP(reply, r)
	return reply
}

// replayed answers as the forge once did.
func replayed(reply *httptest.ResponseRecorder) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w) // the client may have left
	})
}

// A run that was started by hand posts no status, so only the list of runs shows it.
func TestAnUnfinishedRunHoldsBackAGreenCommit(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, settings{"GITEA_MCP_DEFAULT_TOKEN": site.Owner.Token},
		forgetest.Commit{Files: forgetest.Files{".gitea/workflows/slow.yml": forgetest.Workflow("Slow", "workflow_dispatch", "soak")}})
	y.ship(nil).succeeds(t, `"merged":false`)
	y.report(y.head(), "ci/test", "success")
	y.call("workflow_run_trigger", arguments{"workflow": "slow.yml", "ref": shipBranch}).succeeds(t)
	for _, tool := range gateTools() {
		y.ask(tool, lowIssue).succeeds(t, `"merged":false`, "a workflow run is unfinished")
	}
	runner, err := y.NewRunner(t.Context())
	noError(t, err)
	task, err := runner.Take(t.Context())
	noError(t, err)
	noError(t, task.Finish(t.Context(), true, "done"))
	y.ask("pr_merge", lowIssue).succeeds(t, `"merged":true`)
}
