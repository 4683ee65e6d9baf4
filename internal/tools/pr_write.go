package tools

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/toolkit"
)

// prFields are what a pull request is given when it is opened, and may be given again.
type prFields struct {
	Base      toolkit.Ref    `json:"base,omitempty"`
	Draft     *bool          `json:"draft,omitempty"`
	Reviewers []toolkit.Name `json:"reviewers,omitempty"`
	Labels    []toolkit.Name `json:"labels,omitempty"`
}

// lookUp resolves the labels and reviewers while also runs.
func (f prFields) lookUp(ctx context.Context, env toolkit.Env, repo forge.Repo, also ...func() error) (t triage, reviewers []string, _ error) {
	err := parallel.Run(append(also,
		func() (err error) { t, err = triageArgs{Labels: f.Labels}.lookUp(ctx, env, repo, nil, nil); return err },
		func() (err error) {
			reviewers, err = env.Forge.Reviewers(ctx, repo, toolkit.Strings(f.Reviewers))
			return err
		},
	)...)
	return t, reviewers, err
}

type prCreateArgs struct {
	forge.Repo `json:"repo"`
	Head       toolkit.Name  `json:"head"`
	Title      toolkit.Title `json:"title"`
	Body       toolkit.Body  `json:"body,omitempty"`
	prFields
}

var prCreate = toolkit.Write("pr_create", "Open a PR from the branch head (owner:branch for a fork).",
	func(ctx context.Context, env toolkit.Env, in prCreateArgs) (toolkit.Receipt, error) {
		if err := checkHead(env, string(in.Head)); err != nil {
			return toolkit.Receipt{}, fmt.Errorf("head: %w", err)
		}
		options := gitea.CreatePullRequestOption{Head: string(in.Head), Base: string(in.Base), Title: string(in.Title), Body: string(in.Body)}
		t, reviewers, err := in.lookUp(ctx, env, in.Repo, func() (err error) {
			if in.Base == "" {
				options.Base, err = env.Forge.DefaultBranch(ctx, in.Repo)
			}
			return err
		})
		if err != nil {
			return toolkit.Receipt{}, err
		}
		if options.Labels = forge.Map(t.set, forge.LabelID); in.Draft != nil {
			options.Title = forge.DraftTitle(options.Title, *in.Draft)
		}
		pr, _, err := env.Forge.PullRequests.CreatePullRequest(ctx, in.Owner, in.Name, options)
		if err != nil {
			return toolkit.Receipt{}, whyNotOpened(ctx, env, in.Repo, options, err)
		}
		var steps toolkit.Steps
		steps.Did("opened #%d", pr.Index)
		steps.Do(len(reviewers) > 0, "the reviewers", func() error { return setReviewers(ctx, env, in.Repo, pr, reviewers) })
		return prReceipt(pr, t), steps.Err()
	})

// Despite its name, this is the pull request's number.
var existingPull = regexp.MustCompile(`already exists.*issue_id: (\d+)`)

// whyNotOpened names the pull request that is in the way, or the branch that is missing.
func whyNotOpened(ctx context.Context, env toolkit.Env, repo forge.Repo, options gitea.CreatePullRequestOption, err error) error {
	if open := existingPull.FindStringSubmatch(err.Error()); open != nil {
		return fmt.Errorf("#%s is already open from %s into %s; pr_edit changes it", open[1], options.Head, options.Base)
	}
	if !forge.NotFound(err) {
		return err
	}
	for _, branch := range []string{options.Base, options.Head} {
		if strings.Contains(branch, ":") {
			return fmt.Errorf("head: no fork has the branch %q, or pull requests are off: %w", branch, err)
		}
		if _, found, readErr := env.Forge.Branch(ctx, repo, branch); !found && readErr == nil {
			return fmt.Errorf("there is no branch %q; branch_list names them: %w", branch, err)
		}
	}
	return fmt.Errorf("pull requests may be off: %w", err)
}

func checkHead(env toolkit.Env, head string) error {
	if fork, branch, ok := strings.Cut(head, ":"); ok {
		owner, _, _ := strings.Cut(fork, "/")
		return cmp.Or(env.Owners.Check(owner), forge.CheckRef(branch))
	}
	return forge.CheckRef(head)
}

func prReceipt(pr *gitea.PullRequest, t triage) toolkit.Receipt {
	return toolkit.Receipt{Number: pr.Index, State: prState(pr), URL: pr.HTMLURL, Note: t.dropped(&gitea.Issue{Labels: pr.Labels})}
}

