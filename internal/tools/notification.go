package tools

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type notificationListArgs struct {
	Repo   forge.Repo               `json:"repo,omitzero"`
	Status gitea.NotificationStatus `json:"status,omitempty" enum:"unread,read,pinned" default:"unread"`
	toolkit.Paging
}

func (in notificationListArgs) list(ctx context.Context, env toolkit.Env) forge.Lister[*gitea.NotificationThread] {
	return func(o gitea.ListOptions) ([]*gitea.NotificationThread, *gitea.Response, error) {
		options := gitea.ListNotificationOptions{ListOptions: o, Status: []gitea.NotificationStatus{in.Status}}
		if in.Repo.Name != "" {
			return env.Forge.Notifications.ListByRepo(ctx, in.Repo.Owner, in.Repo.Name, options)
		}
		return env.Forge.Notifications.List(ctx, options)
	}
}

var notificationList = toolkit.Read("notification_list", "List this account's notifications, unread by default.", listNotifications)

func listNotifications(ctx context.Context, env toolkit.Env, in notificationListArgs) (toolkit.List[inboxRow], error) {
	inReach := func(n *gitea.NotificationThread) bool { return n.Subject != nil && env.Forge.InReach(n.Repository) }
	return toolkit.Filtered(in.Paging, in.list(ctx, env), inReach, func(n *gitea.NotificationThread) inboxRow {
		row := inboxRow{Repo: n.Repository.FullName, Title: n.Subject.Title, Type: string(n.Subject.Type), Updated: toolkit.Day(n.UpdatedAt), ID: n.ID}
		if row.Type == "Issue" || row.Type == "Pull" {
			row.Number, _ = strconv.ParseInt(path.Base(n.Subject.URL), 10, 64) // what is no number shows as none
		}
		return row
	})
}

type markArgs struct {
	Repo forge.Repo `json:"repo,omitzero"`
	IDs  []int64    `json:"ids,omitempty" max:"50"`
	All  bool       `json:"all,omitempty"`
}

// The forge's own "all" would reach other owners, and an id says nothing of its repository, so both go by the list.
var notificationMarkRead = toolkit.Write("notification_mark_read", "Mark notifications as read: ids, or all (of repo, if given).",
	func(ctx context.Context, env toolkit.Env, in markArgs) (toolkit.Receipt, error) {
		if in.All == (len(in.IDs) > 0) {
			return toolkit.Receipt{}, errors.New("give either ids or all")
		}
		unread, err := notificationListArgs{Repo: in.Repo, Status: "unread"}.list(ctx, env).All()
		if err != nil {
			return toolkit.Receipt{}, err
		}
		ids := forge.Map(slices.DeleteFunc(unread, func(n *gitea.NotificationThread) bool {
			return !env.Forge.InReach(n.Repository) || !in.All && !slices.Contains(in.IDs, n.ID)
		}), func(n *gitea.NotificationThread) int64 { return n.ID })
		receipt := toolkit.Receipt{Note: fmt.Sprintf("%d marked", len(ids))}
		if others := slices.DeleteFunc(in.IDs, func(id int64) bool { return slices.Contains(ids, id) }); len(others) > 0 {
			receipt.Note += fmt.Sprintf("; %v are not among the unread", others)
		}
		if _, err := parallel.Map(ids, func(id int64) (*gitea.NotificationThread, error) {
			marked, _, err := env.Forge.Notifications.MarkReadByID(ctx, id)
			return marked, err
		}); err != nil {
			return toolkit.Receipt{}, fmt.Errorf("some may be marked; the same call again marks the rest: %w", err)
		}
		return receipt, nil
	})
