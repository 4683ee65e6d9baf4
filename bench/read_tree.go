package main

import (
	"maps"
	"path"
	"slices"
)

func repoTree() read {
	const request = repoAPI + "/git/trees/" + mainBranch + "?page=1&per_page=1000&recursive=1"
	return read{
		name:    "repo_tree",
		title:   "`repo_tree`",
		ours:    call{tool: "repo_tree", args: args{"ref": mainBranch}},
		gitea:   oneCall("get_repository_tree", args{"tree_sha": mainBranch, "recursive": true, "perPage": 1000}, request),
		forgejo: oneCall("get_repo_tree", args{"ref": mainBranch, "recursive": true, "page": 1, "limit": 1000}, request),
		holds:   func(f *fixture) []string { return slices.Collect(maps.Keys(f.files)) },
		targets: fromMemory(),
	}
}

func dirList() read {
	const request = repoAPI + "/contents/" + listedDir + "?ref=" + mainBranch
	return read{
		name:    "dir_list",
		title:   "`dir_list`",
		ours:    call{tool: "dir_list", args: args{"ref": mainBranch, "path": listedDir}},
		gitea:   oneCall("get_dir_contents", args{"ref": mainBranch, "filePath": listedDir}, request),
		forgejo: oneCall("list_repo_contents", args{"ref": mainBranch, "path": listedDir}, request),
		holds: func(f *fixture) (names []string) {
			for file := range f.files {
				if path.Dir(file) == listedDir {
					names = append(names, path.Base(file))
				}
			}
			return names
		},
		targets: []target{timesAsFast(20)},
	}
}
