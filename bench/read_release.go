package main

func (p place) releaseList() read {
	request := p.api() + "/releases?page=1&limit=30"
	return read{
		name:    "release_list",
		title:   "`release_list`",
		ours:    call{tool: "release_list"},
		gitea:   oneCall("list_releases", args{"perPage": 30}, request),
		forgejo: oneCall("list_releases", args{"limit": 30}, request),
		direct:  []string{request},
		holds:   func(f *fixture) []string { return f.tags },
		targets: []target{closeToDirect},
	}
}
