package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type prListArgs struct {
	scope
	State  string         `json:"state,omitempty" enum:"open,closed,all" default:"open"`
	Labels []toolkit.Name `json:"labels,omitempty"`
	Author toolkit.Name   `json:"author,omitempty"`
	Query  string         `json:"query,omitempty"`
	toolkit.Paging
}

type issueListArgs struct {
	prListArgs
	Milestone toolkit.Name `json:"milestone,omitempty"`
	Assignee  toolkit.Name `json:"assignee,omitempty"`
	Since     time.Time    `json:"since,omitzero"`
}

type issueRow struct {
	Repo      string   `json:"repo,omitempty"`
	Number    int64    `json:"number"`
	Title     string   `json:"title"`
	State     string   `json:"state,omitempty"`
	Author    string   `json:"author"`
	Updated   string   `json:"updated"`
	Comments  int      `json:"comments,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	Assignees []string `json:"assignees,omitempty"`
}

func issueRowOf(i *gitea.Issue) issueRow {
	row := issueRow{
		Number: i.Index, Title: i.Title, State: string(i.State), Author: forge.Login(i.Poster), Updated: toolkit.Day(i.Updated),
		Comments: i.Comments, Labels: labelNames(i.Labels), Assignees: logins(i.Assignees),
	}
	if i.PullRequest != nil && i.PullRequest.HasMerged {
		row.State = "merged"
	}
	return row
}

var issueList = toolkit.Read("issue_list", "List issues of a repo or an owner, open by default.",
	func(ctx context.Context, env toolkit.Env, in issueListArgs) (toolkit.List[issueRow], error) {
		return listIssues(ctx, env, gitea.IssueTypeIssue, in)
	})

// The forge's own list of pull requests runs git for each row, and has no search.
var prList = toolkit.Read("pr_list", "List PRs of a repo or an owner, open by default.",
	func(ctx context.Context, env toolkit.Env, in prListArgs) (toolkit.List[issueRow], error) {
		return listIssues(ctx, env, gitea.IssueTypePull, issueListArgs{prListArgs: in})
	})

func listIssues(ctx context.Context, env toolkit.Env, kind gitea.IssueType, in issueListArgs) (toolkit.List[issueRow], error) {
	owner, err := in.wide(env)
	if err != nil {
		return toolkit.List[issueRow]{}, err
	}
	f := issueFilter{
		labels: toolkit.Strings(in.Labels), milestone: string(in.Milestone),
		author: strings.TrimPrefix(string(in.Author), "@"), assignee: strings.TrimPrefix(string(in.Assignee), "@"),
	}
	options := gitea.ListIssueOption{Type: kind, State: gitea.StateType(in.State), KeyWord: in.Query, Since: in.Since, Owner: owner}
	list, exact := f.across(ctx, env, options), len(f.labels) == 0 && f.milestone+f.author+f.assignee == ""
	if owner == "" {
		list, exact, err = f.within(ctx, env, in.Repo, options)
	} else {
		err = f.checkAcross(ctx, env, options)
	}
	if err != nil {
		return toolkit.List[issueRow]{}, err
	}
	keep := f.keeps
	if exact {
		keep = nil
	}
	return toolkit.Filtered(in.Paging, list, keep, func(i *gitea.Issue) issueRow {
		row := issueRowOf(i)
		if owner != "" {
			row.Repo = i.Repository.FullName
		}
		if in.State == "open" {
			row.State = ""
		}
		return row
	})
}

// An issueFilter is the part of a query that the forge may drop without a word.
type issueFilter struct {
	labels                      []string
	milestone, author, assignee string
}

func (f *issueFilter) keeps(i *gitea.Issue) bool {
	return !slices.ContainsFunc(f.labels, func(name string) bool { return !containsFold(labelNames(i.Labels), name) }) &&
		(f.milestone == "" || i.Milestone != nil && strings.EqualFold(i.Milestone.Title, f.milestone)) &&
		(f.author == "" || strings.EqualFold(forge.Login(i.Poster), f.author)) &&
		(f.assignee == "" || containsFold(logins(i.Assignees), f.assignee))
}

// within lists one repository's issues. exact says that the forge applies the whole filter.
func (f *issueFilter) within(ctx context.Context, env toolkit.Env, repo forge.Repo, options gitea.ListIssueOption) (_ forge.Lister[*gitea.Issue], exact bool, _ error) {
	options.CreatedBy, options.AssignedBy, exact = f.author, f.assignee, true
	err := parallel.Run(func() error {
		if len(f.labels) == 0 {
			return nil
		}
		known, err := env.Forge.Labels(ctx, repo)
		if err != nil {
			return err
		}
		labels, err := known.Named(f.labels)
		for _, l := range labels {
			// The forge cannot filter by an organisation's label, a name with a comma, or one that two share.
			namesakes := slices.DeleteFunc(known.All(), func(other *gitea.Label) bool { return other.Name != l.Name })
			if slices.Contains(known.Own, l) && len(namesakes) == 1 && !strings.Contains(l.Name, ",") {
				options.Labels = append(options.Labels, l.Name)
			} else {
				exact = false
			}
		}
		return err
	}, func() error {
		if f.milestone == "" {
			return nil
		}
		m, err := env.Forge.Milestone(ctx, repo, f.milestone)
		if err == nil && !strings.Contains(m.Title, ",") {
			options.Milestones = []string{m.Title}
		}
		return err
	})
	return func(o gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
		options.ListOptions = o
		issues, resp, err := env.Forge.Issues.ListRepoIssues(ctx, repo.Owner, repo.Name, options)
		if people := strings.Fields(f.author + " " + f.assignee); len(people) > 0 && forge.NotFound(err) {
			err = fmt.Errorf("the forge may know no user %s: %w", strings.Join(people, " or "), err)
		}
		return issues, resp, err
	}, exact && !strings.Contains(f.milestone, ","), err
}

// across lists an owner's issues. No route lists all its labels or milestones, so an unknown one
// shows only in that the forge sends a row without it.
func (f *issueFilter) across(ctx context.Context, env toolkit.Env, options gitea.ListIssueOption) forge.Lister[*gitea.Issue] {
	var label, milestone issueFilter // as much as is sent
	if f.milestone != "" && !strings.Contains(f.milestone, ",") {
		milestone.milestone, options.Milestones = f.milestone, []string{f.milestone}
	}
	if len(f.labels) > 0 && !strings.Contains(f.labels[0], ",") {
		label.labels, options.Labels = f.labels[:1], f.labels[:1] // several would mean any, not all
	}
	return func(o gitea.ListOptions) ([]*gitea.Issue, *gitea.Response, error) {
		options.ListOptions = o
		issues, resp, err := env.Forge.Issues.ListIssues(ctx, options)
		const unknown = "unknown %s %q: across an owner the letter case counts; with repo, the error lists the known ones"
		for _, i := range issues {
			switch {
			case !label.keeps(i):
				return nil, nil, fmt.Errorf(unknown, "label", f.labels[0])
			case !milestone.keeps(i):
				return nil, nil, fmt.Errorf(unknown, "milestone", f.milestone)
			}
		}
		return slices.DeleteFunc(issues, func(i *gitea.Issue) bool { return !env.Owners.Allows(i.Repository.Owner) }), resp, err
	}
}

// checkAcross looks up the names that across does not send, which would else just match nothing.
func (f *issueFilter) checkAcross(ctx context.Context, env toolkit.Env, options gitea.ListIssueOption) error {
	var checks []func() error
	for _, label := range f.labels[min(1, len(f.labels)):] {
		checks = append(checks, func() error {
			_, _, err := (&issueFilter{labels: []string{label}}).across(ctx, env, options).Page(1, 5)
			return err
		})
	}
	for _, name := range []string{f.author, f.assignee} {
		if name != "" {
			checks = append(checks, func() error { _, _, err := env.Forge.Users.GetUserInfo(ctx, name); return err })
		}
	}
	return parallel.Run(checks...)
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

func logins(users []*gitea.User) []string {
	if len(users) == 0 {
		return nil
	}
	return forge.Map(users, forge.Login)
}
