package tools

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type runRow struct {
	Run      int64          `json:"run,omitempty"`
	Number   int64          `json:"number"`
	Workflow string         `json:"workflow"`
	Job      string         `json:"job,omitempty"`
	Status   forge.RunState `json:"status"`
	Event    string         `json:"event"`
	Branch   string         `json:"branch,omitempty"`
	SHA      string         `json:"sha"`
	Started  string         `json:"started,omitempty"`
	Title    string         `json:"title,omitempty"`
}

func runRowOf(r forge.Run) runRow {
	return runRow{r.ID, r.Number, r.Workflow, r.Job, r.State, r.Event, r.Branch, forge.Short(r.Commit), toolkit.Minute(r.Started), r.Title}
}

type runListArgs struct {
	listArgs
	Ref    toolkit.Ref    `json:"ref,omitempty"`
	Status forge.RunState `json:"status,omitempty" enum:"queued,running,success,failure,cancelled,skipped"`
}

type runsView struct {
	Note   string       `json:"note,omitempty"`
	Runs   []runRow     `json:"runs"`
	Checks []checkRow   `json:"checks_not_green,omitempty"`
	More   toolkit.More `json:"-"`
}

var workflowRunList = toolkit.Read("workflow_run_list", "List Actions runs.",
	func(ctx context.Context, env toolkit.Env, in runListArgs) (view runsView, _ error) {
		filter := forge.RunFilter{State: in.Status}
		if in.Ref != "" {
			rev, err := env.Forge.Resolve(ctx, in.Repo, string(in.Ref))
			if err != nil {
				return view, err
			}
			if filter.Branch = rev.Branch; rev.Branch == "" {
				filter.Commit = rev.Commit
			}
		}
		list, err := toolkit.Filtered(in.Paging, env.Forge.Runs(ctx, in.Repo, filter), filter.Keeps, runRowOf)
		if forge.MayNotListRuns(err) {
			view.Note = forge.WhyNoRuns(err) + "; these are the jobs that a runner has taken, and the checks at ref"
			err = parallel.Run(func() (err error) {
				list, err = toolkit.Filtered(in.Paging, env.Forge.Tasks(ctx, in.Repo), filter.Keeps, runRowOf)
				return err
			}, func() (err error) {
				view.Checks, err = checksAt(ctx, env, in.Repo, in.Ref)
				return err
			})
		}
		view.Runs, view.More = list.Rows, list.More
		return view, err
	})

func checksAt(ctx context.Context, env toolkit.Env, repo forge.Repo, ref toolkit.Ref) ([]checkRow, error) {
	rev, err := env.Forge.Resolve(ctx, repo, string(ref))
	if errors.Is(err, forge.ErrEmpty) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	ci, err := env.Forge.CI(ctx, repo, rev.Commit)
	return notGreen(ci), err
}

type runArgs struct {
	forge.Repo `json:"repo"`
	Run        int64 `json:"run"`
}

// read returns the run and its jobs.
func (in runArgs) read(ctx context.Context, env toolkit.Env) (run forge.Run, jobs []forge.Job, _ error) {
	err := parallel.Run(
		func() (err error) { run, err = env.Forge.Run(ctx, in.Repo, in.Run); return err },
		func() (err error) { jobs, err = env.Forge.Jobs(ctx, in.Repo, in.Run); return err },
	)
	return run, jobs, err
}

type jobRow struct {
	Job    string         `json:"job"`
	Status forge.RunState `json:"status"`
	Took   string         `json:"took,omitempty"`
}

type runView struct {
	runRow
	URL  string   `json:"url"`
	Note string   `json:"note,omitempty"`
	Jobs []jobRow `json:"jobs,omitempty"`
}

var workflowRunStatus = toolkit.Read("workflow_run_status", "A run and its jobs.",
	func(ctx context.Context, env toolkit.Env, in runArgs) (runView, error) {
		run, jobs, err := in.read(ctx, env)
		note := ""
		if forge.IsLacking(err) && run.ID != 0 {
			note, err = err.Error(), nil
		}
		return runView{runRowOf(run), run.URL, note, forge.Map(jobs, func(j forge.Job) jobRow {
			row := jobRow{Job: j.Name, Status: j.State}
			if j.Started.Unix() > 0 && !j.Ended.Before(j.Started) {
				row.Took = fmt.Sprint(j.Ended.Sub(j.Started).Round(time.Second))
			}
			return row
		})}, err
	})
