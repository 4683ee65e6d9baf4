package main

// Forgejo's server cannot list by owner. Its account sees no other owner's repositories, so its own list is the same.
func repoList(names []string) read {
	const request = "/orgs/" + owner + "/repos?page=1&limit=30"
	ask := func(tool string, a args) []call { return []call{{tool: tool, args: a, ownerWide: true}} }
	return read{
		title:   "`repo_list`",
		ours:    ask("repo_list", args{"owner": owner})[0],
		gitea:   route{ask("list_org_repos", args{"org": owner, "page": 1, "pageSize": pageSize}), []string{request}},
		forgejo: route{ask("list_my_repos", args{"page": 1, "limit": pageSize}), []string{"/user/repos?page=1&limit=30"}},
		direct:  []string{request},
		holds:   func(*fixture) []string { return names },
		onPage:  pageSize,
	}
}

// Neither peer has a tool for one repository: Gitea's searches, and Forgejo's offers a resource.
func (p place) repoGet() read {
	return read{
		name:    "repo_get",
		title:   "`repo_get`",
		ours:    call{tool: "repo_get"},
		gitea:   oneCall("search_repos", args{"keyword": p.name}, "/repos/search?q="+p.name+"&page=1&limit=30"),
		forgejo: route{[]call{{resource: "forgejo://repo/" + p.fullName()}}, []string{p.api()}},
		direct:  []string{p.api()},
		holds:   func(*fixture) []string { return []string{repoDescription, mainBranch} },
		targets: []target{closeToDirect},
	}
}
