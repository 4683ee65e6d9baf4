package main

import (
	"context"
	"fmt"
	"time"
)

func farForge() section {
	return section{name: "far", title: fmt.Sprintf("The main reads, %g ms from the forge", millis(distance)), run: measureFar}
}

func measureFar(ctx context.Context, r *rig, rep *report) error {
	far := newWire(r.forge)
	defer far.Close()
	l, err := r.lineUp(ctx, far.URL, smallPlace())
	if err != nil {
		return err
	}
	rounds := max(r.rounds/4, 1)
	table := readTable{chart: panel{title: fmt.Sprintf("Warm reads, %g ms from the forge, ms", millis(distance))}}
	for _, q := range smallPlace().reads() {
		all, _ := q.timings(without(without(l.sides, roleHTTP), roleCall), r.fixture)
		sent := map[*timing]traffic{}
		for _, t := range all {
			ask := t.trial
			t.trial = func(ctx context.Context) (time.Duration, error) {
				far.take()
				took, err := ask(ctx)
				sent[t] = far.take()
				return took, err
			}
		}
		all.interleave(ctx, rounds)
		rep.noteFailures(q.title+", far", all)
		table.add(q.title, all, all, func(t *timing) string { return fmt.Sprintf("%d / %d", sent[t].requests, sent[t].roundTrips) })
	}
	table.print(rep, fmt.Sprintf("Milliseconds, warm, with every request to the forge held back: the median of %d rounds, and the quartiles.", rounds),
		"Requests to the forge / round trips, which are requests that wait for one another")
	return nil
}
