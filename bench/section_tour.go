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

const farLabel = "stdio, 20 ms away"

func measureTour(ctx context.Context, r *rig, rep *report) error {
	// The walk writes, so it has a copy of the fixture.
	f, err := seed(ctx, r.forge, owner+"/tour", r.source, tour.Commit())
	if err != nil {
		return err
	}
	far := newWire(r.forge)
	defer far.Close()
	if r.smallTour, err = r.walkTour(ctx, f, far); err != nil {
		return err
	}
	labels := []string{"stdio", "HTTP", "`call`", farLabel}
	rows := [][]string{slices.Concat([]string{""}, labels, []string{"requests", "round trips", "tokens"})}
	for _, t := range r.smallTour {
		rows = append(rows, append(t.row(labels...), strconv.Itoa(t.requests), strconv.Itoa(t.roundTrips), strconv.Itoa(t.tokens)))
	}
	rep.paragraph("Milliseconds in one walk for each column, with the merge gate off and nothing warmed. Cancel and rerun time a refusal where the forge lacks them.")
	rep.folded(fmt.Sprintf("All %d tools", len(r.smallTour)), rows)
	return nil
}

// walkTour walks once through each interface, and once more over the wire if there is one.
func (r *rig) walkTour(ctx context.Context, f *fixture, far *wire) (tools []*toolFigures, _ error) {
	walk, err := tour.New(ctx, r.forge, f.repo)
	if err != nil {
		return nil, err
	}
	programs := []program{r.stdio, r.http(), r.stdio}
	programs[2].label, programs[2].role = "`call`", roleCall
	if far != nil {
		p := r.stdio.with("GITEA_BASE_URL=" + far.URL)
		p.label = farLabel
		programs = append(programs, p)
	}
	for _, p := range programs {
		p.repo = args{}
		p = p.with(tour.Settings()...).with("GITEA_MCP_DEFAULT_TOKEN=" + r.forge.Owner.Token)
		send, stop := p.runCall, func() {}
		if p.role != roleCall {
			s, err := p.start(ctx)
			if err != nil {
				return nil, err
			}
			send, stop = s.send, s.stop
		}
		err := walk.Walk(ctx, func(ctx context.Context, tool string, arguments map[string]string) (string, error) {
			i := slices.IndexFunc(tools, func(t *toolFigures) bool { return t.name == tool })
			if i < 0 {
				i, tools = len(tools), append(tools, &toolFigures{name: tool, times: map[string]*timing{}})
			}
			c := call{tool: tool, args: args{}}
			for key, value := range arguments {
				c.args[key] = value
			}
			start := time.Now()
			text, err := send(ctx, c)
			tools[i].note(p.label, time.Since(start))
			if p.label == farLabel {
				tools[i].traffic, tools[i].tokens = far.take(), r.tokens(text)
			}
			return text, err
		})
		stop()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.label, err)
		}
	}
	return tools, nil
}

func (t *toolFigures) row(labels ...string) []string {
	row := []string{"`" + t.name + "`"}
	for _, label := range labels {
		row = append(row, t.inMillis(label))
	}
	return row
}

func (t *toolFigures) inMillis(label string) string {
	return fmt.Sprintf("%.0f", millis(t.times[label].median()))
}

func (t *toolFigures) note(label string, took time.Duration) {
	if t.times[label] == nil {
		t.times[label] = &timing{}
	}
	side := t.times[label]
	side.times = append(side.times, took)
	slices.Sort(side.times)
}
