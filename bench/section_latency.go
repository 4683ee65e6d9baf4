package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"
)

func latency() section {
	s := section{name: "latency", title: "Latency of the main reads", run: measureLatency}
	for _, q := range smallPlace().reads() {
		s.rows = append(s.rows, q.name)
	}
	return s
}

func measureLatency(ctx context.Context, r *rig, rep *report) error {
	table := readTable{chart: panel{title: "Warm reads, ms"}}
	for _, q := range smallPlace().reads() {
		if !r.only.has("latency", q.name) {
			continue
		}
		all, answers := q.timings(r.sides, r.fixture)
		all.interleave(ctx, r.rounds)
		rep.noteFailures(q.title, all)
		rep.judge(q.title, all, append(q.targets, notSlower)...)
		table.add(q.title, all, r.withTokens(all), r.tokensIn(answers))
	}
	table.print(rep, fmt.Sprintf("Milliseconds, warm: the median of %d rounds, and the quartiles.", r.rounds), "Tokens in those answers")
	return nil
}

// timings returns one for each side, and where their last answers will be.
func (q read) timings(sides []side, f *fixture) (all timings, answers map[*timing]answer) {
	answers = map[*timing]answer{}
	for _, s := range sides {
		t := &timing{label: s.label, role: s.role}
		t.trial = func(ctx context.Context) (took time.Duration, err error) {
			took, answers[t], err = s.time(ctx, q, f)
			return took, err
		}
		all = append(all, t)
	}
	return all, answers
}

// withTokens returns the sides that are real servers over stdio.
func (l lineup) withTokens(all timings) timings {
	return slices.DeleteFunc(slices.Clone(all), func(t *timing) bool { return l.running[t.label] == nil || t.role == roleHTTP })
}

func (r *rig) tokensIn(answers map[*timing]answer) func(*timing) string {
	return func(t *timing) string { return strconv.Itoa(r.tokens(answers[t].text())) }
}

// A readTable gathers the times of reads, a second figure for some of the sides, and a panel of the chart.
type readTable struct {
	times, counts [][]string
	chart         panel
}

func (t *readTable) add(title string, all, counted timings, count func(*timing) string) {
	if t.times == nil {
		t.times, t.counts = [][]string{all.header()}, [][]string{counted.header()}
	}
	t.times = append(t.times, all.row(title, (*timing).inMillis))
	t.counts = append(t.counts, counted.row(title, count))
	t.chart.addTimings(title, all)
}

func (t *readTable) print(rep *report, aboutTimes, aboutCounts string) {
	rep.paragraph("%s", aboutTimes)
	rep.table(t.times)
	rep.paragraph("%s:", aboutCounts)
	rep.table(t.counts)
	rep.chart = append(rep.chart, t.chart)
}
