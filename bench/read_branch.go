package main

func (p place) branchList() read {
	request := p.api() + "/branches?page=1&limit=30"
	return read{
		name:    "branch_list",
		title:   "`branch_list`",
		ours:    call{tool: "branch_list"},
		gitea:   oneCall("list_branches", nil, request),
		forgejo: oneCall("list_branches", args{"page": 1, "limit": 30}, request),
		direct:  []string{p.api() + "/git/refs/heads"},
		holds:   func(f *fixture) []string { return append([]string{mainBranch, f.head[:7]}, f.branches...) },
		targets: fromMemory(),
	}
}
