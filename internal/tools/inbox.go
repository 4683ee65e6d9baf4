package tools

import (
	"cmp"
	"context"
	"slices"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type inboxArgs struct {
	Page int `json:"page,omitempty"`
}

type inboxRow struct {
	Repo     string        `json:"repo"`
	Number   int64         `json:"number,omitempty"`
	Title    string        `json:"title"`
	Type     string        `json:"type,omitempty"`
	Author   string        `json:"author,omitempty"`
	Updated  string        `json:"updated"`
	CIStatus forge.CIState `json:"ci_status,omitempty"`
	ID       int64         `json:"id,omitempty"`
}

type inboxView struct {
	Account       string           `json:"account"`
	Empty         []string         `json:"empty,omitempty"` // a list that could not be read is not among them
	Unread        []toolkit.Unread `json:"not_read,omitempty"`
	Reviews       []inboxRow       `json:"reviews_requested,omitempty"`
	Assigned      []inboxRow       `json:"assigned,omitempty"`
	Own           []inboxRow       `json:"own_prs,omitempty"`
	Notifications []inboxRow       `json:"unread_notifications,omitempty"`
	More          toolkit.More     `json:"-"`
}

var inbox = toolkit.Read("inbox", "This account's review requests, assigned issues, own PRs and notifications.",
	func(ctx context.Context, env toolkit.Env, in inboxArgs) (v inboxView, meErr error) {
		var reviews, assigned, own, notifications toolkit.List[inboxRow]
		page := toolkit.Paging{Page: in.Page}
		v.Unread = toolkit.Gather(
			toolkit.Part("account", func() error {
				var me forge.Account
				me, meErr = env.Forge.Me(ctx)
				v.Account = me.Login
				return meErr
			}),
			toolkit.Part("reviews_requested", func() (err error) {
				reviews, err = waiting(ctx, env, page, gitea.ListIssueOption{Type: gitea.IssueTypePull, ReviewRequested: true})
				return err
			}),
			toolkit.Part("assigned", func() (err error) {
				assigned, err = waiting(ctx, env, page, gitea.ListIssueOption{Assigned: true})
				return err
			}),
			toolkit.Part("own_prs", func() (err error) {
				own, err = waiting(ctx, env, page, gitea.ListIssueOption{Type: gitea.IssueTypePull, Created: true})
				return cmp.Or(err, addCI(ctx, env, own.Rows))
			}),
			toolkit.Part("unread_notifications", func() (err error) {
				notifications, err = listNotifications(ctx, env, notificationListArgs{Status: "unread", Paging: page})
				return err
			}),
		)
		v.Reviews, v.Assigned, v.Own, v.Notifications = reviews.Rows, assigned.Rows, own.Rows, notifications.Rows
		v.Empty = those(v.empty("reviews_requested", v.Reviews), v.empty("assigned", v.Assigned), v.empty("own_prs", v.Own), v.empty("unread_notifications", v.Notifications))
		v.More = cmp.Or(reviews.More, assigned.More, own.More, notifications.More)
		if len(reviews.Rows)+len(assigned.Rows)+len(own.Rows)+len(notifications.Rows) > 0 { // worth having without the name
			meErr = nil
		}
		return v, meErr
	})

func (v inboxView) empty(part string, rows []inboxRow) flag {
	return flag{part, len(rows) == 0 && !slices.ContainsFunc(v.Unread, func(u toolkit.Unread) bool { return u.Part == part })}
}

// waiting lists open issues and pull requests, of all owners in reach, by their relation to the account.
func waiting(ctx context.Context, env toolkit.Env, page toolkit.Paging, options gitea.ListIssueOption) (toolkit.List[inboxRow], error) {
	options.State = gitea.StateOpen
	options.Owner, _ = env.Owners.Only()
	return toolkit.Filtered(page, func(o gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
		options.ListOptions = o
		return env.Forge.Issues.ListIssues(ctx, options)
	}, func(i *gitea.Issue) bool { return issueInReach(env, i) }, func(i *gitea.Issue) inboxRow {
		row := inboxRow{Repo: i.Repository.FullName, Number: i.Index, Title: i.Title, Updated: toolkit.Day(i.Updated)}
		if !options.Created {
			row.Author = forge.Login(i.Poster)
		}
		if options.Assigned && i.PullRequest != nil {
			row.Type = "Pull"
		}
		return row
	})
}

// addCI costs two requests a row: no route gives the heads or the statuses of several pull requests.
func addCI(ctx context.Context, env toolkit.Env, pulls []inboxRow) error {
	states, err := parallel.Map(pulls, func(row inboxRow) (forge.CIState, error) {
		repo := forge.RepoNamed(row.Repo)
		head, err := pullHead(ctx, env, repo, row.Number)
		if err != nil {
			return forge.CIUnknown, err
		}
		ci, err := env.Forge.CI(ctx, repo, head)
		return ci.State, err
	})
	for i, state := range states {
		pulls[i].CIStatus = state
	}
	return err
}
