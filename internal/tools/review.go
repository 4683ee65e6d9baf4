package tools

import (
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

func readReviews(ctx context.Context, env toolkit.Env, in numberArgs) (views []reviewView, _ []threadView, _ error) {
	reviews, err := env.Forge.Reviews(ctx, in.Repo, in.Number)
	if err != nil {
		return nil, nil, err
	}
	for _, r := range reviews {
		decides := r.State == gitea.ReviewStateApproved || r.State == gitea.ReviewStateRequestChanges
		if decides || r.State == gitea.ReviewStateComment && r.Body != "" {
			flags := those(flag{"stale", r.Stale}, flag{"dismissed", r.Dismissed})
			views = append(views, reviewView{r.ID, forge.Login(r.Reviewer), verdictOf(r.State), flags, toolkit.Prose(r.Body)})
		}
	}
	threads, err := env.Forge.Threads(ctx, in.Repo, in.Number, reviews)
	return views, forge.Map(threads, func(t forge.Thread) threadView {
		return threadView{t[0].ID, t[0].Path, t[0].LineNum, t[0].OldLineNum, t[0].Resolver != nil,
			forge.Map(t, func(c *gitea.PullReviewComment) replyView {
				return replyView{forge.Login(c.Reviewer), toolkit.Prose(c.Body)}
			})}
	}), err
}

type lineComment struct {
	Body    toolkit.Remark `json:"body"`
	Path    toolkit.Path   `json:"path,omitempty"`
	Line    int64          `json:"line,omitempty"`
	OldLine int64          `json:"old_line,omitempty"`
	ReplyTo int64          `json:"reply_to,omitempty"`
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
		options, earlier, err := in.prepare(ctx, env)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		review, _, err := env.Forge.PullRequests.CreatePullReview(ctx, in.Owner, in.Name, in.Number, options)
		if err == nil && review.State != options.State {
			err = fmt.Errorf("the forge took the review for %s", review.State)
		}
		if err != nil {
			return toolkit.Receipt{}, errors.Join(err, in.discardDraft(context.WithoutCancel(ctx), env, earlier))
		}
		return toolkit.Receipt{Number: in.Number, ID: review.ID, State: verdictOf(review.State), URL: review.HTMLURL}, nil
	})

// prepare checks the whole review first, since the forge stores its comments one by one.
// It also returns the reviews that are already there.
func (in reviewArgs) prepare(ctx context.Context, env toolkit.Env) (options gitea.CreatePullReviewOptions, earlier []*gitea.PullReview, err error) {
	options.State = gitea.ReviewStateType(strings.ToUpper(in.Verdict))
	if in.Verdict == "approve" {
		options.State = gitea.ReviewStateApproved // for "APPROVE" the forge leaves a draft
	}
	options.Body = string(in.Body)
	if in.Body == "" && len(in.Comments) == 0 {
		if options.Body, err = env.Author.SignBody(""); err != nil {
			return options, nil, err
		}
	}
	var threads []forge.Thread
	var diff snapshot.Diff
	if err := parallel.Run(func() (err error) {
		earlier, err = env.Forge.Reviews(ctx, in.Repo, in.Number)
		if err == nil && slices.ContainsFunc(in.Comments, func(c lineComment) bool { return c.ReplyTo != 0 }) {
			threads, err = env.Forge.Threads(ctx, in.Repo, in.Number, earlier)
		}
		return err
	}, func() (err error) {
		if slices.ContainsFunc(in.Comments, func(c lineComment) bool { return c.ReplyTo == 0 }) {
			diff, err = env.Code.PullDiff(ctx, in.Repo, in.Number)
		}
		return err
	}); err != nil {
		return options, nil, err
	}
	for i, c := range in.Comments {
		placed, err := c.place(diff, threads)
		if err != nil {
			return options, nil, fmt.Errorf("comments: item %d: %w", i+1, err)
		}
		options.Comments = append(options.Comments, placed)
	}
	return options, earlier, nil
}

// place puts a comment on its line. A reply is a comment on the line of its thread.
func (c lineComment) place(diff snapshot.Diff, threads []forge.Thread) (gitea.CreatePullReviewComment, error) {
	placed := gitea.CreatePullReviewComment{Body: string(c.Body), Path: string(c.Path), NewLineNum: c.Line, OldLineNum: c.OldLine}
	switch {
	case c.Body == "":
		return placed, errBlankBody
	case c.ReplyTo != 0:
		i := slices.IndexFunc(threads, func(t forge.Thread) bool { return t[0].ID == c.ReplyTo })
		if i < 0 {
			return placed, fmt.Errorf("reply_to: there is no thread %d; pr_get lists them", c.ReplyTo)
		}
		first := threads[i][0]
		placed.Path, placed.NewLineNum, placed.OldLineNum = first.Path, int64(first.LineNum), int64(first.OldLineNum)
	case c.Path == "" || (c.Line == 0) == (c.OldLine == 0):
		return placed, errors.New("give path with one of line and old_line, or reply_to")
	case !slices.ContainsFunc(diff, func(f snapshot.FileDiff) bool { return f.Path == placed.Path }):
		return placed, fmt.Errorf("the pull request does not change %q", c.Path)
	}
	return placed, nil
}

// discardDraft removes what a failed review left behind. Nobody else's draft is listed.
func (in reviewArgs) discardDraft(ctx context.Context, env toolkit.Env, earlier []*gitea.PullReview) error {
	reviews, err := env.Forge.Reviews(ctx, in.Repo, in.Number)
	for _, r := range reviews {
		isNew := !slices.ContainsFunc(earlier, func(e *gitea.PullReview) bool { return e.ID == r.ID })
		if isNew && r.State == gitea.ReviewStatePending && err == nil {
			_, err = env.Forge.PullRequests.DeletePullReview(ctx, in.Owner, in.Name, in.Number, r.ID)
		}
	}
	if err != nil && len(in.Comments) > 0 {
		return errors.New("a draft with some of the comments may be left on the pull request")
	}
	return nil
}
