package main

import "fmt"

func (p place) issueGet() read {
	issue := fmt.Sprintf("%s/issues/%d", p.api(), p.backlog+threadNumber)
	requests := []string{issue, issue + "/comments"}
	return read{
		name:  "issue_get",
		title: "`issue_get`",
		ours:  call{tool: "issue_get", args: args{"number": p.backlog + threadNumber}},
		gitea: route{[]call{
			{tool: "issue_read", args: args{"method": "get", "index": p.backlog + threadNumber}},
			{tool: "issue_read", args: args{"method": "get_comments", "index": p.backlog + threadNumber}},
		}, requests},
		forgejo: route{[]call{
			{tool: "get_issue_by_index", args: args{"index": p.backlog + threadNumber}},
			{tool: "list_issue_comments", args: args{"index": p.backlog + threadNumber}},
		}, requests},
		direct:  requests,
		holds:   func(f *fixture) []string { return f.thread },
		targets: []target{closeToDirect},
	}
}

// Gitea's server cannot leave pull requests out, so the fixture keeps both kinds within one page.
func (p place) issueList() read {
	request := p.api() + "/issues?state=open&page=1&limit=30"
	return read{
		name:    "issue_list",
		title:   "`issue_list`",
		ours:    call{tool: "issue_list"},
		gitea:   oneCall("list_issues", args{"state": "open"}, request),
		forgejo: oneCall("list_repo_issues", args{"type": "issues", "limit": 30}, request+"&type=issues"),
		direct:  []string{request + "&type=issues"},
		holds:   func(f *fixture) []string { return f.issues },
		targets: []target{closeToDirect},
	}
}
