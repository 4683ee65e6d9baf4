package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gitea-mcp/internal/forgetest"
)

// settling outlasts the time for which the merge gate distrusts a new green status.
const settling = 3 * time.Second

// A change raises the named constants of a file by one. Every side is told the lines.
type change struct {
	path, rest string
	constants  []string
}

func declaration(constant string, value int) string {
	return fmt.Sprintf("const %s = %d\n", constant, value)
}

func (c change) text(value int) string {
	var text strings.Builder
	text.WriteString(c.rest)
	for _, constant := range c.constants {
		text.WriteString(declaration(constant, value))
	}
	return text.String()
}

func (c change) edits(value int) (edits []args) {
	for _, constant := range c.constants {
		edits = append(edits, args{"old": declaration(constant, value), "new": declaration(constant, value+1)})
	}
	return edits
}

// applied makes the change to a file that a peer has read.
func (c change) applied(text string, value int) string {
	for _, constant := range c.constants {
		text = strings.Replace(text, declaration(constant, value), declaration(constant, value+1), 1)
	}
	return text
}

// ship changes three lines of a large file and one of a small one, opens a pull
// request, and merges it once CI is green. Every side pauses for CI off the clock.
func ship(ctx context.Context, s *site) (script, error) {
	const title, prNumber = "Raise the limits", `"number":(\d+)`
	changes := []change{
		{"transport.go", s.source[longSource], []string{"idleLimit", "dialLimit", "retryLimit"}},
		{"doc.go", s.source["net/"+smallFile], []string{"revision"}},
	}
	files := forgetest.Files{}
	for _, c := range changes {
		files[c.path] = c.text(0)
	}
	repo, runner, err := s.withCI(ctx, "ship", "pull_request", files)
	attempts := 0
	return func(ctx context.Context, a *attempt) {
		a.repo = repo
		attempts++
		branch := "limits-" + strconv.Itoa(attempts)
		stored := func(path string) string {
			text, err := repo.Git(ctx, "show", mainBranch+":"+path)
			a.check(err)
			return text + "\n"
		}
		value := a.number(stored("doc.go"), `const revision = (\d+)`)
		pull := args{"head": branch, "base": mainBranch, "title": title}
		switch a.dialect {
		case ours:
			var files []args
			for _, c := range changes {
				files = append(files, args{"path": c.path, "edits": c.edits(value)})
			}
			number := a.number(a.call("tbd_ship", args{"title": title, "branch": branch, "files": files, "wait_seconds": 0}), prNumber)
			a.passCI(ctx, runner)
			a.call("pr_merge", args{"number": number, "style": "squash", "delete_branch": true})
		case giteaMCP:
			a.call("create_branch", args{"branch": branch, "old_branch": mainBranch})
			for _, c := range changes {
				file := a.readFile(c.path)
				text, err := base64.StdEncoding.DecodeString(a.find(file, `"content":"([^"]+)"`))
				a.check(err)
				a.call("create_or_update_file", args{
					"filePath": c.path, "content": c.applied(string(text), value), "sha": a.find(file, `"sha":"(\w+)"`),
					"branch_name": branch, "message": title,
				})
			}
			pull["method"], pull["body"] = "create", title
			number := a.number(a.call("pull_request_write", pull), prNumber)
			a.passCI(ctx, runner)
			a.find(a.call("actions_run_read", args{"method": "list_runs", "perPage": 1}), `"conclusion":"(success)"`)
			a.call("pull_request_write", args{"method": "merge", "index": number, "merge_style": "squash", "delete_branch": true})
		case forgejoMCP: // The tree gives the files' SHAs for fewer tokens than reading them as base64.
			tree := a.call("get_repo_tree", args{"ref": mainBranch, "page": 1, "limit": 50})
			for i, c := range changes {
				var file struct{ Result string }
				a.check(json.Unmarshal([]byte(a.readFile(c.path)), &file))
				update := args{
					"filePath": c.path, "content": c.applied(file.Result, value), "sha": a.find(tree, `"path":"`+c.path+`".*?"sha":"(\w+)"`),
					"branch_name": branch, "message": title,
				}
				if i == 0 {
					update["branch_name"], update["new_branch_name"] = mainBranch, branch
				}
				a.call("update_file", update)
			}
			opened := a.call("create_pull_request", pull)
			a.passCI(ctx, runner)
			a.lacks = "lists the green status among older ones, and calls the commit pending"
			status := fmt.Sprintf("forgejo://repo/%s/commit/%s/status", repo, a.find(opened, `"head":.*?"sha":"(\w+)"`))
			a.find(a.ask(call{resource: status}), `"state": ?"(success)"`)
			a.call("merge_pull_request", args{"index": a.number(opened, prNumber), "style": "squash", "delete_branch_after_merge": true})
		}
		for _, c := range changes {
			if stored(c.path) != c.text(value+1) {
				a.check(fmt.Errorf("%s is not changed on %s; the last answer was %q", c.path, mainBranch, a.got[max(0, len(a.got)-1):]))
			}
		}
	}, err
}

// passCI finishes the pull request's job, and any that Gitea starts while its status settles.
func (a *attempt) passCI(ctx context.Context, runner *forgetest.Runner) {
	if a.err != nil {
		return
	}
	task, err := runner.Take(ctx)
	if a.check(err); err != nil {
		return
	}
	a.check(task.Finish(ctx, true, "ok\n"))
	ctx, cancel := context.WithTimeout(ctx, settling)
	defer cancel()
	runner.Serve(ctx, func(*forgetest.Task) (bool, string) { return true, "ok\n" })
}
