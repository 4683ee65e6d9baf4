package e2e

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/forgetest"
)

func TestOneCallTakesAGreenLowRiskChangeToMerged(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, nil, forgetest.Commit{Files: forgetest.Files{".gitea/workflows/ci.yml": forgetest.Workflow("ci", "pull_request", "test")}})
	runner, err := y.NewRunner(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	tested := make(chan string, 1)
	running.Go(func() {
		task, err := runner.Take(t.Context())
		if err == nil {
			tested <- task.Context.SHA
			err = task.Finish(t.Context(), true, "ok\n")
		}
		if err != nil && t.Context().Err() == nil {
			t.Error(err)
		}
	})

	base := y.git("rev-parse", "main")
	change := arguments{"files": []arguments{addLine(), {"path": "new.txt", "content": "new\n"}}, "body": "It was missing.", "wait_seconds": 120}
	reply := decoded[gateReply](t, y.ship(change).succeeds(t, `"merged":true`))
	want := gateReply{Merged: true, CIStatus: "success", Risk: "low", Number: shipPull, Branch: shipBranch, Head: <-tested, URL: site.URL + "/" + y.String() + "/pulls/2"}
	if reply != want {
		t.Errorf("got %+v, want %+v", reply, want)
	}
	y.holds("main", forgetest.Files{"list.txt": "line\nend\n", "new.txt": "new\n"})
	if got := y.git("log", "-1", "--format=%P %s", "main"); got != base+" Add a line (#2)" {
		t.Errorf("the parents and title of the squash are %q", got)
	}
	wantAll(t, y.api(site.Alice, "GET", "issues/1", ""), `"state":"closed"`)
	wantAll(t, y.api(site.Alice, "GET", "pulls/2", ""), `Closes #1\n\nIt was missing.`)
	done := tally{Branches: 1, OnMain: 2, Merged: 1}
	y.has(done)

	y.ship(change).succeeds(t, `"merged":true`, "already merged", `"number":2`, want.Head)
	y.has(done)
}

func TestShippingAgainAddsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, nil)
	head := y.propose()
	y.report(head, "test", "pending")
	y.refusal(y.ship(arguments{"wait_seconds": 1}), "call pr_merge with wait_seconds")
	y.report(head, "test", "failure")
	y.refusal(y.ship(arguments{"wait_seconds": 600}), "CI failed")
	y.has(proposed)

	fix := arguments{"files": []arguments{{"path": "fix.txt", "content": "fix\n"}}}
	y.refusal(y.ship(fix), "CI")
	for _, again := range []arguments{fix, nil} {
		if reply := y.refusal(y.ship(again), "CI"); reply.Number != shipPull || reply.Head != y.head() {
			t.Errorf("got %+v, want #%d at %s", reply, shipPull, y.head())
		}
	}
	y.has(tally{Branches: 2, Unmerged: 2, Open: 1})

	y.api(site.Alice, "PATCH", "pulls/2", `{"state":"closed"}`)
	y.ship(fix).fails(t, "#2", "closed without a merge")
	y.has(tally{Branches: 2, Unmerged: 2, Closed: 1})
	y.api(site.Alice, "PATCH", "pulls/2", `{"state":"open"}`)

	y.report(y.head(), "test", "success")
	y.merges(y.ship(fix))
	y.merges(y.ship(nil))
	y.holds("main", forgetest.Files{"fix.txt": "fix\n"})
}

func TestShippingGoesOnAfterACrashAtEachWrite(t *testing.T) {
	t.Parallel()
	env := settings{"GITEA_MCP_MERGE_GATE": "off"}
	y := newShipyard(t, env)
	for _, write := range []struct {
		method, part string
		leaves       tally
	}{
		{"POST", "/contents", tally{Branches: 2, Unmerged: 1}},
		{"POST", "/pulls", proposed},
		{"POST", "/merge", tally{Branches: 2, OnMain: 1, Unmerged: 1, Merged: 1}},
		{"DELETE", "/branches/", shipped},
	} {
		ctx, giveUp := context.WithCancel(t.Context())
		server := y.server
		y.proxy.SetHook(forgetest.On(write.method, write.part, func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			reply := recorded(r, forge)
			if reply.Code < 300 {
				if err := server.Cmd.Process.Kill(); err != nil {
					t.Error(err)
				}
				<-server.Exited
				giveUp()
			}
			replayed(reply).ServeHTTP(w, r)
		}))
		result, err := y.session.CallTool(ctx, &mcp.CallToolParams{Name: "tbd_ship", Arguments: y.shipArguments(nil)})
		giveUp()
		if err == nil {
			t.Fatalf("the call ended with no %s %s: %+v", write.method, write.part, result.Content[0])
		}
		y.has(write.leaves)
		y.start(env)
	}
	y.proxy.SetHook(nil)
	y.merges(y.ship(nil))
}

