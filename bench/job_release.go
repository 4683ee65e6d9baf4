package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gitea-mcp/internal/forgetest"
)

// release publishes notes that list each commit since the last release, and no other.
func release(ctx context.Context, s *site) (script, error) {
	const unreleased, tagName, sha = 12, `"tag_name":"([^"]+)"`, `sha":"(\w+)"`
	var commits []forgetest.Commit
	var want string
	for i := range unreleased {
		subject := fmt.Sprintf("Clarify README.md (step %d)", commitCount+i+1)
		commits = append(commits, forgetest.Commit{Message: subject, Files: forgetest.Files{"README.md": subject}})
		want = "- " + subject + "\n" + want
	}
	notes := func(list string) (text string) {
		for _, subject := range slices.Compact(regexp.MustCompile(`Clarify \S+ \(step \d+\)`).FindAllString(list, -1)) {
			text += "- " + subject + "\n"
		}
		return text
	}
	notesSince := func(list, released string) string {
		newer, _, _ := strings.Cut(list, released)
		return notes(newer)
	}
	f, err := s.seed(ctx, "release", commits...)
	attempts := 0
	return func(ctx context.Context, a *attempt) {
		a.repo = f.repo
		attempts++
		tag := fmt.Sprintf("v1.%d.0", attempts)
		// The peers cannot compare, and are told how long a page reaches the released commit.
		switch a.dialect {
		case ours:
			last := a.find(a.call("release_list", args{"limit": 1}), `(v\d+\.\d+\.\d+)`)
			a.call("release_create", args{"tag": tag, "body": notes(a.call("commit_list", args{"base": last}))})
		case giteaMCP:
			released := a.find(a.call("get_tag", args{"tag_name": a.find(a.call("get_latest_release", nil), tagName)}), sha)
			body := notesSince(a.call("list_commits", args{"page": 1, "perPage": unreleased + 1}), released)
			a.call("create_release", args{"tag_name": tag, "target": mainBranch, "title": tag, "body": body})
		case forgejoMCP:
			last := a.find(a.call("get_latest_release", nil), tagName)
			released := a.find(a.call("list_repo_commits", args{"sha": last, "page": 1, "limit": 1}), sha)
			body := notesSince(a.call("list_repo_commits", args{"page": 1, "limit": unreleased + 1}), released)
			a.call("create_release", args{"tag_name": tag, "target_commitish": mainBranch, "name": tag, "body": body})
		}
		releases := s.user.Client.Releases
		published, _, err := releases.GetReleaseByTag(ctx, jobOwner, f.repo.Name, tag)
		if a.check(err); err != nil {
			return
		}
		tagged, err := f.repo.Git(ctx, "rev-parse", tag+"^{commit}")
		a.check(err)
		a.confirm("the tagged commit", tagged, f.head)
		a.confirm("commits in the notes", notes(published.Note), want)
		_, err = releases.DeleteRelease(ctx, jobOwner, f.repo.Name, published.ID)
		a.check(err)
	}, err
}
