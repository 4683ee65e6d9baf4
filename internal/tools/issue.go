package tools

import (
	"context"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type issueView struct {
	issueRow
	Type      string        `json:"type,omitempty"`
	Milestone string        `json:"milestone,omitempty"`
	Due       string        `json:"due,omitempty"`
	Body      toolkit.Prose `json:"body"`
	Thread    []commentView `json:"thread,omitempty"`
}

var issueGet = toolkit.Read("issue_get", "Read issues with their comments.",
	func(ctx context.Context, env toolkit.Env, in numbersArgs) (toolkit.List[issueView], error) {
		numbers, err := in.numbers()
		if err != nil {
			return toolkit.List[issueView]{}, err
		}
		views, err := parallel.Map(numbers, func(number int64) (issueView, error) { return readIssue(ctx, env, in.Repo, number) })
		return toolkit.List[issueView]{Rows: views}, err
	}).Long()

func readIssue(ctx context.Context, env toolkit.Env, repo forge.Repo, number int64) (view issueView, _ error) {
	var issue *gitea.Issue
	if err := parallel.Run(
		func() (err error) {
			issue, _, err = env.Forge.Issues.GetIssue(ctx, repo.Owner, repo.Name, number)
			return err
		},
		func() (err error) { view.Thread, err = readComments(ctx, env, repo, number); return err },
	); err != nil {
		return view, err
	}
	view.issueRow, view.Body = issueRowOf(issue), toolkit.Prose(issue.Body)
	if issue.PullRequest != nil {
		view.Type = "pull request (see pr_get)"
	}
	if issue.Milestone != nil {
		view.Milestone = issue.Milestone.Title
	}
	if issue.Deadline != nil {
		view.Due = toolkit.Day(*issue.Deadline)
	}
	return view, nil
}

type issueCreateArgs struct {
	forge.Repo `json:"repo"`
	Title      toolkit.Title `json:"title"`
	Body       toolkit.Body  `json:"body,omitempty"`
	triageArgs
}

var issueCreate = toolkit.Write("issue_create", "Open an issue.",
	func(ctx context.Context, env toolkit.Env, in issueCreateArgs) (toolkit.Receipt, error) {
		t, err := in.lookUp(ctx, env, in.Repo, nil, nil)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		options := gitea.CreateIssueOption{Title: string(in.Title), Body: string(in.Body), Labels: forge.Map(t.set, forge.LabelID), Assignees: t.assignees}
		if t.milestone != nil {
			options.Milestone = *t.milestone
		}
		issue, _, err := env.Forge.Issues.CreateIssue(ctx, in.Owner, in.Name, options)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Number: issue.Index, URL: issue.HTMLURL, Note: t.dropped(issue)}, nil
	})
