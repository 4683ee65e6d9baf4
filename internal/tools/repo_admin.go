package tools

import (
	"cmp"
	"context"
	"errors"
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
		if in.MergeStyles != nil && len(in.MergeStyles) == 0 {
			return toolkit.Receipt{}, errors.New("merge_styles: give at least one")
		}
		old, _, err := env.Forge.Repositories.GetRepo(ctx, in.Owner, in.Name)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		options := in.options(old)
		if !*options.HasPullRequests && (in.MergeStyles != nil || in.DefaultMergeStyle != nil) {
			return toolkit.Receipt{}, errors.New("a merge style needs pull requests; add pulls to features")
		}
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
	allows := func(style string) *bool {
		if in.MergeStyles == nil {
			return nil
		}
		return new(containsFold(in.MergeStyles, style))
	}
	on := in.Features
	o := gitea.EditRepoOption{
		AllowMerge: allows("merge"), AllowSquash: allows("squash"),
		AllowRebase: allows("rebase"), AllowRebaseMerge: allows("rebase-merge"),
		AllowFastForwardOnlyMerge: allows("fast-forward-only"), DefaultMergeStyle: in.DefaultMergeStyle,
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
		if refusal := env.Gate.CheckNewDefault(); refusal != nil { // any branch could then take the default's name
			repo, _, err := env.Forge.Repositories.GetRepo(ctx, in.Owner, in.Name)
			if err != nil || repo.DefaultBranch == in.branch() {
				return toolkit.Receipt{}, cmp.Or(err, refusal)
			}
		}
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
