package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	gitea "gitea.dev/sdk"
)

// triage lists the open issues, reads one with its thread, and labels, assigns and answers it.
func triage(ctx context.Context, s *site) (script, error) {
	const (
		label, assignee = "performance", "alice"
		reply           = "Thank you. The pool loses the connection when the deadline passes, and a fix is on its way."
		labelID         = `"id":(\d+),"name":"` + label + `"`
	)
	f, err := s.seed(ctx, "triage")
	return func(ctx context.Context, a *attempt) {
		a.repo = f.repo
		switch a.dialect {
		case ours:
			a.call("issue_list", nil)
			a.call("issue_get", args{"number": threadNumber})
			a.call("issue_edit", args{"number": threadNumber, "add_labels": []string{label}, "assignees": []string{assignee}, "comment": reply})
		case giteaMCP:
			a.call("list_issues", args{"state": "open"})
			a.call("issue_read", args{"method": "get", "index": threadNumber})
			a.call("issue_read", args{"method": "get_comments", "index": threadNumber})
			id := a.number(a.call("label_read", args{"method": "list_repo_labels"}), labelID)
			a.call("issue_write", args{"method": "add_labels", "index": threadNumber, "labels": []int{id}})
			a.call("issue_write", args{"method": "update", "index": threadNumber, "assignees": []string{assignee}})
			a.call("issue_write", args{"method": "add_comment", "index": threadNumber, "body": reply})
		case forgejoMCP: // Its list holds the issue's body and the label's id.
			id := a.number(a.call("list_repo_issues", args{"type": "issues", "limit": 30}), labelID)
			a.call("list_issue_comments", args{"index": threadNumber})
			a.call("add_issue_labels", args{"index": threadNumber, "labels": strconv.Itoa(id)})
			a.call("update_issue", args{"index": threadNumber, "assignee": assignee})
			a.call("create_issue_comment", args{"index": threadNumber, "body": reply})
		}
		a.expect(f.issues...)
		a.expect(f.thread...)

		issues, path := s.user.Client.Issues, fmt.Sprintf("repos/%s/issues/", f.repo)
		issue, _, err := issues.GetIssue(ctx, jobOwner, f.repo.Name, threadNumber)
		a.check(err)
		comments, _, err := issues.ListIssueComments(ctx, jobOwner, f.repo.Name, threadNumber, gitea.ListIssueCommentOptions{})
		if a.check(err); issue == nil || err != nil {
			return
		}
		var added []string
		undo := []request{{s.user, http.MethodPatch, fmt.Sprint(path, threadNumber), `{"assignees":[]}`}}
		for _, l := range issue.Labels[min(1, len(issue.Labels)):] {
			added = append(added, l.Name)
			undo = append(undo, request{s.user, http.MethodDelete, fmt.Sprint(path, threadNumber, "/labels/", l.ID), ""})
		}
		for _, person := range issue.Assignees {
			added = append(added, person.UserName)
		}
		for _, c := range comments[commentCount:] {
			added = append(added, c.Body)
			undo = append(undo, request{s.user, http.MethodDelete, fmt.Sprint(path, "comments/", c.ID), ""})
		}
		a.confirm("added to the issue", fmt.Sprint(added), fmt.Sprint([]string{label, assignee, reply}))
		a.check(arrange(ctx, undo...))
	}, err
}
