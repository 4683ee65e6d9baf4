package forge

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/parallel"
)

var draftMark = regexp.MustCompile(`(?i)^((WIP:|\[WIP\])\s*)+`)

// IsDraft reports whether a title marks a pull request as a draft, which is all that the forge goes by.
func IsDraft(title string) bool { return draftMark.MatchString(title) }

// DraftTitle marks or unmarks a title as a draft's.
func DraftTitle(title string, draft bool) string {
	if !draft {
		return draftMark.ReplaceAllString(title, "")
	}
	if IsDraft(title) {
		return title
	}
	return "WIP: " + title
}

// Reviews lists every review of a pull request, oldest first, requests for one included.
func (c *Client) Reviews(ctx context.Context, repo Repo, number int64) ([]*gitea.PullReview, error) {
	reviews, err := List(func(o gitea.ListOptions) ([]*gitea.PullReview, *gitea.Response, error) {
		return c.PullRequests.ListPullReviews(ctx, repo.Owner, repo.Name, number, gitea.ListPullReviewsOptions{ListOptions: o})
	}).All()
	slices.SortFunc(reviews, func(a, b *gitea.PullReview) int { return cmp.Compare(a.ID, b.ID) })
	return reviews, err
}

// Awaited names the people and teams who were asked for a review and have given none since.
// A pull request's own list of requested reviewers also holds everyone who has.
func Awaited(reviews []*gitea.PullReview) (names []string) {
	for _, r := range reviews {
		name := Login(r.Reviewer)
		if r.ReviewerTeam != nil {
			name = "team:" + r.ReviewerTeam.Name
		}
		if r.State != gitea.ReviewStatePending {
			names = slices.DeleteFunc(names, func(n string) bool { return n == name })
		}
		if r.State == gitea.ReviewStateRequestReview {
			names = append(names, name)
		}
	}
	return names
}

// A Thread is the comments on one line, oldest first. The forge has no id for it, so the first comment's serves.
type Thread []*gitea.PullReviewComment

// Threads reads the line comments of reviews. The forge gives them review by review only.
func (c *Client) Threads(ctx context.Context, repo Repo, number int64, reviews []*gitea.PullReview) ([]Thread, error) {
	reviews = slices.DeleteFunc(slices.Clone(reviews), func(r *gitea.PullReview) bool {
		return r.CodeCommentsCount == 0 || r.State == gitea.ReviewStatePending
	})
	lists, err := parallel.Map(reviews, func(r *gitea.PullReview) ([]*gitea.PullReviewComment, error) {
		comments, _, err := c.PullRequests.ListPullReviewComments(ctx, repo.Owner, repo.Name, number, r.ID)
		return comments, err
	})
	comments := slices.Concat(lists...)
	slices.SortFunc(comments, func(a, b *gitea.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	type place struct {
		path          string
		line, oldLine uint64
	}
	var threads []Thread
	index := map[place]int{}
	for _, comment := range comments {
		at := place{comment.Path, comment.LineNum, comment.OldLineNum}
		if _, ok := index[at]; !ok {
			index[at], threads = len(threads), append(threads, nil)
		}
		threads[index[at]] = append(threads[index[at]], comment)
	}
	return threads, err
}

// MergedAs lists the pull requests whose merge made one of commits, none of which is older than since.
func (c *Client) MergedAs(ctx context.Context, repo Repo, commits []string, since time.Time) (merged []*gitea.PullRequest, _ error) {
	closed := List(func(o gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		return c.PullRequests.ListRepoPullRequests(ctx, repo.Owner, repo.Name,
			gitea.ListPullRequestsOptions{ListOptions: o, State: gitea.StateClosed, Sort: "recentupdate"})
	})
	for pr, err := range closed.Each() {
		switch {
		case NotFound(err): // the repository has pull requests turned off
			return nil, nil
		case err != nil:
			return nil, err
		case pr.Updated.Before(since):
			return merged, nil
		case pr.MergedCommitID != nil && slices.Contains(commits, *pr.MergedCommitID):
			merged = append(merged, pr)
		}
	}
	return merged, nil
}
