package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// describeSetup prints what a reader needs to repeat the run.
func describeSetup(ctx context.Context, r *rig, rep *report) error {
	version, err := r.stdio.command(ctx, "version").Output()
	if err != nil {
		return fmt.Errorf("gitea-mcp version: %w", err)
	}
	forgeVersion, _, err := r.forge.Bot.Client.Meta.ServerVersion(ctx)
	if err != nil {
		return err
	}
	f := r.fixture
	rows := [][]string{
		{"run", fmt.Sprintf("%s, %d rounds", time.Now().UTC().Format(time.DateOnly), r.rounds)},
		{"machine", fmt.Sprintf("%s%d cores, %s/%s, %s", processor(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())},
		{"forge", "Gitea " + forgeVersion + ", SQLite"},
		{"repository", fmt.Sprintf("%d files, %d commits, %d branches, %d issues, %d pull requests, %d releases",
			len(f.files), len(f.commits)+1, len(f.branches)+1, len(f.issues), len(f.pulls), len(f.tags))},
		{"files read", fmt.Sprintf("small, %d kB; large, %d kB; 40 lines of %d kB",
			len(f.files[smallFile])/1000, len(f.files[largeFile])/1000, len(f.files[hugeFile])/1000)},
		{"server", strings.TrimSpace(string(version))},
	}
	for _, p := range knownPeers() {
		about := "`" + p.variable + "` is not set: its REST requests stand in"
		if s := r.running[p.label]; s != nil {
			about = "reports version " + s.session.InitializeResult().ServerInfo.Version
		}
		rows = append(rows, []string{p.label, about})
	}
	rep.table(rows)
	return nil
}

// processor names the CPU where the system tells it.
func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		return string(match[1]) + ", "
	}
	return ""
}
