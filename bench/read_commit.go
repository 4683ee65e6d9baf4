package main

func (p place) commitList() read {
	request := p.api() + "/commits?sha=" + mainBranch + "&page=1&limit=30&stat=false&files=false&verification=false"
	return read{
		name:    "commit_list",
		title:   "`commit_list`",
		ours:    call{tool: "commit_list", args: args{"ref": mainBranch, "limit": 30}},
		gitea:   oneCall("list_commits", args{"sha": mainBranch, "page": 1, "perPage": 30}, request),
		forgejo: oneCall("list_repo_commits", args{"sha": mainBranch, "page": 1, "limit": 30}, request),
		holds: func(f *fixture) []string {
			return append([]string{f.head[:7]}, f.commits[len(f.commits)-30:]...)
		},
		targets: fromMemory(),
	}
}
