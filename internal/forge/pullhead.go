package forge

import (
	"context"
	"errors"
	"fmt"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/parallel"
)

// PullHead returns the last commit of a pull request. Once that is merged, its own description
// follows whatever branch has the name of its head.
func (c *Client) PullHead(ctx context.Context, repo Repo, number int64) (Revision, error) {
	refs, err := c.refs(ctx, repo, fmt.Sprintf("pull/%d/head", number))
	if err != nil {
		return Revision{}, err
	}
	if len(refs) == 0 {
		return Revision{}, fmt.Errorf("the forge has lost the commits of #%d", number)
	}
	return Revision{Repo: repo, Commit: refs[0].Object.SHA}, nil
}

// DeleteMergedBranch deletes the head branch of a merged pull request, unless it has gone on since.
func (c *Client) DeleteMergedBranch(ctx context.Context, repo Repo, pr *gitea.PullRequest) error {
	if pr.Head.Repository == nil {
		return nil
	}
	var tip, merged Revision
	var found bool
	from := RepoOf(pr.Head.Repository)
	err := parallel.Run(
		func() (err error) { tip, found, err = c.Branch(ctx, from, pr.Head.Name); return err },
		func() (err error) { merged, err = c.PullHead(ctx, repo, pr.Index); return err },
	)
	switch {
	case err != nil || !found:
		return err
	case tip.Commit != merged.Commit:
		return errors.New("it has commits that were not merged")
	}
	_, _, err = c.Repositories.DeleteRepoBranch(ctx, from.Owner, from.Name, pr.Head.Name)
	return err
}

// PullsBetween lists the pull requests, open or not, from one branch of a repository into another.
func (c *Client) PullsBetween(ctx context.Context, repo Repo, head, base string) ([]*gitea.PullRequest, error) {
	// The cheap route gives only one, but most often shows that there is none, or the open one.
	one, _, err := get[*gitea.PullRequest](ctx, c, repo.route("pulls", base, head))
	switch {
	case NotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case one.State == gitea.StateOpen:
		return []*gitea.PullRequest{one}, nil
	}
	var pulls []*gitea.PullRequest
	for pr, err := range List(func(o gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		return c.PullRequests.ListRepoPullRequests(ctx, repo.Owner, repo.Name, gitea.ListPullRequestsOptions{ListOptions: o, State: gitea.StateAll, BaseBranch: base})
	}).Each() {
		if err != nil {
			return nil, err
		}
		if pr.Head.Name == head && pr.Base.Name == base && pr.Head.RepoID == pr.Base.RepoID {
			pulls = append(pulls, pr)
		}
		if pr.Index <= one.Index { // newest first, and that route gives the oldest
			break
		}
	}
	return pulls, nil
}
