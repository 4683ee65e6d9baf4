package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// jobRounds is few because each attempt to merge waits seconds for CI.
const jobRounds = 5

func eightJobs() section {
	s := section{name: "jobs", title: "Eight jobs", run: measureJobs}
	for _, j := range jobs() {
		s.rows = append(s.rows, j.name)
	}
	return s
}

// A worker is one column of the jobs' tables.
type worker struct {
	program
	dialect dialect
	server  *server // nil for one that is started anew, off the clock, for each attempt
}

// workers returns stdio, HTTP, a cold stdio, and the peers whose binaries were given.
func (r *rig) workers(ctx context.Context, token string) (all []worker, leftOut []string, err error) {
	settings := []string{
		"GITEA_MCP_TOOLSETS=lean", "GITEA_MCP_MERGE_GATE=ci",
		"GITEA_MCP_DEFAULT_TOKEN=" + token, "GITEA_MCP_ALLOWED_OWNERS=" + jobOwner + "," + inboxOwner,
	}
	cold := r.stdio.with(settings...)
	cold.label, cold.role = "stdio, cold", roleCall
	all = []worker{{program: r.stdio.with(settings...)}, {program: r.http().with(settings...)}, {program: cold}}
	for _, p := range knownPeers() {
		if given := r.running[p.label]; given != nil {
			all = append(all, worker{program: given.with(p.tokenVariable + "=" + token), dialect: p.dialect})
		} else {
			leftOut = append(leftOut, p.label)
		}
	}
	for i := range all {
		w := &all[i]
		w.repo = args{} // Each job names its own.
		if w.role == roleCall {
			continue
		}
		if w.server, err = w.start(ctx); err != nil {
			return nil, nil, err
		}
		r.cleanups = append(r.cleanups, w.server.stop)
	}
	return all, leftOut, nil
}

func (w worker) attempt(ctx context.Context, do script, secondRoute bool) *attempt {
	a := &attempt{dialect: w.dialect, secondRoute: secondRoute}
	s := w.server
	if s == nil {
		if s, a.err = w.start(ctx); a.err != nil {
			return a
		}
		defer s.stop()
	}
	a.send = func(c call) (string, error) { return s.send(ctx, c) }
	do(ctx, a)
	return a
}

// measureJob returns what the job costs each worker.
func measureJob(ctx context.Context, r *rig, rep *report, j job, do script, workers []worker) costs {
	var all timings
	last := map[*timing]*attempt{}
	routes := make([]timings, len(workers))
	for i, w := range workers {
		for _, second := range []bool{false, true} {
			if second && (!j.twoRoutes || w.role != rolePeer) {
				continue
			}
			t := &timing{label: w.label, role: w.role}
			t.trial = func(ctx context.Context) (time.Duration, error) {
				last[t] = w.attempt(ctx, do, second)
				return last[t].took, last[t].err
			}
			all, routes[i] = append(all, t), append(routes[i], t)
		}
	}
	all.interleave(ctx, min(r.rounds, jobRounds))
	rep.noteFailures(j.title, all)

	row := make(costs, len(workers))
	for i, w := range workers {
		c := cost{label: w.label, role: w.role, failed: true}
		for _, t := range routes[i] {
			if t.err != nil {
				continue
			}
			a := last[t]
			c = c.orCheaper(cost{
				label: w.label, role: w.role, lacks: a.lacks, calls: len(a.sent), millis: millis(t.median()),
				sent: r.tokens(strings.Join(a.sent, "\n")), received: r.tokens(strings.Join(a.got, "\n")),
			})
		}
		row[i] = c
	}
	return row
}

func measureJobs(ctx context.Context, r *rig, rep *report) error {
	site, err := newSite(ctx, r.forge)
	if err != nil {
		return err
	}
	workers, leftOut, err := r.workers(ctx, site.user.Token)
	if err != nil {
		return err
	}
	var titles, gaps []string
	var rows []costs
	for _, j := range jobs() {
		if !r.only.has("jobs", j.name) {
			continue
		}
		do, err := j.prepare(ctx, site)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		row := measureJob(ctx, r, rep, j, do, workers)
		titles, rows = append(titles, j.title), append(rows, row)
		rep.verdicts = append(rep.verdicts, row.judgeJob("job "+j.title)...)
		for _, c := range row {
			if c.lacks != "" {
				gaps = append(gaps, fmt.Sprintf("- Job %s: %s %s.", j.title, c.label, c.lacks))
			}
		}
	}
	total := sum(rows)
	if len(rows) == len(jobs()) {
		rep.verdicts = append(rep.verdicts, total.judgeTotal("the eight jobs")...)
	}
	titles, rows = append(titles, "total"), append(rows, total)
	rep.chart = append(rep.chart,
		costPanel("Eight jobs, calls", inCalls, titles, rows),
		costPanel("Eight jobs, tokens", inTokens, titles, rows),
		costPanel("Eight jobs, ms", inTime, titles, rows))

	table := func(cell func(cost) string, roles ...role) {
		lines := [][]string{total.cells("", func(c cost) string { return c.label }, roles)}
		for i, row := range rows {
			lines = append(lines, row.cells(titles[i], func(c cost) string { return c.marked(cell(c)) }, roles))
		}
		rep.table(lines)
	}
	rep.paragraph("Calls / tokens sent + tokens received, with the `lean` tools:")
	table(func(c cost) string { return fmt.Sprintf("%d / %d + %d", c.calls, c.sent, c.received) }, roleStdio, rolePeer)
	rep.paragraph("Milliseconds in those same calls, the median of %d rounds:", min(r.rounds, jobRounds))
	table(func(c cost) string { return fmt.Sprintf("%.0f", c.millis) }, roleStdio, roleHTTP, roleCall, rolePeer)
	if len(gaps) > 0 {
		rep.paragraph("A job done in part (*p*) counts as done. One that a peer could not do adds nothing to its total, " +
			"while gitea-mcp's total holds every job.")
		rep.paragraph("%s", strings.Join(gaps, "\n"))
	}
	if len(leftOut) > 0 {
		rep.paragraph("Left out of this section and its targets, for want of a binary: %s.", strings.Join(leftOut, ", "))
	}
	return nil
}
