package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/gate"
	"gitea-mcp/internal/toolkit"
)

// filesTrailer marks a commit as tbd_ship's, and says which files it applied. The forge thus holds
// all that a repeated call needs to know, however the last one ended.
const filesTrailer = "Ship-files"

type shipArgs struct {
	forge.Repo  `json:"repo"`
	Issue       int64          `json:"issue,omitempty"`
	Title       toolkit.Title  `json:"title"`
	Body        toolkit.Body   `json:"body,omitempty"`
	Files       []change.File  `json:"files" max:"500"`
	Branch      toolkit.NewRef `json:"branch,omitempty"`
	Base        toolkit.Ref    `json:"base,omitempty"`
	WaitSeconds int            `json:"wait_seconds,omitempty" default:"20" max:"600"`
}

type shipResult struct {
	gate.Result
	Number int64  `json:"number"`
	Branch string `json:"branch"`
	Head   string `json:"head"`
	URL    string `json:"url"`
}

var tbdShip = toolkit.Destroy("tbd_ship",
	"Commit files (as in file_write_branch), open a PR that closes issue, wait for CI, and squash if pr_merge's gate allows. Safe to repeat.",
	func(ctx context.Context, env toolkit.Env, in shipArgs) (shipResult, error) {
		s := shipment{shipArgs: in, env: env, branch: cmp.Or(string(in.Branch), in.defaultBranch()), mark: in.mark()}
		if err := s.propose(ctx); err != nil {
			return shipResult{}, err
		}
		result, err := merge(ctx, env, mergeArgs{
			numberArgs: numberArgs{in.Repo, s.pr.Index}, Issue: in.Issue, Style: "squash", WaitSeconds: in.WaitSeconds, ExpectHead: s.head, DeleteBranch: true,
		})
		if err != nil {
			return shipResult{}, fmt.Errorf("the change is on %s, in #%d; go on with pr_merge: %w", s.branch, s.pr.Index, err)
		}
		return shipResult{result, s.pr.Index, s.branch, s.head, s.pr.HTMLURL}, nil
	})

var notInSlug = regexp.MustCompile(`[^\pL\pN]+`)

func (in shipArgs) defaultBranch() string {
	name := string(in.Title)
	if in.Issue != 0 {
		name = fmt.Sprint(in.Issue, "-", name)
	}
	slug := fmt.Sprintf("%.48s", notInSlug.ReplaceAllString(strings.ToLower(name), "-"))
	return "ship/" + cmp.Or(strings.Trim(slug, "-"), "change")
}

// mark is the value of the trailer.
func (in shipArgs) mark() string {
	files, _ := json.Marshal(in.Files) // plain data
	return fmt.Sprintf("%.12x", sha256.Sum256(files))
}
