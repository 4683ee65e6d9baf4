package main

import (
	"context"
	"slices"
)

// orient needs the description, the top-level files, the README, the latest
// release, and the newest commits, pull requests and issues.
func orient(ctx context.Context, s *site) (script, error) {
	const newest = 5
	f, err := s.seed(ctx, "orient")
	return func(_ context.Context, a *attempt) {
		a.repo = f.repo
		switch a.dialect {
		case ours:
			a.call("repo_status", nil)
		case giteaMCP:
			branch := a.find(a.ask(call{tool: "search_repos", args: args{"keyword": f.repo.Name}}), defaultBranch)
			a.call("get_repository_tree", args{"tree_sha": branch})
			a.call("get_file_contents", args{"ref": branch, "filePath": "README.md"})
			a.call("list_commits", args{"page": 1, "perPage": newest})
			a.call("list_issues", args{"state": "open", "perPage": 2 * newest})
			a.call("get_latest_release", nil)
		case forgejoMCP:
			branch := a.find(a.ask(call{resource: "forgejo://repo/" + f.repo.String()}), defaultBranch)
			a.call("get_repo_tree", args{"ref": branch, "page": 1, "limit": 50})
			a.call("get_file_content", args{"ref": branch, "filePath": "README.md"})
			a.call("list_repo_commits", args{"page": 1, "limit": newest})
			a.call("list_repo_issues", args{"limit": 2 * newest})
			a.call("get_latest_release", nil)
		}
		a.expect(repoDescription, "go.mod", readme, f.tags[len(f.tags)-1])
		a.expect(slices.Concat(f.commits[commitCount-newest:], f.pulls, f.issues[issueCount-newest:])...)
	}, err
}

const defaultBranch = `"default_branch": ?"([^"]+)"`
