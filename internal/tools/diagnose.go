package tools

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"gitea-mcp/internal/excerpt"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
	"gitea-mcp/internal/wait"
)

const (
	excerptBytes = 1400            // of all logs together: about 450 tokens
	mostExcerpts = 3               // further failed jobs are only named
	firstStatus  = 5 * time.Second // by when a commit that has CI shows it
)

type diagnoseArgs struct {
	forge.Repo  `json:"repo"`
	Number      int64       `json:"number,omitempty"`
	Ref         toolkit.Ref `json:"ref,omitempty"`
	Run         int64       `json:"run,omitempty"`
	WaitSeconds int         `json:"wait_seconds,omitempty" max:"600"`
}

type diagnosis struct {
	CIStatus forge.CIState `json:"ci_status"`
	SHA      string        `json:"sha"`
	Note     string        `json:"note,omitempty"`
	Checks   []checkRow    `json:"checks_not_green,omitempty"`
	Failures []failure     `json:"failures,omitempty"`

	runs []forge.Run // newest first
}

type failure struct {
	Run      int64          `json:"run"`
	Workflow string         `json:"workflow"`
	Job      string         `json:"job"`
	Status   forge.RunState `json:"status"`
	Unread   string         `json:"not_read,omitempty"`
	Log      toolkit.Text   `json:"log,omitempty"`

	job forge.Job
}

var ciDiagnose = toolkit.Read("ci_diagnose", "CI of a PR number, ref or run, with the log lines that say why it failed.",
	func(ctx context.Context, env toolkit.Env, in diagnoseArgs) (diagnosis, error) {
		if len(those(flag{"", in.Number != 0}, flag{"", in.Ref != ""}, flag{"", in.Run != 0})) > 1 {
			return diagnosis{}, errors.New("give only one of number, ref and run")
		}
		began, pace := time.Now(), wait.For(time.Duration(in.WaitSeconds)*time.Second, env.Progress)
		for {
			d, err := in.look(ctx, env)
			if err != nil {
				return d, err
			}
			open := d.CIStatus == forge.CIPending || d.CIStatus == forge.CINone && time.Since(began) < firstStatus
			if !open || !pace.Again(ctx, "waiting for CI") {
				err := d.explain(ctx, env, in.Repo)
				return d, err
			}
		}
	})

// look reads the state of CI, and no log yet.
func (in diagnoseArgs) look(ctx context.Context, env toolkit.Env) (d diagnosis, _ error) {
	if in.Run != 0 {
		run, err := env.Forge.Run(ctx, in.Repo, in.Run)
		return diagnosis{CIStatus: run.State.CI(), SHA: forge.Short(run.Commit), runs: []forge.Run{run}}, err
	}
	commit, err := in.commit(ctx, env)
	if err != nil {
		return d, err
	}
	var ci forge.CI
	var runsErr error
	err = parallel.Run(
		func() (err error) { ci, err = env.Forge.CI(ctx, in.Repo, commit); return err },
		func() error { d.runs, runsErr = env.Forge.RunsOf(ctx, in.Repo, commit); return nil },
	)
	d.CIStatus, d.SHA, d.Checks = ci.State, forge.Short(commit), notGreen(ci)
	switch {
	case forge.MayNotListRuns(runsErr):
		if slices.ContainsFunc(d.Checks, func(c checkRow) bool { return strings.Contains(c.URL, "/actions/runs/") }) {
			d.Note = forge.WhyNoRuns(runsErr)
		}
	case runsErr != nil:
		d.Note = "the runs could not be listed: " + forge.Words(runsErr)
	case ci.State != forge.CIFailure && slices.ContainsFunc(d.runs, forge.Run.Unfinished):
		d.CIStatus = forge.CIPending
	}
	return d, err
}

func (in diagnoseArgs) commit(ctx context.Context, env toolkit.Env) (string, error) {
	if in.Number == 0 {
		rev, err := env.Forge.Resolve(ctx, in.Repo, string(in.Ref))
		return rev.Commit, err
	}
	return pullHead(ctx, env, in.Repo, in.Number)
}

// explain adds the failed jobs, in the place of the checks that stand for them, and the cause of the first few.
func (d *diagnosis) explain(ctx context.Context, env toolkit.Env, repo forge.Repo) error {
	lists, err := parallel.Map(d.suspects(), func(run forge.Run) (failures []failure, _ error) {
		jobs, err := env.Forge.Jobs(ctx, repo, run.ID)
		for _, job := range jobs {
			if job.State.CI() == forge.CIFailure {
				failures = append(failures, failure{Run: run.ID, Workflow: run.Workflow, Job: job.Name, Status: job.State, job: job})
			}
		}
		return failures, err
	})
	if err != nil {
		d.Note = "the jobs could not be read: " + forge.Words(err)
	}
	d.Failures = slices.Concat(lists...)
	d.Checks = slices.DeleteFunc(d.Checks, func(c checkRow) bool {
		return c.URL != "" && slices.ContainsFunc(d.Failures, func(f failure) bool { return strings.HasSuffix(f.job.URL, c.URL) })
	})
	// A job that was cancelled has most often only followed one that failed.
	slices.SortStableFunc(d.Failures, func(a, b failure) int { return strings.Compare(string(b.Status), string(a.Status)) })
	var reads []func() error
	shown := d.Failures[:min(len(d.Failures), mostExcerpts)]
	for i := range shown {
		reads = append(reads, func() error { shown[i].readCause(ctx, env, repo, excerptBytes/len(shown)); return ctx.Err() })
	}
	return parallel.Run(reads...)
}

// suspects are the runs that may hold a failed job, and that no later one has replaced.
func (d *diagnosis) suspects() (runs []forge.Run) {
	for i, run := range d.runs {
		replaced := slices.ContainsFunc(d.runs[:i], func(later forge.Run) bool { return later.Workflow == run.Workflow && later.Event == run.Event })
		if !replaced && run.State != forge.Succeeded && run.State != forge.Skipped {
			runs = append(runs, run)
		}
	}
	return runs
}

func (f *failure) readCause(ctx context.Context, env toolkit.Env, repo forge.Repo, budget int) {
	var lines []excerpt.Line
	log, err := env.Forge.JobLog(ctx, repo, f.job)
	if err == nil {
		defer log.Close()
		lines, err = excerpt.Cause(log, budget)
	}
	if f.Log = logText(lines, true); err != nil {
		f.Unread = forge.Words(err)
	}
}
