package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"gitea-mcp/internal/forgetest"
)

const smallCacheMB, smallPeakMB = 64, 200

// A pattern is one search, as code_search and as git grep take it.
type pattern struct {
	title, query string
	option       string // of code_search
	flags        string // of git grep
	factor       float64
}

func patterns() []pattern {
	return []pattern{
		{"literal", "func NewReader(", "", "-F", 4},
		{"literal, common", "return nil", "", "-F", 4},
		{"`ignore_case`", "deadline exceeded", "ignore_case", "-Fi", 4},
		{"regex", `func \(\w+ \*\w+\) (Close|Flush)\(`, "regex", "-E", 4},
		{"regex, alternation", `TODO|FIXME|XXX`, "regex", "-E", 4},
		{"regex, no literal", `[A-Z]{6}[0-9]{3}`, "regex", "-E", 1},
	}
}

func codeSearch() section {
	return section{name: "search", title: "`code_search` over Go's source tree", run: measureSearch}
}

// A searchRig is Go's source tree in the forge, and a clone of it.
type searchRig struct {
	*rig
	clone   string
	matches map[pattern]int // by git grep
}

func measureSearch(ctx context.Context, r *rig, rep *report) error {
	tree, err := r.goTree(ctx)
	if err != nil {
		return err
	}
	s := &searchRig{rig: r, clone: filepath.Join(r.stdio.home, "clone"), matches: map[pattern]int{}}
	if _, err := s.cloneAfresh(ctx); err != nil {
		return err
	}
	rep.paragraph("%d files. Each answer's count of matches must equal that of `git grep -I -n` in a local clone. Milliseconds: the median, and the quartiles.", len(tree.files))
	for _, step := range []func(context.Context, *report) error{s.warm, s.cold, s.smallCache, s.afterPush} {
		if err := step(ctx, rep); err != nil {
			return err
		}
	}
	return nil
}

func (s *searchRig) git(ctx context.Context, args ...string) (out []byte, took time.Duration, err error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.stdio.home, "GIT_CONFIG_NOSYSTEM=1"}
	start := time.Now()
	out, err = cmd.Output()
	return out, time.Since(start), err
}

func (s *searchRig) cloneAfresh(ctx context.Context) (time.Duration, error) {
	if err := os.RemoveAll(s.clone); err != nil {
		return 0, err
	}
	_, took, err := s.git(ctx, "-c", "http.extraHeader=Authorization: token "+s.forge.Bot.Token, "clone", "--quiet", "--depth=1", s.forge.URL+"/"+s.tree.repo.String()+".git", s.clone)
	return took, err
}

func (s *searchRig) grep(p pattern) trial {
	return func(ctx context.Context) (time.Duration, error) {
		out, took, err := s.git(ctx, "-C", s.clone, "grep", "-I", "-n", p.flags, "-e", p.query)
		s.matches[p] = bytes.Count(out, []byte("\n"))
		return took, err
	}
}

func (s *searchRig) search(on *server, p pattern) trial {
	return func(ctx context.Context) (time.Duration, error) {
		c := call{tool: "code_search", args: args{"repo": s.tree.repo.String(), "query": p.query}}
		if p.option != "" {
			c.args[p.option] = true
		}
		start := time.Now()
		text, err := on.send(ctx, c)
		if err != nil {
			return 0, err
		}
		return time.Since(start), answer{text}.holds([]string{fmt.Sprintf("matches=%d\t", s.matches[p])})
	}
}

