package main

import (
	"context"
	"fmt"
	"strings"

	"gitea-mcp/internal/forgetest"
)

// diagnose needs the test that failed on the main branch, and its message.
func diagnose(ctx context.Context, s *site) (script, error) {
	const (
		logLines, afterCause = 5000, 500
		timestamp            = "2006-01-02T15:04:05.0000000Z " // starts each line that Gitea stores
		message, failure     = "pool_test.go:88: got 3 idle connections, want 4", "--- FAIL: TestIdleLimit"
	)
	passing := func(lines int) string {
		var log strings.Builder
		for i := range lines / 2 {
			fmt.Fprintf(&log, "=== RUN   TestDial%d\n--- PASS: TestDial%[1]d (0.0%ds)\n", i, i%10)
		}
		return log.String()
	}
	cause := "=== RUN   TestIdleLimit\n    " + message + "\n" + failure + " (0.02s)\n" +
		passing(afterCause) + "FAIL\nFAIL\texample.com/net\t4.210s\nmake: *** [Makefile:4: test] Error 1\n"
	lines := strings.Count(cause, "\n") // The peers are told how far back the cause is, which saves them a search.

	repo, runner, err := s.withCI(ctx, "diagnose", "push", forgetest.Files{"pool.go": "package net\n"})
	if err != nil {
		return nil, err
	}
	if err := repo.Push(ctx, forgetest.Commit{Files: forgetest.Files{"pool.go": "package net\n\nconst idleLimit = 3\n"}}); err != nil {
		return nil, err
	}
	task, err := runner.Take(ctx)
	if err != nil {
		return nil, err
	}
	return func(_ context.Context, a *attempt) {
		a.repo = repo
		switch a.dialect {
		case ours:
			a.call("ci_diagnose", args{"ref": mainBranch})
		case giteaMCP:
			id := a.number(a.call("actions_run_read", args{"method": "list_jobs", "status": "failure"}), `"id":(\d+)`)
			a.call("actions_run_read", args{"method": "get_job_log_preview", "job_id": id, "tail_lines": lines})
		case forgejoMCP:
			a.lacks = "cannot list a run's jobs on Gitea, so it is told the job"
			a.call("get_action_job_logs", args{"job_id": task.ID, "max_bytes": len(cause) + lines*len(timestamp)})
		}
		a.expect(message, failure)
	}, task.Finish(ctx, false, passing(logLines-afterCause)+cause)
}
