package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strconv"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/toolkit"
)

type commentView struct {
	ID     int64         `json:"comment_id"`
	Author string        `json:"author"`
	Date   string        `json:"date"`
	Body   toolkit.Prose `json:"body"`
}

// readComments reads all of them: the forge does not page this list.
func readComments(ctx context.Context, env toolkit.Env, repo forge.Repo, number int64) ([]commentView, error) {
	comments, _, err := env.Forge.Issues.ListIssueComments(ctx, repo.Owner, repo.Name, number, gitea.ListIssueCommentOptions{})
	return forge.Map(comments, func(c *gitea.Comment) commentView {
		return commentView{c.ID, forge.Login(c.Poster), toolkit.Day(c.Created), toolkit.Prose(c.Body)}
	}), orNoIssue(ctx, env, repo, number, err)
}

// orNoIssue tells a missing issue from a failure: the forge's comment routes answer both with 500.
func orNoIssue(ctx context.Context, env toolkit.Env, repo forge.Repo, number int64, err error) error {
	if forge.HasStatus(err, http.StatusInternalServerError) {
		if _, _, missing := env.Forge.Issues.GetIssue(ctx, repo.Owner, repo.Name, number); forge.NotFound(missing) {
			return missing
		}
	}
	return err
}

type commentListArgs struct {
	numberArgs
	toolkit.Paging
}

var issueListComments = toolkit.Read("issue_list_comments", "List comments.",
	func(ctx context.Context, env toolkit.Env, in commentListArgs) (toolkit.List[commentView], error) {
		comments, err := readComments(ctx, env, in.Repo, in.Number)
		return toolkit.Sliced(in.Paging, comments, func(c commentView) commentView { return c }), err
	})

type commentArgs struct {
	numberArgs
	Body toolkit.Remark `json:"body"`
}

var errBlankBody = errors.New("body is blank")

func postComment(ctx context.Context, env toolkit.Env, in commentArgs) (toolkit.Receipt, error) {
	if in.Body == "" {
		return toolkit.Receipt{}, errBlankBody
	}
	receipt, err := in.receipt(env.Forge.Issues.CreateIssueComment(ctx, in.Owner, in.Name, in.Number, gitea.CreateIssueCommentOption{Body: string(in.Body)}))
	return receipt, orNoIssue(ctx, env, in.Repo, in.Number, err)
}

func (in commentArgs) receipt(c *gitea.Comment, _ *gitea.Response, err error) (toolkit.Receipt, error) {
	if err != nil {
		return toolkit.Receipt{}, err
	}
	return toolkit.Receipt{Number: in.Number, ID: c.ID, URL: c.HTMLURL}, nil
}

var prComment = toolkit.Write("pr_comment", "Comment on a PR.", postComment)

type issueCommentArgs struct {
	commentArgs
	CommentID int64 `json:"comment_id,omitempty"`
}

var issueComment = toolkit.Write("issue_comment", "Comment on an issue or PR; comment_id edits your own.",
	func(ctx context.Context, env toolkit.Env, in issueCommentArgs) (toolkit.Receipt, error) {
		if in.CommentID == 0 || in.Body == "" {
			return postComment(ctx, env, in.commentArgs)
		}
		if err := ownComment(ctx, env, in.numberArgs, in.CommentID); err != nil {
			return toolkit.Receipt{}, err
		}
		return in.receipt(env.Forge.Issues.EditIssueComment(ctx, in.Owner, in.Name, in.CommentID, gitea.EditIssueCommentOption{Body: string(in.Body)}))
	})

// ownComment refuses a comment that is elsewhere or someone else's: the forge lets a writer change any.
func ownComment(ctx context.Context, env toolkit.Env, on numberArgs, id int64) error {
	var c *gitea.Comment
	var me forge.Account
	err := parallel.Run(
		func() (err error) {
			c, _, err = env.Forge.Issues.GetIssueComment(ctx, on.Owner, on.Name, id)
			return err
		},
		func() (err error) { me, err = env.Forge.Me(ctx); return err },
	)
	switch {
	case err != nil:
		return err
	case path.Base(cmp.Or(c.IssueURL, c.PRURL)) != strconv.FormatInt(on.Number, 10):
		return fmt.Errorf("comment %d is not on #%d", id, on.Number)
	case c.Poster == nil || c.Poster.ID != me.ID:
		return policy.Refusef("comment %d is by %s, and only the acting account's own (%s) can be changed", id, forge.Login(c.Poster), me.Login)
	}
	return nil
}

type commentDeleteArgs struct {
	numberArgs
	CommentID int64 `json:"comment_id"`
}

var commentDelete = toolkit.Destroy("comment_delete", "Delete one of your own comments.",
	func(ctx context.Context, env toolkit.Env, in commentDeleteArgs) (toolkit.Receipt, error) {
		if err := ownComment(ctx, env, in.numberArgs, in.CommentID); err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Number: in.Number, ID: in.CommentID, Deleted: true}, failed(env.Forge.Issues.DeleteIssueComment(ctx, in.Owner, in.Name, in.CommentID))
	})
