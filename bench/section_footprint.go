package main

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const (
	startUpLimit = 50 * time.Millisecond
	idleLimitMB  = 40
)

func footprint() section {
	return section{name: "footprint", title: "Start-up and idle memory", run: measureFootprint}
}

func measureFootprint(ctx context.Context, r *rig, rep *report) error {
	programs := r.programs()
	var all timings
	for _, p := range programs {
		all = append(all, &timing{label: p.label, role: p.role, trial: startUp(p)})
	}
	all.interleave(ctx, r.rounds)
	rep.noteFailures("start-up", all)

	memory := []string{"idle memory, MB"}
	for i, p := range programs {
		mb, err := idleMB(ctx, p, r.fixture)
		if err != nil {
			return fmt.Errorf("%s: %w", p.label, err)
		}
		memory = append(memory, fmt.Sprintf("%.1f", mb))
		if p.role != rolePeer {
			rep.judge("start-up, "+p.label, all[i:i+1], under(startUpLimit, p.role))
			rep.verdicts = append(rep.verdicts, verdict{
				"idle memory, " + p.label, fmt.Sprintf("under %d MB", idleLimitMB), fmt.Sprintf("%.1f MB", mb), mb < idleLimitMB,
			})
		}
	}
	rep.paragraph("Start-up runs from starting the process to its answer to `initialize`. Memory is the resident set of a fresh process, a second after one small `file_read`.")
	rep.table([][]string{all.header(), all.row("start-up, ms", (*timing).inMillis), memory})
	return nil
}

func startUp(p program) trial {
	return func(ctx context.Context) (time.Duration, error) {
		start := time.Now()
		s, err := p.start(ctx)
		if err != nil {
			return 0, err
		}
		defer s.stop()
		return time.Since(start), nil
	}
}

func idleMB(ctx context.Context, p program, f *fixture) (float64, error) {
	s, err := p.start(ctx)
	if err != nil {
		return 0, err
	}
	defer s.stop()
	if _, _, err := s.side().time(ctx, smallPlace().fileSmall(), f); err != nil {
		return 0, err
	}
	time.Sleep(time.Second)
	out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(s.cmd.Process.Pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("reading memory with ps: %w", err)
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kib * 1024 / 1e6, err
}
