package tools

import (
	"cmp"
	"context"
	"strings"
	"time"

	"gitea-mcp/internal/gate"
	"gitea-mcp/internal/toolkit"
)

type mergeArgs struct {
	numberArgs
	Issue        int64           `json:"issue,omitempty"`
	Style        string          `json:"style,omitempty" enum:"merge,squash,rebase,rebase-merge,fast-forward-only"`
	Message      toolkit.Message `json:"message,omitempty"`
	WaitSeconds  int             `json:"wait_seconds,omitempty" max:"600"`
	ExpectHead   string          `json:"expect_head,omitempty"`
	DeleteBranch bool            `json:"delete_branch,omitempty"`
}

var prMerge = toolkit.Destroy("pr_merge", "Merge a PR if the gate allows: green CI and, by policy, an issue labelled risk/low.", merge)

func merge(ctx context.Context, env toolkit.Env, in mergeArgs) (gate.Result, error) {
	// With no message the title is the forge's own, and the trailer alone is the body.
	title, body, _ := strings.Cut(cmp.Or(string(in.Message), env.Author.SignCommit("")), "\n")
	return env.Gate.Merge(ctx, gate.Request{
		Repo: in.Repo, Number: in.Number, Issue: in.Issue, Style: in.Style, Title: title, Body: strings.TrimSpace(body),
		ExpectHead: in.ExpectHead, DeleteBranch: in.DeleteBranch, Wait: time.Duration(in.WaitSeconds) * time.Second, Progress: env.Progress,
	})
}