func TestShippingWritesToNoBranchButItsOwn(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, nil,
		forgetest.Commit{Branch: "release", Files: forgetest.Files{"release.txt": "1\n"}},
		forgetest.Commit{Branch: "topic", Files: forgetest.Files{"topic.txt": "1\n"}})
	y.api(site.Alice, "POST", "branches", `{"new_branch_name":"fresh","old_ref_name":"main"}`)
	before := y.tally()
	for _, c := range []struct{ branch, base, why string }{
		{"main", "main", "neither the base nor the default branch"},
		{"main", "release", "neither the base nor the default branch"},
		{"release", "release", "neither the base nor the default branch"},
		{"release", "refs/heads/release", "neither the base nor the default branch"},
		{"topic", "main", "tbd_ship did not make it"},
		{"fresh", "main", "tbd_ship did not make it"},
	} {
		y.ship(arguments{"branch": c.branch, "base": c.base}).fails(t, c.why)
	}
	y.has(before)

	y.refusal(y.ship(arguments{"branch": "mine", "base": "release"}), "no CI")
	y.has(tally{Branches: before.Branches + 1, Unmerged: before.Unmerged + 1, Open: 1})
	y.holds("mine", forgetest.Files{"list.txt": "line\nend\n", "release.txt": "1\n"})
}

func TestAConflictIsAnErrorThatNamesTheFiles(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, settings{"GITEA_MCP_MERGE_GATE": "off"})
	y.proxy.SetHook(forgetest.On("POST", "/contents", func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		reply := recorded(r, forge)
		y.meddle("contents", `{"branch":"main","files":[{"operation":"upload","path":"list.txt","content":"eAo="}]}`)
		replayed(reply).ServeHTTP(w, r)
	}))
	y.ship(arguments{"files": []arguments{addLine(), {"path": "new.txt", "content": "new\n"}}}).
		fails(t, `#2 conflicts with main; changed on both sides: ["list.txt"]`, "update_branch")
	y.has(tally{Branches: 2, OnMain: 1, Unmerged: 1, Open: 1})
}

func TestAWaitReportsProgressAndEndsWhenCancelled(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, nil)
	head := y.propose()
	y.report(head, "test", "pending")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "0"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			if r.Params.ProgressToken != "ship" || r.Params.Message != "waiting for CI" {
				t.Errorf("progress is %+v", r.Params)
			}
			if r.Params.Progress >= 2 {
				cancel()
			}
		},
	})
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: y.server.URL + "/mcp", HTTPClient: staticClient()}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	ended := func() int { return strings.Count(y.server.Log.String(), "tbd_ship") }
	eventually(t, "the first call to be logged", func() bool { return ended() == 1 })
	params := &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": "ship"}, Name: "tbd_ship", Arguments: y.shipArguments(arguments{"wait_seconds": 180})}
	if _, err := session.CallTool(ctx, params); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a call that is cancelled on its second progress", err)
	}
	eventually(t, "the cancelled call to end", func() bool { return ended() == 2 })

	y.report(head, "test", "success")
	y.has(proposed)
	o := y.ask("pr_merge", lowIssue)
	y.merges(o)
	if strings.Contains(o.Text, "already merged") {
		t.Error("the cancelled call went on to merge")
	}
}

func TestLevelCIMergesWhereThereIsNoSignOfCI(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, settings{"GITEA_MCP_MERGE_GATE": "ci"})
	o := y.ask("tbd_ship", 0)
	y.merges(o)
	o.succeeds(t, `"ci_status":"none"`)

	// Other files under the same name are a new change, and this one brings a sign of CI.
	workflow := arguments{"path": ".gitea/workflows/ci.yml", "content": forgetest.Workflow("ci", "workflow_dispatch", "test")}
	y.refusal(y.ship(arguments{"files": []arguments{workflow}}), "merge gate ci: the repository has CI")
	y.has(tally{Branches: 2, OnMain: 1, Unmerged: 1, Open: 1, Merged: 1})
}

func TestLevelOffMergesRedCI(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, nil)
	y.report(y.propose(), "test", "failure")
	y.start(settings{"GITEA_MCP_MERGE_GATE": "off"})
	o := y.ask("tbd_ship", 0)
	y.merges(o)
	o.succeeds(t, `"ci_status":"failure"`)
}

func TestFilesThatALaterCallChangedAreNotTakenForShipped(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, settings{"GITEA_MCP_MERGE_GATE": "off"})
	change := func(from, to string) arguments { return arguments{"files": []arguments{editing("list.txt", from, to)}} }
	y.ship(change("end", "on")).succeeds(t, `"merged":true`)
	y.ship(change("on", "end")).succeeds(t, `"merged":true`)
	y.ship(change("on", "end")).succeeds(t, "already merged")
	y.ship(change("end", "on")).fails(t, "shipped before", "another branch")
	y.call("pr_merge", arguments{"number": shipPull, "expect_head": "deadbeef"}).fails(t, "not at the expected head")
	if text := y.git("show", "main:list.txt"); text != "end" {
		t.Errorf("main has %q", text)
	}
}
