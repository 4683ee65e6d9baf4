package gate

import (
	"context"
	"regexp"
	"slices"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/snapshot"
)

// The folders themselves match too, since a symlink could take their place.
var workflowPath = regexp.MustCompile(`(?i)^\.(gitea|github|forgejo)($|/workflows($|/))`)

func workflows(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !workflowPath.MatchString(path) })
}

// CheckCommit refuses, at the strict level, a commit that would go around the gate or change what CI runs.
func (g *Gate) CheckCommit(ctx context.Context, repo forge.Repo, branch string, paths []string) error {
	if g.Level < Strict {
		return nil
	}
	if found := workflows(paths); len(found) > 0 {
		return policy.Refusef("at merge gate strict no tool writes a workflow file (%s); a person has to", some(found))
	}
	r, _, err := g.forge.Repositories.GetRepo(ctx, repo.Owner, repo.Name)
	if err == nil && (branch == r.DefaultBranch || r.Empty) { // the first branch becomes the default
		return policy.Refusef("at merge gate strict no tool commits to the default branch; use tbd_ship, or another branch and pr_create")
	}
	return err
}

// CheckTag refuses, at the strict level, to tag a commit that has not passed the gate: a tag often starts a deployment.
func (g *Gate) CheckTag(ctx context.Context, target forge.Revision) error {
	if g.Level < Strict {
		return nil
	}
	main, err := g.forge.ResolveFresh(ctx, target.Repo, "")
	if err != nil {
		return err
	}
	beyond, err := g.code.History(ctx, target, snapshot.Range{Not: main.Commit, Page: 1, Limit: 1})
	if len(beyond.Commits) > 0 {
		return policy.Refusef("at merge gate strict only a commit on the default branch may be tagged; merge %s first", target.Name())
	}
	return err
}

// CheckNewDefault refuses, at the strict level, to make a branch the default: it has not passed the gate.
func (l Level) CheckNewDefault() error {
	if l < Strict {
		return nil
	}
	return policy.Refusef("at merge gate strict no tool changes the default branch; a person has to")
}
