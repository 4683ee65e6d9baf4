package forge

import (
	"cmp"
	"context"
	"fmt"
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

// A runReply has Gitea's fields, those of a task, and Forgejo's.
type runReply struct {
	gitea.ActionsWorkflowRun
	Workflow string `json:"workflow_id"`
	Name     string `json:"name"`

	Index   int64     `json:"index_in_repo"`
	Title   string    `json:"title"`
	Commit  string    `json:"commit_sha"`
	Ref     string    `json:"prettyref"`
	Started time.Time `json:"started"`
}

func (r runReply) run() Run {
	file, _, _ := strings.Cut(r.Path, "@")
	return Run{
		ID: r.ID, Number: cmp.Or(r.RunNumber, r.Index), Workflow: cmp.Or(file, r.Workflow), Event: r.Event, Title: cmp.Or(r.DisplayTitle, r.Title, r.Name),
		Branch: cmp.Or(r.HeadBranch, r.Ref), Commit: cmp.Or(r.HeadSha, r.Commit), URL: cmp.Or(r.HTMLURL, r.URL),
		State: runState(r.Status, r.Conclusion), Started: cmp.Or(r.StartedAt, r.Started, r.CreatedAt),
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

// query has each forge's name for a filter: both ignore the other's.
func (f RunFilter) query() url.Values {
	query := url.Values{}
	if f.Commit != "" {
		query.Set("head_sha", f.Commit)
	}
	if f.Branch != "" {
		query.Set("branch", f.Branch)
		query.Set("ref", "refs/heads/"+f.Branch)
	}
	if f.State != "" && f.State.CI() != CIPending { // the words for the others differ
		query.Set("status", string(f.State))
	}
	return query
}

// Runs lists runs, newest first. Gitea lets only a repository's owner: see [MayNotListRuns].
func (c *Client) Runs(ctx context.Context, repo Repo, f RunFilter) Lister[Run] {
	list := listOf[runReply](ctx, c, repo.route("actions", "runs")+"?"+strings.TrimPrefix(f.query().Encode()+"&", "&"))
	return func(o gitea.ListOptions) ([]Run, *gitea.Response, error) {
		runs, resp, err := list(o)
		return Map(runs, runReply.run), resp, c.orLacking(ctx, err, runsAPI)
	}
}

// MayNotListRuns reports whether err says that the account, or anyone on this forge, cannot list runs.
func MayNotListRuns(err error) bool { return HasStatus(err, http.StatusForbidden) || IsLacking(err) }

// WhyNoRuns says what such an error means.
func WhyNoRuns(err error) string {
	if IsLacking(err) {
		return Words(err)
	}
	return "only the repository's owner (in an organisation, its Owners team) may list Actions runs, and this account is not one, so it gets no run ids or logs"
}

// Tasks lists what any reader may see of runs: a row for each job that a runner has taken. They
// have no ID, since a task's own is neither a run's nor a job's.
func (c *Client) Tasks(ctx context.Context, repo Repo) Lister[Run] {
	list := listOf[runReply](ctx, c, repo.route("actions", "tasks")+"?")
	return func(o gitea.ListOptions) ([]Run, *gitea.Response, error) {
		tasks, resp, err := list(o)
		return Map(tasks, func(r runReply) Run {
			task := r.run()
			task.ID, task.Job = 0, r.Name
			return task
		}), resp, err
	}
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
	if err = c.orLacking(ctx, err, runsAPI); NotFound(err) {
		err = fmt.Errorf("run is the id that workflow_run_list shows, not the number in a page's address: %w", err)
	}
	return reply.run(), err
}

func (r Repo) runRoute(id int64, below ...string) string {
	return r.route(append([]string{"actions", "runs", strconv.FormatInt(id, 10)}, below...)...)
}

// CancelRun asks the forge to cancel a run.
func (c *Client) CancelRun(ctx context.Context, repo Repo, id int64) error {
	return c.orLacking(ctx, c.do(ctx, http.MethodPost, repo.runRoute(id, "cancel"), nil), cancelAPI)
}

// Rerun asks the forge to run a finished run again.
func (c *Client) Rerun(ctx context.Context, repo Repo, id int64) error {
	return c.orLacking(ctx, c.do(ctx, http.MethodPost, repo.runRoute(id, "rerun"), nil), rerunAPI)
}
