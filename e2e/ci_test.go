package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/tiktoken-go/tokenizer"

	"gitea-mcp/internal/forgetest"
)

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withRuns makes a repository whose main has a workflow of the jobs test and lint, none yet taken.
func withRuns(t *testing.T) (*forgetest.Repo, *forgetest.Runner) {
	repo := newRepo(t, forgetest.Commit{Files: forgetest.Files{"README.md": "# App\n"}})
	runner, err := repo.NewRunner(t.Context())
	noError(t, err)
	noError(t, repo.Push(t.Context(), forgetest.Commit{Files: forgetest.Files{
		".gitea/workflows/ci.yml":     forgetest.Workflow("CI", "push", "test", "lint"),
		".gitea/workflows/deploy.yml": forgetest.Workflow("Deploy", "{workflow_dispatch: {inputs: {stage: {required: true, type: choice, options: [qa, live]}}}}", "deploy"),
	}}))
	return repo, runner
}

// failingLog has 5,000 lines, and the cause at line 1,200, after one of a megabyte.
func failingLog() string {
	var log strings.Builder
	for n := 1; n <= 5000; n++ {
		switch n {
		case 1000:
			log.WriteString(strings.Repeat("minified;", 1<<17))
		case 1200:
			log.WriteString("    cart_test.go:41: Total = 120, want 360")
		case 1201:
			log.WriteString("\x1b[31m--- FAIL: TestTotal (0.00s)\x1b[0m")
		default:
			fmt.Fprintf(&log, "--- PASS: TestReportsError%d (0.00s)", n)
		}
		log.WriteByte('\n')
	}
	return log.String()
}

