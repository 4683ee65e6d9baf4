package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"gitea-mcp/internal/forgetest"
)

// failEachRequest repeats a call. Each time, the first request that has not had its turn fails,
// however often it is sent. It returns those requests, once a call has sent no new one.
func (y *shipyard) failEachRequest(fault forgetest.Hook, call func() outcome, check func(failed string, o outcome)) (done []string) {
	defer y.proxy.SetHook(nil)
	for {
		var first sync.Once
		var failed string
		earlier := slices.Clone(done)
		y.proxy.SetHook(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			if request := r.Method + " " + r.URL.RequestURI(); !slices.Contains(earlier, request) {
				if first.Do(func() { failed = request }); request == failed {
					fault(w, r, forge)
					return
				}
			}
			forge.ServeHTTP(w, r)
		})
		o := call()
		if first.Do(func() {}); failed == "" {
			return done
		}
		check(failed, o)
		done = append(done, failed)
	}
}

func TestAFailingRequestNeitherCausesNorHidesAMerge(t *testing.T) {
	t.Parallel()
	// Both spend their time in pauses before retries, so they share one of go test's few parallel slots.
	var both sync.WaitGroup
	for name, fault := range map[string]forgetest.Hook{"refused": forgetest.Fail(http.StatusInternalServerError), "cut": forgetest.Cut} {
		both.Go(func() { t.Run(name, func(t *testing.T) { mergeDespite(t, fault) }) })
	}
	both.Wait()
}

func mergeDespite(t *testing.T, fault forgetest.Hook) {
	y := newShipyard(t, nil)
	head := y.propose()
	merge := func() outcome { return y.ask("pr_merge", lowIssue) }
	reads := []string{"/pulls/2\n", "/pulls/2/reviews", "/issues/1", "/branches/main", "/statuses/" + head, "/actions/runs"}

	y.report(head, "test", "failure")
	failed := y.failEachRequest(fault, merge, func(failed string, o outcome) {
		if now := y.tally(); now != proposed || strings.Contains(o.Text, `"merged":true`) {
			t.Fatalf("red CI, and %s failed: %s, and the forge has %+v", failed, o.Text, now)
		}
	})
	wantAll(t, strings.Join(failed, "\n")+"\n", reads...)

	// Now the gate would allow it, but only on a whole reading.
	y.report(head, "test", "success")
	y.proxy.SetHook(forgetest.On("GET", "/commits", fault)) // first, since one good reply is kept
	merge().fails(t, "the forge")
	y.has(proposed)
	reads = append(reads, "/comments")
	var asked bool
	failed = y.failEachRequest(fault, merge, func(failed string, o outcome) {
		asked = asked || y.sent("/merge")[0] > 0
		now := y.tally()
		merged := now.Merged == 1
		if merged != strings.Contains(o.Text, `"merged":true`) {
			t.Fatalf("%s failed: merged is %t, but the reply is %s", failed, merged, o.Text)
		}
		if asked && slices.ContainsFunc(reads, func(read string) bool { return strings.Contains(failed+"\n", read) }) {
			t.Fatalf("%s failed, yet the forge was asked to merge: %s", failed, o.Text)
		}
		if merged && now.Branches > 1 {
			o.succeeds(t, "the branch may still be there")
		} else if merged && strings.HasSuffix(failed, "/merge") { // so that deleting it gets a turn
			y.api(site.Alice, "POST", "branches", `{"new_branch_name":"`+shipBranch+`","old_ref_name":"`+head+`"}`)
		}
	})
	wantAll(t, strings.Join(failed, "\n")+"\n", append(reads, "/merge", "/git/refs/pull", "DELETE ")...)
	y.merges(merge())
}

func TestAMergeWhoseOutcomeCannotBeReadIsNotCalledUnmade(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, settings{"GITEA_MCP_MERGE_GATE": "off"})
	y.proxy.SetHook(forgetest.On("POST", "/merge", func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		if reply := recorded(r, forge); reply.Code != http.StatusOK { // still checking for conflicts
			replayed(reply).ServeHTTP(w, r)
			return
		}
		y.proxy.SetHook(forgetest.Fail(http.StatusBadGateway))
		panic(http.ErrAbortHandler)
	}))
	y.ship(nil).fails(t, "#2", "may have been made")
	y.has(tally{Branches: 2, OnMain: 1, Unmerged: 1, Merged: 1})

	y.proxy.SetHook(nil)
	y.merges(y.ask("pr_merge", lowIssue))
}
