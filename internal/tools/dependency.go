package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type dependenciesView struct {
	Needs      []issueRow `json:"depends_on"`
	Blocks     []issueRow `json:"blocks"`
	OutOfReach int        `json:"out_of_reach,omitempty"`
}

func readDependencies(ctx context.Context, env toolkit.Env, in numberArgs) (needs, blocks []*gitea.Issue, _ error) {
	lists, err := parallel.Map([]forge.Lister[*gitea.Issue]{
		func(o gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
			return env.Forge.Issues.ListIssueDependencies(ctx, in.Owner, in.Name, in.Number, gitea.ListIssueDependenciesOptions{ListOptions: o})
		},
		func(o gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
			return env.Forge.Issues.ListIssueBlocks(ctx, in.Owner, in.Name, in.Number, gitea.ListIssueBlocksOptions{ListOptions: o})
		},
	}, forge.Lister[*gitea.Issue].All)
	if err != nil {
		return nil, nil, err
	}
	return lists[0], lists[1], nil
}

var dependencyList = toolkit.Read("dependency_list", "The issues that an issue depends on, and those that it blocks.",
	func(ctx context.Context, env toolkit.Env, in numberArgs) (view dependenciesView, _ error) {
		needs, blocks, err := readDependencies(ctx, env, in)
		rows := func(issues []*gitea.Issue) []issueRow {
			shown := slices.DeleteFunc(issues, func(i *gitea.Issue) bool { return !issueInReach(env, i) })
			view.OutOfReach += len(issues) - len(shown)
			return forge.Map(shown, func(i *gitea.Issue) issueRow {
				row := issueRowOf(i)
				row.Repo = i.Repository.FullName
				return row
			})
		}
		view.Needs, view.Blocks = rows(needs), rows(blocks)
		return view, err
	})

func issueInReach(env toolkit.Env, i *gitea.Issue) bool {
	return i != nil && i.Repository != nil && env.Owners.Allows(i.Repository.Owner)
}

type dependencyArgs struct {
	numberArgs
	On     int64      `json:"on"`
	OnRepo forge.Repo `json:"on_repo,omitzero"`
}

func (in dependencyArgs) other() gitea.IssueMeta {
	repo := cmp.Or(in.OnRepo, in.Repo)
	return gitea.IssueMeta{Index: in.On, Owner: repo.Owner, Name: repo.Name}
}

// A link is how two issues stand to each other.
type link int

const (
	unlinked link = iota
	dependsOn
	blocking
	sameIssue
)

// require refuses any other link than want. The forge would answer with a bare 500, name the wrong
// issue as missing, or let an issue depend on itself.
func (in dependencyArgs) require(ctx context.Context, env toolkit.Env, want link) error {
	repo := cmp.Or(in.OnRepo, in.Repo)
	other, _, err := env.Forge.Issues.GetIssue(ctx, repo.Owner, repo.Name, in.On)
	if err != nil {
		return err
	}
	needs, blocks, err := readDependencies(ctx, env, in.numberArgs)
	isOther := func(i *gitea.Issue) bool { return i.ID == other.ID }
	found, words := unlinked, "does not depend on that issue"
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(needs, isOther):
		found, words = dependsOn, "depends on that issue already"
	case slices.ContainsFunc(blocks, isOther):
		found, words = blocking, "blocks that issue, and so cannot depend on it"
	case repo.Key() == in.Key() && in.On == in.Number:
		found, words = sameIssue, "cannot depend on itself"
	}
	if found != want {
		return fmt.Errorf("#%d %s", in.Number, words)
	}
	return nil
}

var dependencyAdd = toolkit.Write("dependency_add", "Make issue number depend on issue on, of on_repo if that is another.",
	func(ctx context.Context, env toolkit.Env, in dependencyArgs) (toolkit.Receipt, error) {
		err := in.require(ctx, env, unlinked)
		if err == nil {
			_, _, err = env.Forge.Issues.CreateIssueDependency(ctx, in.Owner, in.Name, in.Number, in.other())
		}
		return toolkit.Receipt{Number: in.Number, Note: "dependency added"}, err
	})

var dependencyRemove = toolkit.Destroy("dependency_remove", "Undo dependency_add.",
	func(ctx context.Context, env toolkit.Env, in dependencyArgs) (toolkit.Receipt, error) {
		err := in.require(ctx, env, dependsOn)
		if err == nil {
			_, _, err = env.Forge.Issues.RemoveIssueDependency(ctx, in.Owner, in.Name, in.Number, in.other())
		}
		return toolkit.Receipt{Number: in.Number, Note: "dependency removed"}, err
	})
