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

// seed gives the forge a small project with two open bugs, of which one is of low risk.
func seed(ctx context.Context, forge *forgetest.Forge) (*forgetest.Repo, error) {
	files := forgetest.Files{}
	for _, file := range txtar.Parse([]byte(sampleFiles)).Files {
		files[file.Name] = string(file.Data)
	}
	repo, err := forge.NewRepo(ctx, sampleRepo, forgetest.Commit{Message: "Add up a basket", Tag: "v0.1.0", Files: files})
	if err != nil {
		return nil, err
	}
	alice := forge.Alice.Client
	for _, bug := range []struct{ risk, color, title, body string }{
		{"risk/low", "#2da44e", "Format drops a zero", "`Format(305)` gives `3.5`. It should give `3.05`."},
		{"risk/high", "#d73a4a", "Total ignores the quantity", "Three buns at 120 cents come to 120. They should come to 360."},
	} {
		label, _, err := alice.Repositories.CreateLabel(ctx, repo.Owner, repo.Name, gitea.CreateLabelOption{Name: bug.risk, Color: bug.color, Exclusive: true})
		if err != nil {
			return nil, err
		}
		issue := gitea.CreateIssueOption{Title: bug.title, Body: bug.body, Labels: []int64{label.ID}}
		if _, _, err := alice.Issues.CreateIssue(ctx, repo.Owner, repo.Name, issue); err != nil {
			return nil, err
		}
	}
	return repo, nil
}
