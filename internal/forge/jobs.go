package forge

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	gitea "gitea.dev/sdk"
)

// A Job is a part of a run that has a log of its own.
type Job struct {
	ID             int64
	Name, URL      string
	State          RunState
	Started, Ended time.Time
}

// Jobs lists the jobs of a run. A run that does not exist has none.
func (c *Client) Jobs(ctx context.Context, repo Repo, run int64) ([]Job, error) {
	list := listOf[*gitea.ActionsWorkflowJob](ctx, c, repo.runRoute(run, "jobs")+"?")
	jobs, err := List(func(o gitea.ListOptions) ([]*gitea.ActionsWorkflowJob, *gitea.Response, error) {
		page, resp, err := list(o)
		if err == nil && resp.Header.Get("X-Total-Count") == "" { // Forgejo gives all, whatever the page
			resp.Header.Set("X-Total-Count", "0")
		}
		return page, resp, c.orLacking(ctx, err, jobsAPI)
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
