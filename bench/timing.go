package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// A role is the part that a side plays in the targets.
type role int

const (
	roleStdio role = iota
	roleHTTP
	roleCall
	rolePeer
	roleDirect
)

// A trial does the measured thing once. It keeps its own clock, so that
// checking the answer and cleaning up are not timed.
type trial func(context.Context) (time.Duration, error)

// A timing is one side's times, in ascending order, or why it has none.
type timing struct {
	label string
	role  role
	trial trial

	times []time.Duration
	err   error
}

type timings []*timing

const trialTimeout = time.Minute

// interleave runs each side's trial once to warm it and then once a round. The
// order changes every round, so that the machine's drift and the work that one
// side leaves behind fall on all alike. A side that fails once drops out.
func (t timings) interleave(ctx context.Context, rounds int) {
	t.interleaveWithin(ctx, rounds, rounds, 0)
}

// interleaveWithin runs the least rounds, and then up to the most while its time lasts.
func (t timings) interleaveWithin(ctx context.Context, least, most int, budget time.Duration) {
	order, start := rand.New(rand.NewPCG(1, 2)), time.Now()
	for round := range most + 1 {
		if round > least && time.Since(start) > budget {
			break
		}
		for _, i := range order.Perm(len(t)) {
			side := t[i]
			if side.err != nil {
				continue
			}
			ctx, cancel := context.WithTimeout(ctx, trialTimeout)
			took, err := side.trial(ctx)
			cancel()
			side.err = err
			if round > 0 {
				side.times = append(side.times, took)
			}
		}
	}
	for _, side := range t {
		slices.Sort(side.times)
	}
}

// fastest returns the side in that role with the lowest median, or nil if all failed.
func (t timings) fastest(r role) *timing {
	var best *timing
	for _, side := range t {
		if side.role == r && side.err == nil && (best == nil || side.median() < best.median()) {
			best = side
		}
	}
	return best
}

// row makes a table row with one cell for each side.
func (t timings) row(title string, cell func(*timing) string) []string {
	row := []string{title}
	for _, side := range t {
		if side.err != nil {
			row = append(row, "failed")
		} else {
			row = append(row, cell(side))
		}
	}
	return row
}

func (t timings) header() []string {
	row := []string{""}
	for _, side := range t {
		row = append(row, side.label)
	}
	return row
}

func (t *timing) quantile(q float64) time.Duration {
	at := q * float64(len(t.times)-1)
	below := int(at)
	above := min(below+1, len(t.times)-1)
	return t.times[below] + time.Duration((at-float64(below))*float64(t.times[above]-t.times[below]))
}

func (t *timing) median() time.Duration { return t.quantile(0.5) }

// inMillis gives the median and the quartiles.
func (t *timing) inMillis() string { return t.spread("%.1f (%.1f–%.1f)") }

// toTheMicrosecond is inMillis for times far below a millisecond.
func (t *timing) toTheMicrosecond() string { return t.spread("%.3f (%.3f–%.3f)") }

func (t *timing) spread(format string) string {
	return fmt.Sprintf(format, millis(t.median()), millis(t.quantile(0.25)), millis(t.quantile(0.75)))
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
