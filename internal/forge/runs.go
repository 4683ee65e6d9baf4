package forge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	gitea "gitea.dev/sdk"
)

// A RunState is how far an Actions run or job has come.
type RunState string

// The states of a run or a job.
const (
	Queued    RunState = "queued"
	Running   RunState = "running"
	Succeeded RunState = "success"
	Failed    RunState = "failure"
	Cancelled RunState = "cancelled"
	Skipped   RunState = "skipped"
)

// runState reads the several vocabularies of runs, jobs and tasks. A word that it does not know is no end.
func runState(status, conclusion string) RunState {
	switch state := RunState(cmp.Or(conclusion, status)); state {
	case Running, Succeeded, Failed, Cancelled, Skipped:
		return state
	case "in_progress":
		return Running
	}
	return Queued
}

// CI is what the state adds to a commit's.
func (s RunState) CI() CIState {
	switch s {
	case Succeeded:
		return CISuccess
	case Failed, Cancelled:
		return CIFailure
	case Skipped:
		return CINone
	}
	return CIPending
}

// A Run is one run of a workflow. The API knows it by ID, and the forge's pages by Number.
type Run struct {
	ID, Number                                  int64
	Workflow, Event, Title, Branch, Commit, URL string
	State                                       RunState
	Started                                     time.Time
	Job                                         string // only from [Client.Tasks]
}

type runReply struct {
	gitea.ActionsWorkflowRun
	Workflow string `json:"workflow_id"`
	Name     string `json:"name"`
}

func (r runReply) run() Run {
	file, _, _ := strings.Cut(r.Path, "@")
	return Run{
		ID: r.ID, Number: r.RunNumber, Workflow: cmp.Or(file, r.Workflow), Event: r.Event, Title: r.DisplayTitle,
		Branch: r.HeadBranch, Commit: r.HeadSha, URL: cmp.Or(r.HTMLURL, r.URL),
		State: runState(r.Status, r.Conclusion), Started: cmp.Or(r.StartedAt, r.CreatedAt),
	}
}

// A RunFilter picks runs by whichever fields are set.
type RunFilter struct {
	Branch, Commit string
	State          RunState
}

// Keeps reports whether the filter picks r. The forge applies only a part of it.
func (f RunFilter) Keeps(r Run) bool {
	return cmp.Or(f.Branch, r.Branch) == r.Branch && cmp.Or(f.Commit, r.Commit) == r.Commit && cmp.Or(f.State, r.State) == r.State
}

func (f RunFilter) query() url.Values {
	query := url.Values{"branch": {f.Branch}, "head_sha": {f.Commit}}
	if f.State != "" && f.State.CI() != CIPending { // the words for the others differ between versions
		query.Set("status", string(f.State))
	}
	return query
}

// Runs lists runs, newest first. Gitea lets only a repository's owner: see [MayNotListRuns].
func (c *Client) Runs(ctx context.Context, repo Repo, f RunFilter) Lister[Run] {
	return c.listRuns(ctx, repo.route("actions", "runs")+"?"+f.query().Encode()+"&", runReply.run)
}

// MayNotListRuns reports whether err is the forge's refusal to list runs.
func MayNotListRuns(err error) bool { return HasStatus(err, http.StatusForbidden) }

// Tasks lists what any reader may see of runs: a row for each job that a runner has taken. They
// have no ID, since a task's own is neither a run's nor a job's.
func (c *Client) Tasks(ctx context.Context, repo Repo) Lister[Run] {
	return c.listRuns(ctx, repo.route("actions", "tasks")+"?", func(r runReply) Run {
		task := r.run()
		task.ID, task.Job = 0, r.Name
		return task
	})
}

func (c *Client) listRuns(ctx context.Context, route string, read func(runReply) Run) Lister[Run] {
	return func(o gitea.ListOptions) ([]Run, *gitea.Response, error) {
		reply, resp, err := get[struct {
			Runs  []runReply `json:"workflow_runs"`
			Total int64      `json:"total_count"`
		}](ctx, c, route+pageQuery(o))
		return Map(reply.Runs, read), counted(resp, reply.Total), err
	}
}

// counted puts a total that came in a reply's body where a [Lister] looks for it.
func counted(resp *gitea.Response, total int64) *gitea.Response {
	if resp != nil {
		resp.Header.Set("X-Total-Count", strconv.FormatInt(total, 10))
	}
	return resp
}

// RunsOf lists all runs for a commit.
func (c *Client) RunsOf(ctx context.Context, repo Repo, commit string) ([]Run, error) {
	f := RunFilter{Commit: commit}
	runs, err := c.Runs(ctx, repo, f).All()
	if NotFound(err) { // Actions are off
		return nil, nil
	}
	return slices.DeleteFunc(runs, func(r Run) bool { return !f.Keeps(r) }), err
}

// Unfinished reports whether the run has yet to end.
func (r Run) Unfinished() bool { return r.State.CI() == CIPending }

// Running reports whether a run for a commit is unfinished. To an account that may not list runs, none is.
func (c *Client) Running(ctx context.Context, repo Repo, commit string) (bool, error) {
	runs, err := c.RunsOf(ctx, repo, commit)
	if MayNotListRuns(err) {
		return false, nil
	}
	return slices.ContainsFunc(runs, Run.Unfinished), err
}

// Run reads one run, which any reader may.
func (c *Client) Run(ctx context.Context, repo Repo, id int64) (Run, error) {
	reply, _, err := get[runReply](ctx, c, repo.runRoute(id))
	if NotFound(err) {
		err = fmt.Errorf("run is the id that workflow_run_list shows, not the number in a page's address: %w", err)
	}
	return reply.run(), err
}

func (r Repo) runRoute(id int64, below ...string) string {
	return r.route(append([]string{"actions", "runs", strconv.FormatInt(id, 10)}, below...)...)
}

// A Job is a part of a run that has a log of its own.
type Job struct {
	ID             int64
	Name, URL      string
	State          RunState
	Started, Ended time.Time
}

// Jobs lists the jobs of a run. A run that does not exist has none.
func (c *Client) Jobs(ctx context.Context, repo Repo, run int64) ([]Job, error) {
	jobs, err := List(func(o gitea.ListOptions) ([]*gitea.ActionsWorkflowJob, *gitea.Response, error) {
		reply, resp, err := get[gitea.ActionsWorkflowJobsResponse](ctx, c, repo.runRoute(run, "jobs")+"?"+pageQuery(o))
		return reply.Jobs, counted(resp, reply.TotalCount), err
	}).All()
	return Map(jobs, func(j *gitea.ActionsWorkflowJob) Job {
		return Job{j.ID, j.Name, j.HTMLURL, runState(j.Status, j.Conclusion), j.StartedAt, j.CompletedAt}
	}), err
}

// JobLog streams a job's log.
func (c *Client) JobLog(ctx context.Context, repo Repo, job Job) (io.ReadCloser, error) {
	if job.State == Queued || job.State == Skipped {
		return nil, fmt.Errorf("job %q has no log, since it is %s", job.Name, job.State)
	}
	log, err := c.open(ctx, repo.route("actions", "jobs", strconv.FormatInt(job.ID, 10), "logs"))
	if HasStatus(err, http.StatusNotFound, http.StatusInternalServerError) {
		err = fmt.Errorf("job %q may have logged nothing, or its log has expired: %w", job.Name, err)
	}
	return log, err
}
