package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

type reviewView struct {
	ID      int64         `json:"review"`
	Author  string        `json:"author"`
	Verdict string        `json:"verdict"`
	Flags   []string      `json:"flags,omitempty"`
	Body    toolkit.Prose `json:"body,omitempty"`
}

type threadView struct {
	ID       int64       `json:"thread"`
	Path     string      `json:"path"`
	Line     uint64      `json:"line,omitempty"`
	OldLine  uint64      `json:"old_line,omitempty"`
	Resolved bool        `json:"resolved,omitempty"`
	Comments []replyView `json:"comments"`
}

type replyView struct {
	Author string        `json:"author"`
	Body   toolkit.Prose `json:"body"`
}

func verdictOf(state gitea.ReviewStateType) string {
	if state == gitea.ReviewStateApproved {
		return "approve"
	}
	return strings.ToLower(string(state))
}

func (v *prView) readReviews(ctx context.Context, env toolkit.Env, in numberArgs) error {
	reviews, err := env.Forge.Reviews(ctx, in.Repo, in.Number)
	if err != nil {
		return err
	}
	v.Awaited = forge.Awaited(reviews)
	for _, r := range reviews {
		decides := r.State == gitea.ReviewStateApproved || r.State == gitea.ReviewStateRequestChanges
		if decides || r.State == gitea.ReviewStateComment && r.Body != "" {
			flags := those(flag{"stale", r.Stale}, flag{"dismissed", r.Dismissed})
			v.Reviews = append(v.Reviews, reviewView{r.ID, forge.Login(r.Reviewer), verdictOf(r.State), flags, toolkit.Prose(r.Body)})
		}
	}
	threads, err := env.Forge.Threads(ctx, in.Repo, in.Number, reviews)
	v.Threads = forge.Map(threads, func(t forge.Thread) threadView {
		return threadView{t[0].ID, t[0].Path, t[0].LineNum, t[0].OldLineNum, t[0].Resolver != nil,
			forge.Map(t, func(c *gitea.PullReviewComment) replyView {
				return replyView{forge.Login(c.Reviewer), toolkit.Prose(c.Body)}
			})}
	})
	return err
}

type reviewArgs struct {
	numberArgs
	Verdict  string         `json:"verdict" enum:"approve,request_changes,comment"`
	Body     toolkit.Remark `json:"body,omitempty"`
	Comments []lineComment  `json:"comments,omitempty" max:"100"`
}

var prReview = toolkit.Write("pr_review", "Submit a review. Each comment has path and line (old_line if removed), or reply_to (a thread id).",
	func(ctx context.Context, env toolkit.Env, in reviewArgs) (toolkit.Receipt, error) {
		if in.Body == "" && (in.Verdict == "request_changes" || in.Verdict == "comment" && len(in.Comments) == 0) {
			return toolkit.Receipt{}, fmt.Errorf("the verdict %s needs a body", in.Verdict)
		}
		// An account has one draft, so two callers of the service account would get each other's comments.
		done, err := env.Turns.Take(ctx, fmt.Sprint("review ", in.Key(), in.Number))
		if err != nil {
			return toolkit.Receipt{}, err
		}
		defer done()
		options, err := in.prepare(ctx, env)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		review, _, err := env.Forge.PullRequests.CreatePullReview(ctx, in.Owner, in.Name, in.Number, options)
		if err == nil && review.State != options.State {
			err = fmt.Errorf("the forge took the review for %s", review.State)
		}
		if err != nil {
			return toolkit.Receipt{}, errors.Join(err, in.discardDraft(context.WithoutCancel(ctx), env))
		}
		return toolkit.Receipt{Number: in.Number, ID: review.ID, State: verdictOf(review.State), URL: review.HTMLURL}, nil
	})

var errDraftInTheWay = errors.New("this account has a draft review here, which the forge would publish with this one; " +
	"try again if another call is just posting it, or else have it submitted or deleted on the forge's pages")

// prepare checks the whole review first, since the forge stores its comments one by one.
func (in reviewArgs) prepare(ctx context.Context, env toolkit.Env) (options gitea.CreatePullReviewOptions, err error) {
	options.State = gitea.ReviewStateType(strings.ToUpper(in.Verdict))
	if in.Verdict == "approve" {
		options.State = gitea.ReviewStateApproved // for "APPROVE" the forge leaves a draft
	}
	options.Body = string(in.Body)
	if in.Body == "" && len(in.Comments) == 0 {
		if options.Body, err = env.Author.SignBody(""); err != nil {
			return options, err
		}
	}
	var threads []forge.Thread
	var diff snapshot.Diff
	if err := parallel.Run(func() error {
		earlier, err := env.Forge.Reviews(ctx, in.Repo, in.Number)
		if err != nil {
			return err
		}
		if draft, err := ownDraft(ctx, env, earlier); err != nil || draft != nil {
			return cmp.Or(err, errDraftInTheWay)
		}
		if slices.ContainsFunc(in.Comments, func(c lineComment) bool { return c.ReplyTo != 0 }) {
			threads, err = env.Forge.Threads(ctx, in.Repo, in.Number, earlier)
		}
		return err
	}, func() (err error) {
		if slices.ContainsFunc(in.Comments, func(c lineComment) bool { return c.ReplyTo == 0 }) {
			diff, err = env.Code.PullDiff(ctx, in.Repo, in.Number)
		}
		return err
	}); err != nil {
		return options, err
	}
	for i, c := range in.Comments {
		placed, err := c.place(ctx, env, in.numberArgs, diff, threads)
		if err != nil {
			return options, fmt.Errorf("comments: item %d: %w", i+1, err)
		}
		options.Comments = append(options.Comments, placed)
	}
	return options, nil
}

// ownDraft finds the acting account's unsubmitted review. An admin is shown everyone's.
func ownDraft(ctx context.Context, env toolkit.Env, reviews []*gitea.PullReview) (*gitea.PullReview, error) {
	for _, r := range reviews {
		if r.State != gitea.ReviewStatePending {
			continue
		}
		if me, err := env.Forge.Me(ctx); err != nil || me.Login == forge.Login(r.Reviewer) {
			return r, err
		}
	}
	return nil, nil
}

// discardDraft removes what a failed review left behind.
func (in reviewArgs) discardDraft(ctx context.Context, env toolkit.Env) error {
	var draft *gitea.PullReview
	reviews, err := env.Forge.Reviews(ctx, in.Repo, in.Number)
	if err == nil {
		draft, err = ownDraft(ctx, env, reviews)
	}
	if err == nil && draft != nil {
		_, err = env.Forge.PullRequests.DeletePullReview(ctx, in.Owner, in.Name, in.Number, draft.ID)
	}
	if err != nil && len(in.Comments) > 0 {
		return errors.New("a draft with some of the comments may be left on the pull request")
	}
	return nil
}
