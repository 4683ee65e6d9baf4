package tools

import (
	"context"
	"reflect"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type fileWriteArgs struct {
	forge.Repo `json:"repo"`
	Branch     toolkit.NewRef  `json:"branch"`
	Message    toolkit.Message `json:"message"`
	Base       toolkit.Ref     `json:"base,omitempty"`
	ExpectHead string          `json:"expect_head,omitempty"`
	change.File
	Files []change.File `json:"files,omitempty" max:"500"`
}

var fileWriteBranch = toolkit.Destroy("file_write_branch",
	"Commit one file or files to a branch (made from base if new). Each has path and one of: edits (old must match once), "+
		"content (to overwrite, add its sha), from (move), ref (restore as it is there), delete.", writeFiles)

func writeFiles(ctx context.Context, env toolkit.Env, in fileWriteArgs) (change.Result, error) {
	if !reflect.ValueOf(in.File).IsZero() {
		in.Files = append([]change.File{in.File}, in.Files...)
	}
	if err := env.Gate.CheckCommit(ctx, in.Repo, string(in.Branch), change.Paths(in.Files)); err != nil {
		return change.Result{}, err
	}
	return env.Changes.Commit(ctx, change.Request{
		Repo: in.Repo, Branch: string(in.Branch), Base: string(in.Base), Message: string(in.Message), ExpectHead: in.ExpectHead, Files: in.Files,
	})
}

type fileDeleteArgs struct {
	forge.Repo `json:"repo"`
	Branch     toolkit.NewRef  `json:"branch"`
	Path       string          `json:"path"`
	Message    toolkit.Message `json:"message"`
}

var fileDelete = toolkit.Destroy("file_delete", "Delete a file.",
	func(ctx context.Context, env toolkit.Env, in fileDeleteArgs) (change.Result, error) {
		// With itself as its base, a mistyped branch is an error rather than a new one.
		base := toolkit.Ref("refs/heads/" + in.Branch)
		return writeFiles(ctx, env, fileWriteArgs{Repo: in.Repo, Branch: in.Branch, Base: base, Message: in.Message, File: change.File{Path: in.Path, Delete: true}})
	})
