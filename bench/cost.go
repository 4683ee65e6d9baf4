package main

import (
	"fmt"
	"slices"
)

// A cost is what a job, or several, took of one side. A side that failed or
// could not do the job has no calls.
type cost struct {
	label  string
	role   role
	failed bool
	lacks  string

	calls, sent, received int
	millis                float64
}

func (c cost) tokens() int { return c.sent + c.received }

// orCheaper takes each figure from the route on which it is lower.
func (c cost) orCheaper(other cost) cost {
	if c.failed {
		return other
	}
	if other.tokens() < c.tokens() {
		c.sent, c.received = other.sent, other.received
	}
	c.calls, c.millis = min(c.calls, other.calls), min(c.millis, other.millis)
	return c
}

func (c cost) marked(figure string) string {
	switch {
	case c.failed:
		return "failed"
	case c.calls == 0:
		return "could not"
	case c.lacks != "":
		return figure + " *p*"
	}
	return figure
}

// costs are a row of the jobs' tables. The first is that of stdio, which is judged.
type costs []cost

// sum counts what a peer did not do as free. A failure of ours leaves no total.
func sum(rows []costs) costs {
	total := make(costs, len(rows[0]))
	for _, row := range rows {
		for i, c := range row {
			t := total[i]
			total[i] = cost{
				label: c.label, role: c.role, failed: t.failed || c.failed && c.role != rolePeer,
				calls: t.calls + c.calls, sent: t.sent + c.sent, received: t.received + c.received, millis: t.millis + c.millis,
			}
		}
	}
	return total
}

func (row costs) cells(title string, cell func(cost) string, roles []role) []string {
	cells := []string{title}
	for _, c := range row {
		if slices.Contains(roles, c.role) {
			cells = append(cells, cell(c))
		}
	}
	return cells
}

// A measure is one of a cost's figures.
type measure func(cost) float64

func inCalls(c cost) float64  { return float64(c.calls) }
func inTokens(c cost) float64 { return float64(c.tokens()) }
func inTime(c cost) float64   { return c.millis }

// share judges stdio against the peer with the lowest figure, if that is over
// the floor. With no peer that did the job there is no verdict.
func (row costs) share(subject, target string, of measure, limit, floor float64) []verdict {
	var best *cost
	for _, c := range row {
		if c.role == rolePeer && c.calls > 0 && (best == nil || of(c) < of(*best)) {
			best = &c
		}
	}
	if best == nil || of(*best) <= floor {
		return nil
	}
	v := verdict{subject: subject, target: target, measured: noFigure}
	if own := row[0]; !own.failed {
		ratio := of(own) / of(*best)
		v.measured, v.met = fmt.Sprintf("%.0f to %.0f of %s, %.1f%%", of(own), of(*best), best.label, 100*ratio), ratio <= limit
	}
	return []verdict{v}
}

func (row costs) judgeJob(subject string) []verdict {
	return slices.Concat(
		row.share(subject, "half the better peer's calls", inCalls, 0.5, 4),
		row.share(subject, "half the better peer's tokens", inTokens, 0.5, 0))
}

func (row costs) judgeTotal(subject string) []verdict {
	own := row[0]
	return slices.Concat(
		[]verdict{{subject, "at most 16 calls", own.marked(fmt.Sprint(own.calls)), !own.failed && own.calls <= 16}},
		row.share(subject, "a tenth of the better peer's tokens", inTokens, 0.1, 0),
		row.share(subject, "half the better peer's milliseconds", inTime, 0.5, 0))
}
