package main

import (
	"context"
	"strconv"
	"strings"
	"time"
)

func latency() section {
	s := section{name: "latency", title: "Latency of the main reads", run: measureLatency}
	for _, q := range reads() {
		s.rows = append(s.rows, q.name)
	}
	return s
}

func measureLatency(ctx context.Context, r *rig, rep *report) error {
	var times, tokens [][]string
	for _, q := range reads() {
		if !r.only.has("latency", q.name) {
			continue
		}
		var all, models timings
		answers := map[*timing]answer{}
		for _, s := range r.sides {
			t := &timing{label: s.label, role: s.role}
			t.trial = func(ctx context.Context) (took time.Duration, err error) {
				took, answers[t], err = s.time(ctx, q, r.fixture)
				return took, err
			}
			all = append(all, t)
			if r.running[s.label] != nil && s.role != roleHTTP {
				models = append(models, t)
			}
		}
		all.interleave(ctx, r.rounds)
		rep.noteFailures(q.title, all)
		rep.judge(q.title, all, q.targets...)

		if times == nil {
			times, tokens = [][]string{all.header()}, [][]string{models.header()}
		}
		times = append(times, all.row(q.title, (*timing).inMillis))
		tokens = append(tokens, models.row(q.title, func(t *timing) string {
			return strconv.Itoa(r.tokens(strings.Join(answers[t], "\n")))
		}))
	}
	rep.paragraph("Milliseconds, warm: the median of %d rounds, and the quartiles.", r.rounds)
	rep.table(times)
	rep.paragraph("Tokens in those answers:")
	rep.table(tokens)
	return nil
}
