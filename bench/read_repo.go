package main

// Neither peer has a tool for one repository: Gitea's searches, and Forgejo's offers a resource.
func repoGet() read {
	return read{
		name:    "repo_get",
		title:   "`repo_get`",
		ours:    call{tool: "repo_get"},
		gitea:   oneCall("search_repos", args{"keyword": repoName}, "/repos/search?q="+repoName+"&page=1&limit=30"),
		forgejo: route{[]call{{resource: "forgejo://repo/" + fullName}}, []string{repoAPI}},
		direct:  []string{repoAPI},
		holds:   func(*fixture) []string { return []string{repoDescription, mainBranch} },
		targets: []target{closeToDirect},
	}
}