func (s *searchRig) warm(ctx context.Context, rep *report) error {
	rows := [][]string{{"warm", "stdio", "HTTP", "`git grep`", "matches"}}
	for _, p := range patterns() {
		if _, err := s.grep(p)(ctx); err != nil {
			return fmt.Errorf("git grep %s: %w", p.query, err)
		}
		all := timings{
			{label: "stdio", role: roleStdio, trial: s.search(s.running["stdio"], p)},
			{label: "HTTP", role: roleHTTP, trial: s.search(s.running["HTTP"], p)},
			{label: "`git grep`", role: rolePeer, trial: s.grep(p)},
		}
		all.interleave(ctx, max(s.rounds/2, 1))
		rep.noteFailures(p.title, all)
		rep.judge("warm search, "+p.title, all, timesAsFast(p.factor))
		rows = append(rows, append(all.row(p.title+": `"+p.query+"`", (*timing).inMillis), strconv.Itoa(s.matches[p])))
	}
	rep.table(rows)
	return nil
}

func (s *searchRig) cold(ctx context.Context, rep *report) error {
	all := timings{{label: "stdio", role: roleStdio, trial: func(ctx context.Context) (time.Duration, error) {
		fresh, err := s.stdio.start(ctx)
		if err != nil {
			return 0, err
		}
		defer fresh.stop()
		return s.search(fresh, patterns()[0])(ctx)
	}}, {label: "`git clone --depth 1`", role: rolePeer, trial: s.cloneAfresh}}
	all.interleave(ctx, max(s.rounds/5, 1))
	rep.noteFailures("cold search", all)
	rep.judge("cold search", all, timesAsFast(1.5))
	rep.table([][]string{all.header(), all.row("cold", (*timing).inMillis)})
	return nil
}

func (s *searchRig) smallCache(ctx context.Context, rep *report) error {
	small, err := s.stdio.with(fmt.Sprint("GITEA_MCP_CACHE_MB=", smallCacheMB)).start(ctx)
	if err != nil {
		return err
	}
	defer small.stop()
	var slowest time.Duration
	for _, p := range patterns() {
		took, err := s.search(small, p)(ctx)
		if err != nil {
			return fmt.Errorf("with a small cache: %w", err)
		}
		slowest = max(slowest, took)
	}
	peak, err := small.memoryMB("VmHWM")
	rep.paragraph("With `GITEA_MCP_CACHE_MB=%d`, half the tree, the same searches give the same counts in at most %.0f ms each, and memory peaks at %.0f MB.", smallCacheMB, millis(slowest), peak)
	rep.verdicts = append(rep.verdicts, verdict{"search with a small cache", fmt.Sprintf("under %d MB", smallPeakMB), fmt.Sprintf("%.0f MB", peak), peak < smallPeakMB})
	return err
}

// memoryMB reads a line of the process's status: VmRSS is what it holds, and VmHWM the most that it has held.
func (s *server) memoryMB(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	match := regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0, fmt.Errorf("memory is measured on Linux only: %w", err)
	}
	kib, err := strconv.ParseFloat(string(match[1]), 64)
	return kib * 1024 / 1e6, err
}

func (s *searchRig) afterPush(ctx context.Context, rep *report) error {
	proxy := s.forge.NewProxy()
	defer proxy.Close()
	watched, err := s.stdio.with("GITEA_BASE_URL=" + proxy.URL).start(ctx)
	if err != nil {
		return err
	}
	defer watched.stop()
	p := patterns()[0]
	if _, err := s.search(watched, p)(ctx); err != nil {
		return err
	}
	whole := proxy.Sent()
	if err := s.tree.push(ctx, forgetest.Commit{Message: "Add a reader", Files: forgetest.Files{"pushed.go": p.query + ") {}\n"}}); err != nil {
		return err
	}
	s.matches[p]++
	proxy.Take()
	took, err := s.search(watched, p)(ctx)
	more := proxy.Sent() - whole
	rep.paragraph("After a push of one file, the next search finds it in %.0f ms, with %d requests that bring %d kB: the folders, and that file. The first load brought %d kB.",
		millis(took), len(proxy.Take()), more/1000, whole/1000)
	rep.verdicts = append(rep.verdicts, verdict{"search after a push", "fetches only what changed", fmt.Sprintf("%.1f%% of the first load", 100*float64(more)/float64(whole)), more < whole/20})
	return err
}
