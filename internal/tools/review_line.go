package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

type lineComment struct {
	Body    toolkit.Remark `json:"body"`
	Path    toolkit.Path   `json:"path,omitempty"`
	Line    int64          `json:"line,omitempty"`
	OldLine int64          `json:"old_line,omitempty"`
	ReplyTo int64          `json:"reply_to,omitempty"`
}

// place puts a comment on its line. A reply is a comment on the line of its thread.
func (c lineComment) place(ctx context.Context, env toolkit.Env, on numberArgs, diff snapshot.Diff, threads []forge.Thread) (gitea.CreatePullReviewComment, error) {
	placed := gitea.CreatePullReviewComment{Body: string(c.Body), Path: string(c.Path), NewLineNum: c.Line, OldLineNum: c.OldLine}
	switch {
	case c.Body == "":
		return placed, errBlankBody
	case c.ReplyTo != 0:
		i := slices.IndexFunc(threads, func(t forge.Thread) bool { return t[0].ID == c.ReplyTo })
		if i < 0 {
			return placed, fmt.Errorf("reply_to: there is no thread %d; pr_get lists them", c.ReplyTo)
		}
		first := threads[i][0]
		placed.Path, placed.NewLineNum, placed.OldLineNum = first.Path, int64(first.LineNum), int64(first.OldLineNum)
		return placed, nil
	case c.Path == "" || (c.Line == 0) == (c.OldLine == 0):
		return placed, errors.New("give path with one of line and old_line, or reply_to")
	}
	i := slices.IndexFunc(diff, func(f snapshot.FileDiff) bool { return f.Path == placed.Path })
	if i < 0 {
		return placed, fmt.Errorf("the pull request does not change %q", c.Path)
	}
	return placed, c.checkLine(ctx, env, on, diff[i])
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+),(\d+) \+(\d+),(\d+) @@`)

// reach is the last line that a file's hunks show of each side.
func reach(f snapshot.FileDiff) (oldLine, line int64) {
	for _, header := range hunkHeader.FindAllStringSubmatch(f.Hunks, -1) {
		n := forge.Map(header[1:], func(digits string) int64 {
			n, _ := strconv.ParseInt(digits, 10, 64) // the pattern lets only digits through
			return n
		})
		oldLine, line = n[0]+n[1]-1, n[2]+n[3]-1
	}
	return oldLine, line
}

// checkLine refuses a line that the file does not have: the forge would take it, and show it beside no code.
func (c lineComment) checkLine(ctx context.Context, env toolkit.Env, on numberArgs, f snapshot.FileDiff) error {
	switch oldLine, line := reach(f); {
	case c.Line != 0 && c.Line <= line, c.OldLine != 0 && c.OldLine <= oldLine:
		return nil
	case c.Line != 0 && f.Status == "deleted":
		return fmt.Errorf("%q is deleted, so give old_line", f.Path)
	case c.OldLine != 0 && f.Status == "added":
		return fmt.Errorf("%q is new, so give line", f.Path)
	}
	pr, _, err := env.Forge.PullRequests.GetPullRequest(ctx, on.Owner, on.Name, on.Number)
	if err != nil {
		return err
	}
	commit, path := pr.Head.Sha, f.Path
	if c.OldLine != 0 {
		commit, path = pr.MergeBase, cmp.Or(f.From, f.Path)
	}
	file, err := env.Forge.Raw(ctx, forge.Revision{Repo: on.Repo, Commit: commit}, path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, snapshot.MaxFile))
	last := bytes.Count(bytes.TrimSuffix(text, []byte("\n")), []byte("\n")) + 1
	if line := c.Line + c.OldLine; err == nil && line > int64(last) {
		return fmt.Errorf("%q has no line %d, and ends at %d; count lines in the file, not in the diff", path, line, last)
	}
	return err
}
