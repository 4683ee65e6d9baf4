package main

import "strings"

func (p place) fileSmall() read {
	return p.wholeFile("file_read_small", "`file_read`, small", p.folder+smallFile)
}

func (p place) fileLarge() read {
	return p.wholeFile("file_read_large", "`file_read`, large", p.folder+largeFile)
}

func (p place) wholeFile(name, title, path string) read {
	peerArgs := args{"ref": mainBranch, "filePath": path}
	return read{
		name:    name,
		title:   title,
		ours:    call{tool: "file_read", args: args{"ref": mainBranch, "path": path}},
		gitea:   oneCall("get_file_contents", peerArgs, p.api()+"/contents/"+path+"?ref="+mainBranch),
		forgejo: oneCall("get_file_content", peerArgs, p.api()+"/raw/"+path+"?ref="+mainBranch),
		holds:   func(f *fixture) []string { return []string{strings.TrimSuffix(f.files[path], "\n")} },
		targets: fromMemory(),
	}
}

// Gitea's server has no line range, so its best route is the whole file.
func (p place) fileLines() read {
	const first, last = 2001, 2040
	q := p.wholeFile("file_read_lines", "`file_read`, 40 lines", p.folder+hugeFile)
	q.ours.args = args{"ref": mainBranch, "path": p.folder + hugeFile, "start_line": first, "end_line": last}
	q.forgejo.calls[0].args = args{"ref": mainBranch, "filePath": p.folder + hugeFile, "start_line": first, "end_line": last}
	q.holds = func(f *fixture) []string { return strings.Split(f.files[p.folder+hugeFile], "\n")[first-1 : last] }
	return q
}
