package tools

import (
	"cmp"
	"context"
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

var dependencyList = toolkit.Read("dependency_list", "The issues that an issue depends on, and those that it blocks.",
	func(ctx context.Context, env toolkit.Env, in numberArgs) (view dependenciesView, _ error) {
		lists, err := parallel.Map([]forge.Lister[*gitea.Issue]{
			func(o gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
				return env.Forge.Issues.ListIssueDependencies(ctx, in.Owner, in.Name, in.Number, gitea.ListIssueDependenciesOptions{ListOptions: o})
			},
			func(o gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
				return env.Forge.Issues.ListIssueBlocks(ctx, in.Owner, in.Name, in.Number, gitea.ListIssueBlocksOptions{ListOptions: o})
			},
		}, forge.Lister[*gitea.Issue].All)
		rows := func(issues []*gitea.Issue) []issueRow {
			shown := slices.DeleteFunc(issues, func(i *gitea.Issue) bool { return !issueInReach(env, i) })
			view.OutOfReach += len(issues) - len(shown)
			return forge.Map(shown, func(i *gitea.Issue) issueRow {
				row := issueRowOf(i)
				row.Repo = i.Repository.FullName
				return row
			})
		}
		view.Needs, view.Blocks = rows(lists[0]), rows(lists[1])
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

var dependencyAdd = toolkit.Write("dependency_add", "Make issue number depend on issue on, of on_repo if that is another.",
	func(ctx context.Context, env toolkit.Env, in dependencyArgs) (toolkit.Receipt, error) {
		_, _, err := env.Forge.Issues.CreateIssueDependency(ctx, in.Owner, in.Name, in.Number, in.other())
		return toolkit.Receipt{Number: in.Number}, err
	})

var dependencyRemove = toolkit.Destroy("dependency_remove", "Undo dependency_add.",
	func(ctx context.Context, env toolkit.Env, in dependencyArgs) (toolkit.Receipt, error) {
		_, _, err := env.Forge.Issues.RemoveIssueDependency(ctx, in.Owner, in.Name, in.Number, in.other())
		return toolkit.Receipt{Number: in.Number, Deleted: true}, err
	})
