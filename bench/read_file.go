package main

import "strings"

func fileSmall() read { return wholeFile("file_read_small", "`file_read`, small", smallFile) }

func fileLarge() read { return wholeFile("file_read_large", "`file_read`, large", largeFile) }

func wholeFile(name, title, path string) read {
	peerArgs := args{"ref": mainBranch, "filePath": path}
	return read{
		name:    name,
		title:   title,
		ours:    call{tool: "file_read", args: args{"ref": mainBranch, "path": path}},
		gitea:   oneCall("get_file_contents", peerArgs, repoAPI+"/contents/"+path+"?ref="+mainBranch),
		forgejo: oneCall("get_file_content", peerArgs, repoAPI+"/raw/"+path+"?ref="+mainBranch),
		holds:   func(f *fixture) []string { return []string{strings.TrimSuffix(f.files[path], "\n")} },
		targets: fromMemory(),
	}
}

// Gitea's server has no line range, so its best route is the whole file.
func fileLines() read {
	const first, last = 2001, 2040
	q := wholeFile("file_read_lines", "`file_read`, 40 lines", hugeFile)
	q.ours.args = args{"ref": mainBranch, "path": hugeFile, "start_line": first, "end_line": last}
	q.forgejo.calls[0].args = args{"ref": mainBranch, "filePath": hugeFile, "start_line": first, "end_line": last}
	q.holds = func(f *fixture) []string { return strings.Split(f.files[hugeFile], "\n")[first-1 : last] }
	return q
}
