package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitea-mcp/internal/forgetest"
)

const (
	owner           = "acme"
	repoName        = "net"
	fullName        = owner + "/" + repoName
	repoDescription = "Portable network input and output"
	mainBranch      = "main"

	smallFile = "http/doc.go"
	largeFile = "http/client.go" // fits in one result, so that every side returns all of it
	hugeFile  = "http/server.go"
	listedDir = "http"

	commitCount  = 40
	releaseEvery = 8 // commits
	filesInPull  = 20
)

// A fixture is what was seeded, and so what right answers hold.
type fixture struct {
	repo     *forgetest.Repo
	files    forgetest.Files // at the head of the main branch
	goFiles  []string        // sorted, and without generated ones, whose diffs are not shown
	head     string
	commits  []string // subjects, oldest first
	branches []string
	tags     []string

	backlog   int      // see place
	issues    []string // titles, without the backlog
	thread    []string // the title, body and comments of issue threadNumber
	pulls     []string // titles; the first is pullNumber's
	pullFiles []string // what pullNumber changes
	pullLines []string // and the lines that it adds
}

// goSource is a folder of Go's own source.
func goSource(ctx context.Context, folder string) (forgetest.Commit, error) {
	goRoot, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return forgetest.Commit{}, fmt.Errorf("go env GOROOT: %w", err)
	}
	return forgetest.ReadFolder(os.DirFS(filepath.Join(strings.TrimSpace(string(goRoot)), "src", folder)))
}

// seed makes a repository of the source, with a history and a tracker. The
// later commits follow that history, and the fixture does not describe them.
func seed(ctx context.Context, forge *forgetest.Forge, name string, source forgetest.Commit, later ...forgetest.Commit) (*fixture, error) {
	return smallPlace().seed(ctx, forge, name, source, later...)
}

// seed is the function of that name, at the size of this place.
func (p place) seed(ctx context.Context, forge *forgetest.Forge, name string, source forgetest.Commit, later ...forgetest.Commit) (f *fixture, err error) {
	f = &fixture{files: maps.Clone(source.Files), backlog: p.backlog}
	f.goFiles = slices.DeleteFunc(slices.Sorted(maps.Keys(f.files)), func(name string) bool {
		return path.Ext(name) != ".go" || strings.Contains(f.files[name], "DO NOT EDIT")
	})
	if f.repo, err = f.create(ctx, forge, name, append(f.history(source, p), later...)); err != nil {
		return nil, err
	}
	if f.head, err = f.repo.Git(ctx, "rev-parse", mainBranch); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context, *forgetest.Forge) error{f.describe, f.openIssues, f.openPulls, f.publishReleases} {
		if err := step(ctx, forge); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// history returns the import of the source, small commits on top of it, and
// branches from their end, of which the first is wide.
func (f *fixture) history(source forgetest.Commit, size place) []forgetest.Commit {
	source.Message = "Import the net package"
	commits := []forgetest.Commit{source}
	for i := range commitCount {
		file := f.goFile(i * 7)
		c := forgetest.Commit{Message: fmt.Sprintf("Clarify %s (step %d)", path.Base(file), i+1)}
		f.files[file] = withLine(f.files[file], "// "+c.Message)
		c.Files = forgetest.Files{file: f.files[file]}
		f.commits = append(f.commits, c.Message)
		if (i+1)%releaseEvery == 0 {
			c.Tag = fmt.Sprintf("v0.%d.0", len(f.tags)+1)
			f.tags = append(f.tags, c.Tag)
		}
		commits = append(commits, c)
	}
	for i := range size.branches {
		c := forgetest.Commit{Branch: fmt.Sprintf("work/topic-%0*d", len(strconv.Itoa(size.branches)), i+1), Message: "Note the deadline rules", Files: forgetest.Files{}}
		width := 2
		if i == 0 {
			width = size.filesInPull
		}
		for j := range width {
			file, line := f.goFile(i+j*min(11, len(f.goFiles)/width)), fmt.Sprintf("// Deadline rule %02d applies here.", j+1)
			c.Files[file] = withLine(f.files[file], line)
			if i == 0 {
				f.pullFiles, f.pullLines = append(f.pullFiles, file), append(f.pullLines, "+"+line)
			}
		}
		f.branches = append(f.branches, c.Branch)
		commits = append(commits, c)
	}
	for i := range commits {
		commits[i].Time = time.Date(2026, time.January, 1+min(i, 300), 12, 0, 0, 0, time.UTC)
	}
	return commits
}

func (f *fixture) goFile(n int) string { return f.goFiles[n%len(f.goFiles)] }

// withLine adds a line in the middle of a text.
func withLine(text, line string) string {
	lines := strings.Split(text, "\n")
	return strings.Join(slices.Insert(lines, len(lines)/2, line), "\n")
}