// setReviewers asks names for a review, and withdraws the request from all others.
func setReviewers(ctx context.Context, env toolkit.Env, repo forge.Repo, pr *gitea.PullRequest, names []string) error {
	if len(names) > 0 {
		if _, err := env.Forge.PullRequests.CreateReviewRequests(ctx, repo.Owner, repo.Name, pr.Index, gitea.PullReviewRequestOptions{Reviewers: names}); err != nil {
			return err
		}
	}
	others := slices.DeleteFunc(logins(pr.RequestedReviewers), func(name string) bool { return slices.Contains(names, name) })
	if len(others) == 0 {
		return nil
	}
	_, err := env.Forge.PullRequests.DeleteReviewRequests(ctx, repo.Owner, repo.Name, pr.Index, gitea.PullReviewRequestOptions{Reviewers: others})
	return err
}

type prEditArgs struct {
	numberArgs
	Title *toolkit.Title `json:"title,omitempty"`
	Body  *toolkit.Body  `json:"body,omitempty"`
	prFields
	State        string `json:"state,omitempty" enum:"open,closed"`
	UpdateBranch bool   `json:"update_branch,omitempty"`
}

var prEdit = toolkit.Destroy("pr_edit", "Edit a PR; update_branch merges its base into it.",
	func(ctx context.Context, env toolkit.Env, in prEditArgs) (toolkit.Receipt, error) {
		rewrites := in.Title != nil || in.Body != nil || in.Draft != nil || in.Base != "" || in.State != ""
		switch {
		case in.Title != nil && *in.Title == "":
			return toolkit.Receipt{}, errNoTitle
		case !rewrites && !in.UpdateBranch && in.Reviewers == nil && in.Labels == nil:
			return toolkit.Receipt{}, errNoChange
		}
		var pr *gitea.PullRequest
		t, reviewers, err := in.lookUp(ctx, env, in.Repo, func() (err error) {
			pr, _, err = env.Forge.PullRequests.GetPullRequest(ctx, in.Owner, in.Name, in.Number)
			return err
		})
		if err != nil {
			return toolkit.Receipt{}, err
		}
		if in.UpdateBranch {
			if err := mayUpdateBranch(ctx, env, pr); err != nil {
				return toolkit.Receipt{}, err
			}
		}
		var steps toolkit.Steps
		steps.Do(rewrites, "the title, body, base and state", func() error {
			edited, _, err := env.Forge.PullRequests.EditPullRequest(ctx, in.Owner, in.Name, in.Number, in.options(pr))
			if err == nil {
				pr = edited
			}
			return err
		})
		steps.Do(t.relabels(), "the labels", func() error {
			issue := &gitea.Issue{Index: pr.Index, Labels: pr.Labels}
			defer func() { pr.Labels = issue.Labels }()
			return t.relabel(ctx, env, in.Repo, issue)
		})
		steps.Do(reviewers != nil, "the reviewers", func() error { return setReviewers(ctx, env, in.Repo, pr, reviewers) })
		steps.Do(in.UpdateBranch, "update_branch", func() error { return updateBranch(ctx, env, in.Repo, pr) })
		return prReceipt(pr, t), steps.Err()
	})

func (in prEditArgs) options(pr *gitea.PullRequest) gitea.EditPullRequestOption {
	options := gitea.EditPullRequestOption{Body: optional(in.Body), Base: string(in.Base)}
	if in.Title != nil || in.Draft != nil {
		title := *cmp.Or(optional(in.Title), &pr.Title)
		// A new title leaves a draft a draft.
		options.Title = forge.DraftTitle(title, *cmp.Or(in.Draft, new(pr.Draft || forge.IsDraft(title))))
	}
	if in.State != "" {
		options.State = new(gitea.StateType(in.State))
	}
	return options
}

func mayUpdateBranch(ctx context.Context, env toolkit.Env, pr *gitea.PullRequest) error {
	if !env.Forge.InReach(pr.Head.Repository) {
		return policy.Refusef("update_branch would push to a fork that is gone, or whose owner is not allowed (GITEA_MCP_ALLOWED_OWNERS)")
	}
	return env.Gate.CheckCommit(ctx, forge.RepoOf(pr.Head.Repository), pr.Head.Name, nil)
}

func updateBranch(ctx context.Context, env toolkit.Env, repo forge.Repo, pr *gitea.PullRequest) error {
	if pr.MergeBase == pr.Base.Sha { // the forge would fail
		return nil
	}
	_, err := env.Forge.PullRequests.UpdatePullRequest(ctx, repo.Owner, repo.Name, pr.Index)
	if forge.HasStatus(err, http.StatusConflict) {
		if paths, readErr := change.Contested(ctx, env.Code, repo, pr); readErr == nil {
			return fmt.Errorf("the branch conflicts with %s; changed on both sides: %q. To resolve it, %s", pr.Base.Ref, paths, change.WayOut)
		}
	}
	return err
}
