package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type timeListArgs struct {
	Repo   forge.Repo `json:"repo,omitzero"`
	Number int64      `json:"number,omitempty"`
	Since  time.Time  `json:"since,omitzero"`
	toolkit.Paging
}

type timeRow struct {
	ID     int64  `json:"id,omitempty"`
	Repo   string `json:"repo"`
	Number int64  `json:"number"`
	User   string `json:"user,omitempty"`
	Date   string `json:"date"`
	Time   string `json:"time"`
}

func span(seconds int64) string { return (time.Duration(seconds) * time.Second).String() }

var timeList = toolkit.Read("time_list", "List tracked time: of an issue, of a repo, or with neither this account's own.",
	func(ctx context.Context, env toolkit.Env, in timeListArgs) (toolkit.List[timeRow], error) {
		if in.Number != 0 && in.Repo.Name == "" {
			return toolkit.List[timeRow]{}, errors.New("number needs repo")
		}
		return toolkit.Filtered(in.Paging, func(o gitea.ListOptions) ([]*gitea.TrackedTime, *gitea.Response, error) {
			switch options := (gitea.ListTrackedTimesOptions{ListOptions: o, Since: in.Since}); {
			case in.Number != 0:
				return env.Forge.Issues.ListIssueTrackedTimes(ctx, in.Repo.Owner, in.Repo.Name, in.Number, options)
			case in.Repo.Name != "":
				return env.Forge.Issues.ListRepoTrackedTimes(ctx, in.Repo.Owner, in.Repo.Name, options)
			default:
				return env.Forge.Issues.ListMyTrackedTimes(ctx, options)
			}
		}, func(t *gitea.TrackedTime) bool { return issueInReach(env, t.Issue) }, func(t *gitea.TrackedTime) timeRow {
			return timeRow{t.ID, t.Issue.Repository.FullName, t.Issue.Index, t.UserName, toolkit.Day(t.Created), span(t.Time)}
		})
	})

type timeAddArgs struct {
	numberArgs
	Time string `json:"time" doc:"such as 1h30m"`
}

var timeAdd = toolkit.Write("time_add", "Track time on an issue.",
	func(ctx context.Context, env toolkit.Env, in timeAddArgs) (toolkit.Receipt, error) {
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(in.Time, " ", "")))
		if err != nil || d < time.Second {
			return toolkit.Receipt{}, fmt.Errorf("time: %.40q is not a second or more, with its unit, such as 1h30m", in.Time)
		}
		added, _, err := env.Forge.Issues.AddTime(ctx, in.Owner, in.Name, in.Number, gitea.AddTimeOption{Time: int64(d.Seconds())})
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Number: in.Number, ID: added.ID}, nil
	})

type timeDeleteArgs struct {
	numberArgs
	ID int64 `json:"id"`
}

var timeDelete = toolkit.Destroy("time_delete", "Delete an entry of time_list.",
	func(ctx context.Context, env toolkit.Env, in timeDeleteArgs) (toolkit.Receipt, error) {
		// The forge would delete the entry of that id wherever it is.
		found, _, err := forge.List(func(o gitea.ListOptions) ([]*gitea.TrackedTime, *gitea.Response, error) {
			return env.Forge.Issues.ListIssueTrackedTimes(ctx, in.Owner, in.Name, in.Number, gitea.ListTrackedTimesOptions{ListOptions: o})
		}).PageWhere(1, 1, func(t *gitea.TrackedTime) bool { return t.ID == in.ID })
		if err == nil && len(found) == 0 {
			err = fmt.Errorf("#%d has no tracked time with id %d; time_list shows them", in.Number, in.ID)
		}
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Number: in.Number, ID: in.ID, Deleted: true}, failed(env.Forge.Issues.DeleteTime(ctx, in.Owner, in.Name, in.Number, in.ID))
	})

func stopwatches(ctx context.Context, env toolkit.Env) forge.Lister[*gitea.StopWatch] {
	return func(o gitea.ListOptions) ([]*gitea.StopWatch, *gitea.Response, error) {
		return env.Forge.Issues.ListMyStopwatches(ctx, gitea.ListStopwatchesOptions{ListOptions: o})
	}
}

var stopwatchList = toolkit.Read("stopwatch_list", "List this account's running stopwatches.",
	func(ctx context.Context, env toolkit.Env, in toolkit.Paging) (toolkit.List[timeRow], error) {
		return toolkit.Filtered(in, stopwatches(ctx, env), func(s *gitea.StopWatch) bool { return env.Owners.Allows(s.RepoOwnerName) }, func(s *gitea.StopWatch) timeRow {
			return timeRow{Repo: s.RepoOwnerName + "/" + s.RepoName, Number: s.IssueIndex, Date: toolkit.Minute(s.Created), Time: span(s.Seconds)}
		})
	})

var stopwatchStart = toolkit.Write("stopwatch_start", "Start a stopwatch on an issue.",
	func(ctx context.Context, env toolkit.Env, in numberArgs) (toolkit.Receipt, error) {
		running, _, err := stopwatches(ctx, env).Page(1, 1)
		if len(running) > 0 { // the forge would stop it and book its time, perhaps with an owner out of reach
			where := "with an owner that is not allowed here"
			if s := running[0]; env.Owners.Allows(s.RepoOwnerName) {
				where = fmt.Sprintf("on %s/%s#%d", s.RepoOwnerName, s.RepoName, s.IssueIndex)
			}
			err = fmt.Errorf("this account has a stopwatch running %s; that must be stopped or cancelled first", where)
		}
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Number: in.Number, State: "running"}, failed(env.Forge.Issues.StartIssueStopWatch(ctx, in.Owner, in.Name, in.Number))
	})

var stopwatchStop = toolkit.Write("stopwatch_stop", "Stop an issue's stopwatch, and track its time.",
	func(ctx context.Context, env toolkit.Env, in numberArgs) (toolkit.Receipt, error) {
		return toolkit.Receipt{Number: in.Number, State: "stopped"}, failed(env.Forge.Issues.StopIssueStopWatch(ctx, in.Owner, in.Name, in.Number))
	})

var stopwatchCancel = toolkit.Destroy("stopwatch_cancel", "Drop an issue's stopwatch, and track nothing.",
	func(ctx context.Context, env toolkit.Env, in numberArgs) (toolkit.Receipt, error) {
		return toolkit.Receipt{Number: in.Number, Deleted: true}, failed(env.Forge.Issues.DeleteIssueStopwatch(ctx, in.Owner, in.Name, in.Number))
	})
