package main

import (
	"context"
	_ "embed"

	gitea "gitea.dev/sdk"
	"github.com/rogpeppe/go-internal/txtar"

	"gitea-mcp/internal/forgetest"
)

const sampleRepo = "acme/till"

//go:embed sample.txtar
var sampleFiles string

// seed gives the forge a small project with two open bugs.
func seed(ctx context.Context, forge *forgetest.Forge) error {
	files := forgetest.Files{}
	for _, file := range txtar.Parse([]byte(sampleFiles)).Files {
		files[file.Name] = string(file.Data)
	}
	repo, err := forge.NewRepo(ctx, sampleRepo, forgetest.Commit{Message: "Add up a basket", Tag: "v0.1.0", Files: files})
	if err != nil {
		return err
	}
	alice := forge.Alice.Client
	bug, _, err := alice.Repositories.CreateLabel(ctx, repo.Owner, repo.Name, gitea.CreateLabelOption{Name: "bug", Color: "#d73a4a"})
	if err != nil {
		return err
	}
	for _, issue := range []gitea.CreateIssueOption{
		{Title: "Total ignores the quantity", Body: "Three buns at 120 cents come to 120. They should come to 360."},
		{Title: "Format drops a zero", Body: "`Format(305)` gives `3.5`. It should give `3.05`."},
	} {
		issue.Labels = []int64{bug.ID}
		if _, _, err := alice.Issues.CreateIssue(ctx, repo.Owner, repo.Name, issue); err != nil {
			return err
		}
	}
	return nil
}
