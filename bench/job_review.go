package main

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forgetest"
)

const lockFile, lockLines = "go.sum", 300

// review reads a pull request's description and every change but the lock
// file's, and comments on two of the added lines.
func review(ctx context.Context, s *site) (script, error) {
	const summary, remark = "Two rules need a word more.", "Say which deadline this is."
	var lock strings.Builder
	for i := range lockLines {
		sum := sha256.Sum256(fmt.Append(nil, i))
		fmt.Fprintf(&lock, "example.com/module%d v1.%d.0 h1:%s\n", i, i%20, base64.StdEncoding.EncodeToString(sum[:]))
	}
	f, err := s.seed(ctx, "review", forgetest.Commit{Branch: "work/topic-01", Files: forgetest.Files{lockFile: lock.String()}})
	return func(ctx context.Context, a *attempt) {
		a.repo = f.repo
		// comments finds each line from the hunk that holds it, after three lines of context.
		comments := func(diff, lineField string) (all []args) {
			for i, path := range f.pullFiles[:2] {
				start := a.number(diff, `(?s)^.*@@ -\d+,\d+ \+(\d+).*?`+regexp.QuoteMeta(f.pullLines[i]))
				all = append(all, args{"path": path, lineField: start + 3, "body": remark})
			}
			return all
		}
		switch a.dialect {
		case ours:
			a.call("pr_get", args{"number": pullNumber})
			diff := a.call("pr_files_diff", args{"number": pullNumber})
			a.call("pr_review", args{"number": pullNumber, "verdict": "comment", "body": summary, "comments": comments(diff, "line")})
		case giteaMCP:
			a.call("pull_request_read", args{"method": "get", "index": pullNumber})
			diff := a.call("pull_request_read", args{"method": "get_diff", "index": pullNumber})
			a.call("pull_request_review_write", args{
				"method": "create", "index": pullNumber, "state": "COMMENT", "body": summary, "comments": comments(diff, "new_line_num"),
			})
		case forgejoMCP:
			a.call("get_pull_request_by_index", args{"index": pullNumber})
			list, err := json.Marshal(comments(a.forgejoDiff(), "new_position"))
			a.check(err)
			a.call("create_pull_review", args{"index": pullNumber, "state": "COMMENT", "body": summary, "comments": string(list)})
		}
		a.expect(slices.Concat([]string{f.pulls[0], pullBody}, f.pullFiles, f.pullLines)...)

		pulls := s.user.Client.PullRequests
		reviews, _, err := pulls.ListPullReviews(ctx, jobOwner, f.repo.Name, pullNumber, gitea.ListPullReviewsOptions{})
		a.check(err)
		var got, want []string
		for _, r := range reviews {
			if r.Body != summary || r.State != gitea.ReviewStateComment {
				continue
			}
			left, _, err := pulls.ListPullReviewComments(ctx, jobOwner, f.repo.Name, pullNumber, r.ID)
			a.check(err)
			for _, c := range left {
				got = append(got, fmt.Sprintln(c.Path, c.LineNum, c.Body))
			}
			_, err = pulls.DeletePullReview(ctx, jobOwner, f.repo.Name, pullNumber, r.ID)
			a.check(err)
		}
		for _, path := range f.pullFiles[:2] {
			want = append(want, fmt.Sprintln(path, len(strings.Split(f.files[path], "\n"))/2+1, remark))
		}
		slices.Sort(got)
		slices.Sort(want)
		a.confirm("line comments", fmt.Sprint(got), fmt.Sprint(want))
	}, err
}

// forgejoDiff reads the diff whole, or file by file to leave out the lock file.
func (a *attempt) forgejoDiff() (diff string) {
	if !a.secondRoute {
		return a.call("get_pull_request_diff", args{"index": pullNumber})
	}
	files := a.call("list_pull_request_files", args{"index": pullNumber})
	for _, file := range regexp.MustCompile(`"filename":"([^"]+)"`).FindAllStringSubmatch(files, -1) {
		if file[1] != lockFile {
			diff += a.call("get_pull_request_diff", args{"index": pullNumber, "file_path": file[1]})
		}
	}
	return diff
}
