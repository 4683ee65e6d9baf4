package tools

import (
	"context"
	"fmt"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

// confirmed guards what cannot be undone.
func confirmed(confirm, name string) error {
	if !strings.EqualFold(strings.TrimSpace(confirm), name) {
		return fmt.Errorf("nothing was deleted: confirm must be the full name, %q", name)
	}
	return nil
}

type repoDeleteArgs struct {
	forge.Repo `json:"repo"`
	Confirm    string `json:"confirm" doc:"owner/name again"`
}

var repoDelete = toolkit.Destroy("repo_delete", "Delete a repository for good, with its issues and history.",
	func(ctx context.Context, env toolkit.Env, in repoDeleteArgs) (toolkit.Receipt, error) {
		if err := confirmed(in.Confirm, in.String()); err != nil {
			return toolkit.Receipt{}, err
		}
		defer env.Forge.Forget(in.Repo)
		return toolkit.Receipt{Repo: in.String(), Deleted: true}, failed(env.Forge.Repositories.DeleteRepo(ctx, in.Owner, in.Name))
	})

type repoSettingsArgs struct {
	forge.Repo        `json:"repo"`
	DefaultBranch     toolkit.Ref       `json:"default_branch,omitempty"`
	MergeStyles       []string          `json:"merge_styles,omitempty" enum:"merge,squash,rebase,rebase-merge,fast-forward-only" doc:"all that are allowed"`
	DefaultMergeStyle *gitea.MergeStyle `json:"default_merge_style,omitempty" enum:"merge,squash,rebase,rebase-merge,fast-forward-only"`
	Features          []string          `json:"features,omitempty" enum:"issues,pulls,wiki,releases,actions" doc:"all that are on"`
}

var repoSettingsUpdate = toolkit.Destroy("repo_settings_update", "Change a repository's default branch, merge styles or features.",
	func(ctx context.Context, env toolkit.Env, in repoSettingsArgs) (toolkit.Receipt, error) {
		if in.DefaultBranch == "" && in.MergeStyles == nil && in.DefaultMergeStyle == nil && in.Features == nil {
			return toolkit.Receipt{}, errNoChange
		}
		old, _, err := env.Forge.Repositories.GetRepo(ctx, in.Owner, in.Name)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		options := in.options(old)
		if in.DefaultBranch != "" {
			// The forge ignores a branch that does not exist.
			branch, err := env.Forge.Resolve(ctx, in.Repo, "refs/heads/"+strings.TrimPrefix(string(in.DefaultBranch), "refs/heads/"))
			if err == nil {
				err = env.Gate.CheckNewDefault()
			}
			if err != nil {
				return toolkit.Receipt{}, err
			}
			options.DefaultBranch = &branch.Branch
			defer env.Forge.Forget(in.Repo)
		}
		return repoReceipt(env.Forge.Repositories.EditRepo(ctx, in.Owner, in.Name, options))
	})

func (in repoSettingsArgs) options(old *gitea.Repository) gitea.EditRepoOption {
	// has is nil where the list is absent, or would change nothing: switching a feature on again resets its settings.
	has := func(list []string, name string, before bool) *bool {
		if wanted := containsFold(list, name); list != nil && wanted != before {
			return &wanted
		}
		return nil
	}
	styles, on := in.MergeStyles, in.Features
	o := gitea.EditRepoOption{
		AllowMerge: has(styles, "merge", old.AllowMerge), AllowSquash: has(styles, "squash", old.AllowSquash),
		AllowRebase: has(styles, "rebase", old.AllowRebase), AllowRebaseMerge: has(styles, "rebase-merge", old.AllowRebaseMerge),
		AllowFastForwardOnlyMerge: has(styles, "fast-forward-only", old.AllowFastForwardOnlyMerge), DefaultMergeStyle: in.DefaultMergeStyle,
		HasIssues: has(on, "issues", old.HasIssues), HasPullRequests: has(on, "pulls", old.HasPullRequests), HasWiki: has(on, "wiki", old.HasWiki),
		HasReleases: has(on, "releases", old.HasReleases), HasActions: has(on, "actions", old.HasActions),
	}
	if o.HasPullRequests == nil { // without it the forge may ignore the styles
		o.HasPullRequests = &old.HasPullRequests
	}
	return o
}

type branchRenameArgs struct {
	branchArgs
	NewName toolkit.NewRef `json:"new_name"`
}

var branchRename = toolkit.Destroy("branch_rename", "Rename a branch.",
	func(ctx context.Context, env toolkit.Env, in branchRenameArgs) (toolkit.Receipt, error) {
		if err := env.Forge.CheckNewBranch(ctx, in.Repo, string(in.NewName)); err != nil {
			return toolkit.Receipt{}, err
		}
		defer env.Forge.Forget(in.Repo)
		_, _, err := env.Forge.Repositories.RenameRepoBranch(ctx, in.Owner, in.Name, in.branch(), gitea.RenameRepoBranchOption{Name: string(in.NewName)})
		return toolkit.Receipt{Branch: string(in.NewName)}, err
	})

type dismissArgs struct {
	numberArgs
	Review int64        `json:"review" doc:"its id, from pr_get"`
	Body   toolkit.Body `json:"body,omitempty"`
}

var reviewDismiss = toolkit.Destroy("review_dismiss", "Dismiss an approval or a request for changes.",
	func(ctx context.Context, env toolkit.Env, in dismissArgs) (toolkit.Receipt, error) {
		_, err := env.Forge.PullRequests.DismissPullReview(ctx, in.Owner, in.Name, in.Number, in.Review, gitea.DismissPullReviewOptions{Message: string(in.Body)})
		return toolkit.Receipt{Number: in.Number, ID: in.Review, State: "dismissed"}, err
	})
