package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	callers      = 16
	callsInBurst = callers * 5
)

func throughput() section {
	return section{name: "throughput", title: fmt.Sprintf("%d callers at once", callers), run: measureThroughput}
}

func measureThroughput(ctx context.Context, r *rig, rep *report) error {
	q := smallPlace().fileSmall()
	var all timings
	for _, s := range without(r.sides, roleCall) {
		all = append(all, &timing{label: s.label, role: s.role, trial: burst(s, q, r.fixture)})
	}
	bursts := max(r.rounds/4, 1)
	all.interleave(ctx, bursts)

	subject := fmt.Sprintf("%s, %d callers", q.title, callers)
	rep.noteFailures(subject, all)
	rep.judge(subject, all, timesAsFast(3))
	rep.paragraph("Calls a second: the median of %d bursts of %d calls, and the quartiles. The callers share one MCP session.", bursts, callsInBurst)
	rep.table([][]string{all.header(), all.row(q.title, func(t *timing) string {
		rate := func(q float64) float64 { return callsInBurst / t.quantile(q).Seconds() }
		return fmt.Sprintf("%.0f (%.0f–%.0f)", rate(0.5), rate(0.75), rate(0.25))
	})})
	return nil
}

func burst(s side, q read, f *fixture) trial {
	return func(ctx context.Context) (time.Duration, error) {
		answers := make([]answer, callsInBurst)
		var group errgroup.Group
		group.SetLimit(callers)
		start := time.Now()
		for i := range answers {
			group.Go(func() (err error) {
				answers[i], err = s.ask(ctx, q)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
		took := time.Since(start)
		for _, got := range answers {
			if err := q.check(got, f, s.role); err != nil {
				return 0, err
			}
		}
		return took, nil
	}
}
