package change

import (
	"context"
	"slices"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
)

// WayOut says how to resolve a conflict with the tools at hand.
const WayOut = "take the base's side (file_write_branch, each file with ref set to the base), then pr_edit with update_branch, then make the edits again"

// Contested lists the files that a pull request and its base have both changed, in different ways.
// The forge says only that it cannot merge, which also means that it is still checking.
func Contested(ctx context.Context, code *snapshot.Store, repo forge.Repo, pr *gitea.PullRequest) ([]string, error) {
	if pr.MergeBase == "" || pr.MergeBase == pr.Base.Sha {
		return nil, nil
	}
	sides, err := code.Trees(ctx, repo, pr.MergeBase, pr.Base.Sha, pr.Head.Sha)
	if err != nil {
		return nil, err
	}
	fork, base, head := sides[0], sides[1], sides[2]
	return slices.DeleteFunc(fork.Changed(head), func(path string) bool {
		before, _ := fork.Find(path)
		theirs, _ := base.Find(path)
		ours, _ := head.Find(path)
		return theirs == before || theirs == ours
	}), nil
}
