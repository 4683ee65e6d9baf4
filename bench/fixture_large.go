package main

import (
	"context"
	"fmt"
	"maps"
	"time"

	gitea "gitea.dev/sdk"
	"golang.org/x/sync/errgroup"

	"gitea-mcp/internal/forgetest"
	"gitea-mcp/internal/tour"
)

const (
	largeRepos = 500
	seeders    = 4

	serviceMark = "const drainSeconds" // once in each service, and nowhere else
)

// goTree returns the fixture of [largePlace], which is seeded on first use.
func (r *rig) goTree(ctx context.Context) (*fixture, error) {
	if r.tree != nil {
		return r.tree, nil
	}
	source, err := goSource(ctx, "")
	if err != nil {
		return nil, err
	}
	maps.Copy(source.Files, tour.Commit().Files)
	if r.tree, err = largePlace().seed(ctx, r.forge, largePlace().fullName(), source); err != nil {
		return nil, err
	}
	_, err = r.tree.repo.Git(ctx, "repack", "-adfq") // as a forge keeps it
	return r.tree, err
}

// push adds a commit to the main branch, and to what right answers hold.
func (f *fixture) push(ctx context.Context, c forgetest.Commit) (err error) {
	if err := f.repo.Push(ctx, c); err != nil {
		return err
	}
	maps.Copy(f.files, c.Files)
	f.commits = append(f.commits, c.Message)
	f.head, err = f.repo.Git(ctx, "rev-parse", mainBranch)
	return err
}

// addServices gives the owner many small repositories, no two of them alike.
func addServices(ctx context.Context, forge *forgetest.Forge) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(seeders)
	for i := range largeRepos {
		group.Go(func() error {
			name := fmt.Sprintf("service-%03d", i+1)
			_, err := forge.NewRepo(ctx, owner+"/"+name, forgetest.Commit{Files: forgetest.Files{
				"README.md": "# " + name + "\n",
				"main.go":   fmt.Sprintf("package main\n\n%s = %d\n", serviceMark, i+1),
			}})
			return err
		})
	}
	return group.Wait()
}

// create makes the repository, with its backlog.
func (f *fixture) create(ctx context.Context, forge *forgetest.Forge, name string, commits []forgetest.Commit) (*forgetest.Repo, error) {
	if f.backlog == 0 {
		return forge.NewRepo(ctx, name, commits...)
	}
	issues := make([]forgetest.Issue, f.backlog)
	for i := range issues {
		issues[i] = forgetest.Issue{Title: "A test is flaky in " + f.goFile(i), Body: issueBody, Created: time.Date(2025, time.January, 1, i, 0, 0, 0, time.UTC)}
	}
	return forge.RestoreRepo(ctx, name, issues, commits...)
}

// ownersRepos returns the full names of all the owner's repositories.
func ownersRepos(ctx context.Context, forge *forgetest.Forge) (names []string, _ error) {
	for page := 1; ; page++ {
		repos, _, err := forge.Bot.Client.Repositories.ListOrgRepos(ctx, owner, gitea.ListOrgReposOptions{ListOptions: gitea.ListOptions{Page: page, PageSize: 50}})
		if err != nil || len(repos) == 0 {
			return names, err
		}
		for _, repo := range repos {
			names = append(names, repo.FullName)
		}
	}
}
