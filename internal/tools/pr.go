package tools

import (
	"context"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type prView struct {
	Number    int64         `json:"number"`
	Title     string        `json:"title"`
	State     string        `json:"state"`
	Author    string        `json:"author"`
	Head      string        `json:"head"`
	SHA       string        `json:"sha"`
	Base      string        `json:"base"`
	CIStatus  forge.CIState `json:"ci_status"`
	Mergeable string        `json:"mergeable,omitempty"`
	Conflicts []string      `json:"changed_on_both_sides,omitempty"`
	Labels    []string      `json:"labels,omitempty"`
	Assignees []string      `json:"assignees,omitempty"`
	Awaited   []string      `json:"review_requested,omitempty"`
	Unread    string        `json:"not_read,omitempty"`
	Body      toolkit.Prose `json:"body"`
	Checks    []checkRow    `json:"checks_not_green,omitempty"`
	Files     []changeRow   `json:"files,omitempty"`
	Reviews   []reviewView  `json:"reviews,omitempty"`
	Threads   []threadView  `json:"threads,omitempty"`
	Comments  []commentView `json:"comments,omitempty"`
}

type checkRow struct {
	Check       string `json:"check"`
	State       string `json:"state"`
	Description string `json:"description,omitempty"`
	URL         string `json:"url,omitempty"`
}

func notGreen(ci forge.CI) []checkRow {
	return forge.Map(append(ci.In(forge.CIFailure), ci.In(forge.CIPending)...), func(s *gitea.Status) checkRow {
		return checkRow{s.Context, string(s.State), s.Description, forge.Redact(s.TargetURL)}
	})
}

var prGet = toolkit.Read("pr_get", "A PR's description, changed files, CI, reviews, threads and conflicts.",
	func(ctx context.Context, env toolkit.Env, in numberArgs) (view prView, _ error) {
		err := parallel.Run(
			func() error { return view.describe(ctx, env, in) },
			func() error { return view.readReviews(ctx, env, in) },
			func() (err error) { view.Comments, err = readComments(ctx, env, in.Repo, in.Number); return err },
			func() error {
				diff, err := env.Code.PullDiff(ctx, in.Repo, in.Number)
				if view.Files = forge.Map(diff, changeRowOf); err != nil { // the rest is worth having without it
					view.Unread = "the changed files: " + forge.Words(err)
				}
				return nil
			},
		)
		return view, err
	}).Long()

// describe fills in the pull request itself, and what follows from its head.
func (v *prView) describe(ctx context.Context, env toolkit.Env, in numberArgs) error {
	pr, _, err := env.Forge.PullRequests.GetPullRequest(ctx, in.Owner, in.Name, in.Number)
	if err != nil {
		return err
	}
	v.Number, v.Title, v.State, v.Author, v.Body = pr.Index, pr.Title, prState(pr), forge.Login(pr.Poster), toolkit.Prose(pr.Body)
	v.Head, v.SHA, v.Base = headName(env, pr), forge.Short(pr.Head.Sha), pr.Base.Ref
	v.Labels, v.Assignees = labelNames(pr.Labels), logins(pr.Assignees)
	return parallel.Run(func() error {
		ci, err := env.Forge.CI(ctx, in.Repo, pr.Head.Sha)
		v.CIStatus, v.Checks = ci.State, notGreen(ci)
		return err
	}, func() (err error) {
		if pr.State == gitea.StateOpen && !pr.Mergeable {
			v.Conflicts, err = change.Contested(ctx, env.Code, in.Repo, pr)
		}
		switch {
		case v.State != "open":
		case pr.Mergeable:
			v.Mergeable = "yes"
		case len(v.Conflicts) > 0:
			v.Mergeable = "no, probably a conflict: " + change.WayOut
		default:
			v.Mergeable = "the forge is still checking"
		}
		return err
	})
}

func prState(pr *gitea.PullRequest) string {
	return those(flag{"merged", pr.HasMerged}, flag{"closed", pr.State == gitea.StateClosed}, flag{"draft", pr.Draft}, flag{"open", true})[0]
}

// headName is the branch, behind its owner if that is a fork's. An owner out of reach is not named.
func headName(env toolkit.Env, pr *gitea.PullRequest) string {
	switch {
	case pr.Head.RepoID == pr.Base.RepoID:
		return pr.Head.Name
	case env.Forge.InReach(pr.Head.Repository):
		return forge.RepoOf(pr.Head.Repository).Owner + ":" + pr.Head.Name
	}
	return "(a fork that is gone or out of reach)"
}

// pullHead is the last commit of a pull request, as it is now.
func pullHead(ctx context.Context, env toolkit.Env, repo forge.Repo, number int64) (string, error) {
	pr, _, err := env.Forge.PullRequests.GetPullRequest(ctx, repo.Owner, repo.Name, number)
	if err != nil {
		return "", err
	}
	if pr.HasMerged {
		last, err := env.Forge.PullHead(ctx, repo, number)
		return last.Commit, err
	}
	return pr.Head.Sha, nil
}
