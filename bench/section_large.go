package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	pageSize = 30
	// pathsOnPage is fewer than any side's first page of a tree holds, whether it lists folders or not.
	pathsOnPage = 500

	largeRounds    = 3 // at least
	largeRowBudget = 2 * time.Second
)

func largeForge() section { return section{name: "large", title: "A large forge", run: measureLarge} }

func measureLarge(ctx context.Context, r *rig, rep *report) error {
	start := time.Now()
	f, err := r.goTree(ctx)
	if err != nil {
		return err
	}
	if err := addServices(ctx, r.forge); err != nil {
		return err
	}
	repos, err := ownersRepos(ctx, r.forge)
	if err != nil {
		return err
	}
	rep.paragraph("One owner has %d repositories. The one that is read has %d files, %d branches, %d issues and a pull request of %d files. Seeding took %.0f s.",
		len(repos), len(f.files), len(f.branches)+1, f.backlog+len(f.issues), len(f.pullFiles), time.Since(start).Seconds())
	l, err := r.lineUp(ctx, r.forge.URL, largePlace())
	if err != nil {
		return err
	}

	table := readTable{chart: panel{title: "Warm reads, large forge, ms"}}
	least := min(largeRounds, r.rounds)
	for _, q := range append(firstPages(), repoList(repos)) {
		all, answers := q.timings(l.sides, f)
		all.interleaveWithin(ctx, least, r.rounds, largeRowBudget)
		rep.noteFailures(q.title+", large forge", all)
		rep.judge(q.title+", large forge", all, notSlower)
		table.add(q.title, all, l.withTokens(all), r.tokensIn(answers))
	}
	table.print(rep, fmt.Sprintf("Milliseconds, warm: the median of %d to %d rounds, fewer for slow rows, and the quartiles.", least, r.rounds), "Tokens in those answers")
	searchOwner(ctx, l, rep)
	return tourLarge(ctx, r, f, rep)
}

// firstPages are the main reads on the large forge. Where the whole answer is long, its first page will do.
func firstPages() []read {
	reads := largePlace().reads()
	for i := range reads {
		switch q := &reads[i]; q.name {
		case "branch_list":
			q.holds, q.onPage = func(f *fixture) []string { return append([]string{mainBranch}, f.branches...) }, pageSize
		case "repo_tree":
			q.holds = func(f *fixture) []string { return slices.Sorted(maps.Keys(f.files))[:pathsOnPage] }
		case "pr_get":
			q.holds = func(f *fixture) []string {
				return slices.Concat([]string{f.pulls[0], pullBody, reviewBody}, f.pullFiles[:pageSize])
			}
		case "pr_files_diff":
			q.holds = func(f *fixture) []string { return slices.Concat(f.pullFiles[:pageSize], f.pullLines[:pageSize]) }
		}
	}
	return reads
}

// searchOwner times code_search over every repository. A search that runs out of time says so and
// gives what it has, so each call's count of matches is shown.
func searchOwner(ctx context.Context, l lineup, rep *report) {
	const subject = "`code_search` of an owner"
	q := read{ours: call{tool: "code_search", args: args{"owner": owner, "query": serviceMark}, ownerWide: true}}
	rows := [][]string{{subject, "call", "ms", "matches"}}
	for _, s := range without(without(l.sides, rolePeer), roleDirect) {
		calls := []string{"first", "second"}
		if s.role == roleCall {
			calls = calls[:1]
		}
		for _, nth := range calls {
			a := &attempt{send: func(call) (string, error) {
				got, err := s.ask(ctx, q)
				return got.text(), err
			}}
			matches := a.number(a.ask(q.ours), `matches=(\d+)`)
			if matches != largeRepos {
				a.expect("not loaded yet")
			}
			rep.noteFailures(subject, timings{{label: s.label, role: s.role, err: a.err}})
			rows = append(rows, []string{s.label, nth, fmt.Sprintf("%.0f", millis(a.took)), fmt.Sprintf("%d of %d", matches, largeRepos)})
		}
	}
	rep.paragraph("One search of all those repositories, which neither peer offers. It answers after 20 seconds at most, and names those that it has not loaded yet.")
	rep.table(rows)
}

func tourLarge(ctx context.Context, r *rig, f *fixture, rep *report) error {
	tools, err := r.walkTour(ctx, f, nil)
	if err != nil {
		return err
	}
	labels := []string{"stdio", "HTTP", "`call`"}
	rows := [][]string{append([]string{""}, labels...)}
	for _, t := range tools {
		rows = append(rows, t.row(labels...))
	}
	if r.smallTour != nil { // which has the same tools in the same order
		rows[0] = append(rows[0], "stdio, small forge")
		for i, t := range r.smallTour {
			rows[i+1] = append(rows[i+1], t.inMillis("stdio"))
		}
	}
	rep.folded(fmt.Sprintf("All %d tools on the large forge: milliseconds in one walk for each column", len(tools)), rows)
	return nil
}
