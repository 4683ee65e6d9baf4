package tools

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

// postArgs name an issue or a pull request, or else a comment.
type postArgs struct {
	forge.Repo `json:"repo"`
	Number     int64 `json:"number,omitempty"`
	CommentID  int64 `json:"comment_id,omitempty"`
}

var errNoPost = errors.New("give number or comment_id")

type reactionRow struct {
	Reaction string `json:"reaction"`
	User     string `json:"user"`
}

var reactionList = toolkit.Read("reaction_list", "List the reactions to an issue, a PR or a comment.",
	func(ctx context.Context, env toolkit.Env, in postArgs) (_ toolkit.List[reactionRow], err error) {
		var all []*gitea.Reaction
		switch {
		case in.CommentID != 0:
			all, _, err = env.Forge.Issues.GetIssueCommentReactions(ctx, in.Owner, in.Name, in.CommentID)
		case in.Number != 0:
			all, err = forge.List(func(o gitea.ListOptions) ([]*gitea.Reaction, *gitea.Response, error) {
				return env.Forge.Issues.ListIssueReactions(ctx, in.Owner, in.Name, in.Number, gitea.ListIssueReactionsOptions{ListOptions: o})
			}).All()
		default:
			err = errNoPost
		}
		return toolkit.List[reactionRow]{Rows: forge.Map(all, func(r *gitea.Reaction) reactionRow { return reactionRow{r.Reaction, forge.Login(r.User)} })}, err
	})

type reactionArgs struct {
	postArgs
	Reaction toolkit.Name `json:"reaction" doc:"+1, -1, laugh, hooray, confused, heart, rocket, eyes"`
}

func (in reactionArgs) reaction() string {
	return strings.ToLower(strings.Trim(string(in.Reaction), ":"))
}

var reactionAdd = toolkit.Write("reaction_add", "React to an issue, a PR or a comment.",
	func(ctx context.Context, env toolkit.Env, in reactionArgs) (_ toolkit.Receipt, err error) {
		switch {
		case in.CommentID != 0:
			_, _, err = env.Forge.Issues.PostIssueCommentReaction(ctx, in.Owner, in.Name, in.CommentID, in.reaction())
		case in.Number != 0:
			_, _, err = env.Forge.Issues.PostIssueReaction(ctx, in.Owner, in.Name, in.Number, in.reaction())
		default:
			err = errNoPost
		}
		return toolkit.Receipt{Number: in.Number, ID: in.CommentID, Name: in.reaction()}, in.orUnknown(ctx, env, err)
	})

// orUnknown tells an unknown reaction from a missing right: the forge answers both with 403.
func (in reactionArgs) orUnknown(ctx context.Context, env toolkit.Env, err error) error {
	if !forge.HasStatus(err, http.StatusForbidden) {
		return err
	}
	ui, _, unread := env.Forge.Settings.GetGlobalUISettings(ctx)
	if unread != nil {
		return err
	}
	_, unknown := forge.One("reaction", ui.AllowedReactions, func(name string) string { return name }, in.reaction())
	return cmp.Or(unknown, err)
}

var reactionRemove = toolkit.Destroy("reaction_remove", "Take back this account's reaction.",
	func(ctx context.Context, env toolkit.Env, in reactionArgs) (_ toolkit.Receipt, err error) {
		switch {
		case in.CommentID != 0:
			_, err = env.Forge.Issues.DeleteIssueCommentReaction(ctx, in.Owner, in.Name, in.CommentID, in.reaction())
		case in.Number != 0:
			_, err = env.Forge.Issues.DeleteIssueReaction(ctx, in.Owner, in.Name, in.Number, in.reaction())
		default:
			err = errNoPost
		}
		return toolkit.Receipt{Number: in.Number, ID: in.CommentID, Name: in.reaction(), Deleted: true}, err
	})