func TestCIExplainsItself(t *testing.T) {
	t.Parallel()
	// Another repository's run comes first, so that no id equals a number or an index by chance.
	decoy := newRepo(t, forgetest.Commit{Files: forgetest.Files{".gitea/workflows/a.yml": forgetest.Workflow("A", "workflow_dispatch", "a")}})
	api(t, site.Bot, "POST", "repos/"+decoy.String()+"/actions/workflows/a.yml/dispatches", `{"ref":"main"}`)
	repo, runner := withRuns(t)
	proxy := newProxy(t)
	srv := serve(t, settings{"GITEA_BASE_URL": proxy.URL, "GITEA_MCP_DEFAULT_TOKEN": ""})
	as := func(who *forgetest.Account, tool string, args arguments) outcome {
		args["repo"] = repo.String()
		return srv.call(t, who.Token, tool, args)
	}

	eventually(t, "both checks", func() bool {
		return strings.Count(as(site.Bot, "ci_diagnose", arguments{}).Text, "Waiting to run") == 2
	})
	as(site.Owner, "workflow_run_list", arguments{"status": "queued"}).succeeds(t, "\t1\tci.yml\tqueued\tpush\tmain\t")
	as(site.Bot, "workflow_run_list", arguments{}).succeeds(t, "Owners team", "runs: none", "CI / test (push)\tpending")

	waited := make(chan outcome)
	go func() {
		defer close(waited)
		waited <- as(site.Owner, "ci_diagnose", arguments{"wait_seconds": 120})
	}()
	var run string
	for range 2 {
		task, err := runner.Take(t.Context())
		noError(t, err)
		if run = task.Context.Run.String(); task.Context.Job == "test" {
			noError(t, task.Finish(t.Context(), false, failingLog()))
		} else {
			noError(t, task.Finish(t.Context(), true, "0 errors"))
		}
	}
	answer := (<-waited).succeeds(t, "ci_status=failure", "run="+run+"\tworkflow=ci.yml\tjob=test", "cart_test.go:41: Total = 120, want 360", "--- FAIL: TestTotal")
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	noError(t, err)
	if tokens, _ := codec.Count(answer); tokens >= 600 || strings.Contains(answer, "\x1b") {
		t.Errorf("%d tokens, or colour codes:\n%s", tokens, answer)
	}

	t.Run("a writer sees tasks and statuses, and is told what it lacks", func(t *testing.T) {
		as(site.Bot, "workflow_run_list", arguments{"status": "failure", "ref": "main"}).succeeds(t, "Owners team", "number\tworkflow\tjob", "1\tci.yml\ttest\tfailure")
		as(site.Bot, "ci_diagnose", arguments{}).succeeds(t, "ci_status=failure", "Owners team", "CI / test (push)\tfailure")
		as(site.Bot, "ci_diagnose", arguments{"run": run}).succeeds(t, "want 360")
		as(site.Bot, "workflow_run_status", arguments{"run": run}).succeeds(t, "number=1", "test\tfailure", "lint\tsuccess")
		as(site.Bot, "workflow_run_status", arguments{"run": 1}).fails(t, "not the number")
		as(site.Mallory, "workflow_run_log", arguments{"run": run}).fails(t, "not found")
	})
	t.Run("every line of a log can be reached", func(t *testing.T) {
		as(site.Bot, "workflow_run_log", arguments{"run": run}).succeeds(t, "job=test", "lines=4901-5000/5000", "more: end_line=4900")
		as(site.Bot, "workflow_run_log", arguments{"run": run, "tail": 9000}).succeeds(t, "TestReportsError5000", "more: end_line=")
		as(site.Bot, "workflow_run_log", arguments{"run": run, "tail": 2, "end_line": 1001}).succeeds(t, "lines=1000-1001/", "minified;", "…")
		as(site.Bot, "workflow_run_log", arguments{"run": run, "grep": "fail:|want"}).succeeds(t, "matches=2", "searched_only_at_the_start=1", "1200:     cart_test.go")
		as(site.Bot, "workflow_run_log", arguments{"run": run, "job": "LINT"}).succeeds(t, "0 errors")
		as(site.Bot, "workflow_run_log", arguments{"run": run, "job": "build"}).fails(t, `known: ["test" "lint"]`)
		as(site.Bot, "workflow_run_log", arguments{"run": run, "grep": "("}).fails(t, "grep:")
	})
	t.Run("an outside check comes with its link", func(t *testing.T) {
		commit, err := repo.Git(t.Context(), "rev-parse", "main~")
		noError(t, err)
		api(t, site.Bot, "POST", "repos/"+repo.String()+"/statuses/"+commit, `{"context":"jenkins","state":"error","target_url":"https://ci.example.com/7"}`)
		as(site.Bot, "ci_diagnose", arguments{"ref": commit}).succeeds(t, "ci_status=failure", "https://ci.example.com/7")
	})
	t.Run("a trigger returns the run that it started", func(t *testing.T) {
		as(site.Owner, "workflow_run_trigger", arguments{"workflow": "ci.yml"}).fails(t, "no workflow_dispatch")
		as(site.Owner, "workflow_run_trigger", arguments{"workflow": "deploy.yml"}).fails(t, `"stage" is required`)
		as(site.Owner, "workflow_run_trigger", arguments{"workflow": "deploy.yml", "inputs": arguments{"stage": "prod"}}).fails(t, `["qa" "live"]`)
		as(site.Owner, "workflow_run_trigger", arguments{"workflow": "deploy.yml", "inputs": arguments{"stge": "qa"}}).fails(t, "unknown input")
		for _, stage := range []string{"qa", "live"} {
			var receipt struct{ Run json.Number }
			args := arguments{"workflow": "deploy.yml", "inputs": arguments{"stage": stage}}
			noError(t, json.Unmarshal([]byte(as(site.Owner, "workflow_run_trigger", args).succeeds(t)), &receipt))
			as(site.Owner, "workflow_run_log", arguments{"run": receipt.Run}).fails(t, "queued")
			task, err := runner.Take(t.Context())
			if err != nil || task.Context.Run != receipt.Run || task.Context.Event.Inputs["stage"] != stage {
				t.Errorf("run %s, but the runner got %+v, %v", receipt.Run, task, err)
			}
		}
		as(site.Bot, "workflow_run_trigger", arguments{"workflow": "deploy.yml", "inputs": arguments{"stage": "qa"}}).succeeds(t, "started, but", "Owners team")
	})
	t.Run("a log of 100 MB is not held in memory", func(t *testing.T) {
		peak := func(lines int) int64 {
			proxy.SetHook(forgetest.On("GET", "/logs", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
				line := append(bytes.Repeat([]byte("x"), 50_000), '\n')
				for range lines {
					_, _ = w.Write(line)
				}
				fmt.Fprintln(w, "error: the disk is full")
			}))
			cmd := binaryCommand(t.Context(), settings{"GITEA_BASE_URL": proxy.URL}, "call", "ci_diagnose", "repo="+repo.String(), "run="+run)
			wantAll(t, mustRun(t, cmd), "the disk is full")
			return cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
		}
		if small, large := peak(1), peak(2000); large-small > 50<<20 {
			t.Errorf("the peak rose from %d to %d MiB", small>>20, large>>20)
		}
	})
}
