package forgetest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Workflow is a workflow file whose jobs a [Runner] takes. on is its trigger, such as "push".
func Workflow(name, on string, jobs ...string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "name: %s\non: %s\njobs:\n", name, on)
	for _, job := range jobs {
		fmt.Fprintf(&text, "  %s:\n    runs-on: %s\n    steps:\n      - run: make %[1]s\n", job, runnerLabel)
	}
	return text.String()
}

const runnerLabel = "ubuntu-latest"

// A Runner plays an Actions runner for one repository. It runs nothing: its user says how each
// job went, and Gitea makes real runs, statuses and logs of that.
type Runner struct {
	UUID  string `json:"uuid"`
	Token string `json:"token"`

	forge *Forge
}

type registration struct {
	Name    string   `json:"name,omitempty"`
	Token   string   `json:"token,omitempty"`
	Version string   `json:"version"`
	Labels  []string `json:"labels"`
}

// NewRunner registers a runner for the repository.
func (r *Repo) NewRunner(ctx context.Context) (*Runner, error) {
	var token struct{ Token string }
	_, reply, err := r.forge.Admin.API(ctx, http.MethodGet, "repos/"+r.String()+"/actions/runners/registration-token", "") // both forges have this
	if err := cmp.Or(err, json.Unmarshal([]byte(reply), &token)); err != nil {
		return nil, fmt.Errorf("register a runner for %s: %w", r, err)
	}
	runner := &Runner{forge: r.forge}
	return runner, runner.call(ctx, "Register", registration{"simulated", token.Token, "1", []string{runnerLabel}}, &struct{ Runner *Runner }{runner})
}

// A Task is a job that a runner has taken.
type Task struct {
	ID      json.Number `json:"id"`
	Context struct {
		Workflow, Job, Ref, SHA string
		Run                     json.Number `json:"run_id"`
		RuntimeToken            string      `json:"gitea_runtime_token"`
		Event                   struct{ Inputs map[string]string }
	} `json:"context"`
	Secrets map[string]string `json:"secrets"`

	runner *Runner
	rows   int
}

// Take waits for a job, which is running from then on.
func (r *Runner) Take(ctx context.Context) (*Task, error) {
	var reply struct{ Task *Task }
	if err := Poll(ctx, "a job", func(ctx context.Context) (bool, error) {
		err := r.call(ctx, "FetchTask", struct{}{}, &reply)
		return reply.Task != nil, err
	}); err != nil {
		return nil, err
	}
	reply.Task.runner = r
	return reply.Task, nil
}

// Serve takes and finishes jobs until ctx ends. A job that Gitea cancels meanwhile is let go.
func (r *Runner) Serve(ctx context.Context, run func(*Task) (passed bool, log string)) {
	for ctx.Err() == nil {
		if task, err := r.Take(ctx); err == nil {
			passed, log := run(task)
			_ = task.Finish(ctx, passed, log)
		} else {
			time.Sleep(50 * time.Millisecond)
		}
	}
}

type logRow struct {
	Time    time.Time `json:"time"`
	Content string    `json:"content"`
}

type logBatch struct {
	Task   json.Number `json:"taskId"`
	Index  int         `json:"index"`
	Rows   []logRow    `json:"rows"`
	NoMore bool        `json:"noMore"`
}

// Log adds lines to the log of a running job.
func (t *Task) Log(ctx context.Context, text string) error { return t.log(ctx, text, false) }

func (t *Task) log(ctx context.Context, text string, last bool) error {
	var rows []logRow
	for line := range strings.Lines(text) {
		rows = append(rows, logRow{time.Now(), strings.TrimSuffix(line, "\n")})
	}
	left := len(rows)
	for batch := range slices.Chunk(rows, 2000) {
		left -= len(batch)
		if err := t.runner.call(ctx, "UpdateLog", logBatch{t.ID, t.rows, batch, last && left == 0}, new(struct{})); err != nil {
			return err
		}
		t.rows += len(batch)
	}
	return nil
}

type taskState struct {
	ID      json.Number `json:"id"`
	Result  string      `json:"result"`
	Stopped time.Time   `json:"stoppedAt"`
}

// Finish ends the job with the rest of its log. That sets its commit status, and releases the jobs that need it.
func (t *Task) Finish(ctx context.Context, passed bool, log string) error {
	if err := t.log(ctx, log, true); err != nil {
		return err
	}
	state := taskState{t.ID, "RESULT_FAILURE", time.Now()}
	if passed {
		state.Result = "RESULT_SUCCESS"
	}
	return t.runner.call(ctx, "UpdateTask", map[string]taskState{"state": state}, new(struct{}))
}

func (r *Runner) call(ctx context.Context, method string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	header := http.Header{"Content-Type": {"application/json"}, "X-Runner-Uuid": {r.UUID}, "X-Runner-Token": {r.Token}}
	if body, err = send(ctx, http.MethodPost, r.forge.URL+"/api/actions/runner.v1.RunnerService/"+method, header, body); err != nil {
		return err
	}
	return json.Unmarshal(body, reply)
}
