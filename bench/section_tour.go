package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"gitea-mcp/internal/tour"
)

func everyTool() section {
	return section{name: "tour", title: "Every tool", run: measureTour}
}

// A toolFigures is all that was measured of one tool.
type toolFigures struct {
	name  string
	times map[string]*timing // by side
	traffic
	tokens int
}

type sender func(context.Context, call) (string, error)

func measureTour(ctx context.Context, r *rig, rep *report) error {
	// The walk writes, so it has a copy of the fixture.
	f, err := seed(ctx, r.forge, owner+"/tour", r.source, tour.Commit())
	if err != nil {
		return err
	}
	walk, err := tour.New(ctx, r.forge, f.repo)
	if err != nil {
		return err
	}
	far := newWire(r.forge)
	defer far.Close()
	const farLabel = "stdio, 20 ms away"
	asOwner := func(p program) program {
		p.repo = args{}
		return p.with(tour.Settings()...).with("GITEA_MCP_DEFAULT_TOKEN=" + r.forge.Owner.Token)
	}
	labels := []string{"stdio", "HTTP", "`call`", farLabel}
	senders := map[string]sender{"`call`": asOwner(r.stdio).runCall}
	for label, p := range map[string]program{"stdio": r.stdio, "HTTP": r.http(), farLabel: r.stdio.with("GITEA_BASE_URL=" + far.URL)} {
		s, err := asOwner(p).start(ctx)
		if err != nil {
			return err
		}
		defer s.stop()
		senders[label] = s.send
	}
	var tools []*toolFigures
	walks := max(r.rounds/10, 1)
	for _, label := range slices.Repeat(labels, walks) {
		if err := walk.Walk(ctx, func(ctx context.Context, tool string, arguments map[string]string) (string, error) {
			i := slices.IndexFunc(tools, func(t *toolFigures) bool { return t.name == tool })
			if i < 0 {
				i, tools = len(tools), append(tools, &toolFigures{name: tool, times: map[string]*timing{}})
			}
			c := call{tool: tool, args: args{}}
			for key, value := range arguments {
				c.args[key] = value
			}
			start := time.Now()
			text, err := senders[label](ctx, c)
			tools[i].note(label, time.Since(start))
			if label == farLabel {
				tools[i].traffic, tools[i].tokens = far.take(), r.tokens(text)
			}
			return text, err
		}); err != nil {
			return fmt.Errorf("%s: %w", label, err)
		}
	}
	rows := [][]string{slices.Concat([]string{""}, labels, []string{"requests", "round trips", "tokens"})}
	for _, t := range tools {
		row := []string{"`" + t.name + "`"}
		for _, label := range labels {
			row = append(row, fmt.Sprintf("%.0f", millis(t.times[label].median())))
		}
		rows = append(rows, append(row, strconv.Itoa(t.requests), strconv.Itoa(t.roundTrips), strconv.Itoa(t.tokens)))
	}
	rep.paragraph("Milliseconds: the median over %d walks through all %d tools, with the merge gate off and nothing warmed. Cancel and rerun time a refusal where the forge lacks them.", walks, len(tools))
	rep.table(rows)
	return nil
}

func (t *toolFigures) note(label string, took time.Duration) {
	if t.times[label] == nil {
		t.times[label] = &timing{}
	}
	side := t.times[label]
	side.times = append(side.times, took)
	slices.Sort(side.times)
}
