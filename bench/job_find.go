package main

import (
	"context"
	"fmt"
	"strings"

	"gitea-mcp/internal/forgetest"
)

// findFunction needs the whole text of a function, given its name.
func findFunction(ctx context.Context, s *site) (script, error) {
	const name = ") queueForDial("
	repo, err := s.forge.NewRepo(ctx, jobOwner+"/find", forgetest.Commit{Files: s.source})
	return func(_ context.Context, a *attempt) {
		a.repo = repo
		if a.dialect == ours {
			hits := a.call("code_search", args{"query": name})
			path, line := a.find(hits, `(?m)^(\S+):\d+:func `), a.number(hits, `:(\d+):func `)
			a.call("file_read", args{"path": path, "start_line": line, "end_line": line + 60})
		} else {
			a.lacks = "cannot search, so it is told the file"
			a.readFile(longSource)
		}
		_, rest, found := strings.Cut(s.source[longSource], name)
		if !found {
			a.check(fmt.Errorf("%s has no %q", longSource, name))
		}
		body, _, _ := strings.Cut(rest, "\n}\n")
		a.expect(name + body + "\n}")
	}, err
}

// readFile has a peer read a whole file of the main branch.
func (a *attempt) readFile(path string) string {
	tool := "get_file_contents"
	if a.dialect == forgejoMCP {
		tool = "get_file_content"
	}
	return a.call(tool, args{"ref": mainBranch, "filePath": path})
}
