package main

import (
	"fmt"
	"slices"
)

func (p place) pullAPI() string { return fmt.Sprintf("%s/pulls/%d", p.api(), p.backlog+pullNumber) }

// The answer must hold the description, the changed files and the review. It
// need not hold the state of CI, which the peers' routes do not fetch.
func (p place) prGet() read {
	pull, files, reviews := p.pullAPI(), p.pullAPI()+"/files?page=1&limit=50", p.pullAPI()+"/reviews?page=1&limit=30"
	index := args{"index": p.backlog + pullNumber}
	return read{
		name:  "pr_get",
		title: "`pr_get`",
		ours:  call{tool: "pr_get", args: args{"number": p.backlog + pullNumber}},
		gitea: route{[]call{
			{tool: "pull_request_read", args: args{"method": "get", "index": p.backlog + pullNumber}},
			{tool: "pull_request_read", args: args{"method": "get_diff", "index": p.backlog + pullNumber}},
			{tool: "pull_request_read", args: args{"method": "get_reviews", "index": p.backlog + pullNumber}},
		}, []string{pull, pull + ".diff", reviews}},
		forgejo: route{[]call{
			{tool: "get_pull_request_by_index", args: index},
			{tool: "list_pull_request_files", args: index},
			{tool: "list_pull_reviews", args: index},
		}, []string{pull, files, reviews}},
		direct: []string{pull, pull + ".diff", reviews},
		holds: func(f *fixture) []string {
			return slices.Concat([]string{f.pulls[0], pullBody, reviewBody}, f.pullFiles)
		},
	}
}

func (p place) prList() read {
	request := p.api() + "/pulls?state=open&page=1&limit=30"
	return read{
		name:    "pr_list",
		title:   "`pr_list`",
		ours:    call{tool: "pr_list"},
		gitea:   oneCall("list_pull_requests", args{"state": "open"}, request+"&sort=recentupdate"),
		forgejo: oneCall("list_repo_pull_requests", args{"limit": 30}, request),
		direct:  []string{p.api() + "/issues?state=open&type=pulls&page=1&limit=30"},
		holds:   func(f *fixture) []string { return f.pulls },
		targets: []target{closeToDirect},
	}
}

func (p place) prDiff() read {
	request := p.pullAPI() + ".diff"
	return read{
		name:    "pr_files_diff",
		title:   "`pr_files_diff`",
		ours:    call{tool: "pr_files_diff", args: args{"number": p.backlog + pullNumber}},
		gitea:   oneCall("pull_request_read", args{"method": "get_diff", "index": p.backlog + pullNumber}, request),
		forgejo: oneCall("get_pull_request_diff", args{"index": p.backlog + pullNumber}, request),
		direct:  []string{request},
		holds:   func(f *fixture) []string { return slices.Concat(f.pullFiles, f.pullLines) },
		targets: []target{closeToDirect},
	}
}
