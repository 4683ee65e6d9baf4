package main

import (
	"maps"
	"path"
	"slices"
)

func (p place) repoTree() read {
	request := p.api() + "/git/trees/" + mainBranch + "?page=1&per_page=1000&recursive=1"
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

func (p place) dirList() read {
	request := p.api() + "/contents/" + p.folder + listedDir + "?ref=" + mainBranch
	return read{
		name:    "dir_list",
		title:   "`dir_list`",
		ours:    call{tool: "dir_list", args: args{"ref": mainBranch, "path": p.folder + listedDir}},
		gitea:   oneCall("get_dir_contents", args{"ref": mainBranch, "filePath": p.folder + listedDir}, request),
		forgejo: oneCall("list_repo_contents", args{"ref": mainBranch, "path": p.folder + listedDir}, request),
		holds: func(f *fixture) (names []string) {
			for file := range f.files {
				if path.Dir(file) == p.folder+listedDir {
					names = append(names, path.Base(file))
				}
			}
			return names
		},
		targets: []target{timesAsFast(20)},
	}
}
