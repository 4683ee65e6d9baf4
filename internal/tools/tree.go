package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

type dirArgs struct {
	forge.Repo `json:"repo"`
	Ref        toolkit.Ref  `json:"ref,omitempty"`
	Path       toolkit.Path `json:"path,omitempty"`
}

type treeArgs struct {
	dirArgs
	Glob  string `json:"glob,omitempty" max:"1000"`
	Depth int    `json:"depth,omitempty"`
}

type entryRow struct {
	Path string `json:"path"`
	Type string `json:"type,omitempty"` // of anything but a plain file or a folder, which ends in "/"
}

func entryRowOf(e snapshot.Entry) entryRow {
	switch e.Mode {
	case snapshot.Dir:
		return entryRow{Path: e.Path + "/"}
	case snapshot.File:
		return entryRow{Path: e.Path}
	default:
		return entryRow{e.Path, e.Mode.String()}
	}
}

var repoTree = toolkit.Read("repo_tree", "List files recursively.", listTree).Long()

var dirList = toolkit.Read("dir_list", "List one folder.",
	func(ctx context.Context, env toolkit.Env, in dirArgs) (toolkit.List[entryRow], error) {
		return listTree(ctx, env, treeArgs{dirArgs: in, Depth: 1})
	})

func listTree(ctx context.Context, env toolkit.Env, in treeArgs) (list toolkit.List[entryRow], _ error) {
	glob, err := snapshot.ParseGlob(in.Glob)
	if err != nil {
		return list, fmt.Errorf("glob: %w", err)
	}
	snap, err := env.Code.Open(ctx, in.Repo, string(in.Ref))
	if errors.Is(err, forge.ErrEmpty) && in.Path == "" {
		return list, nil
	}
	if err != nil {
		return list, err
	}
	dir := string(in.Path)
	switch e, ok := snap.Find(dir); {
	case dir == "":
	case !ok:
		return list, snap.Missing(dir)
	case e.Mode != snapshot.Dir:
		return list, fmt.Errorf("%q is a %s, not a folder; file_read reads it", dir, e.Mode)
	}
	list.Rows = entryRows(snap.Tree, dir, in.Depth, glob)
	return list, nil
}

// entryRows lists a folder to a depth, or all of it. A folder is a row only where its files are not.
func entryRows(tree snapshot.Tree, dir string, depth int, glob snapshot.Glob) []entryRow {
	rows := []entryRow{}
	for _, e := range tree.Under(dir) {
		below := strings.TrimPrefix(e.Path[len(dir):], "/")
		level := strings.Count(below, "/") + 1
		shown := level == depth || e.Mode != snapshot.Dir && (depth == 0 || level < depth)
		if shown && glob.MatchIn(dir, e.Path) {
			rows = append(rows, entryRowOf(e))
		}
	}
	return rows
}
