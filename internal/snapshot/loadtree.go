package snapshot

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	gitea "gitea.dev/sdk"
	"github.com/go-git/go-git/v5/plumbing"

	"gitea-mcp/internal/forge"
)

// A few objects can describe a tree of billions of entries.
const (
	maxEntries   = 1_000_000
	maxPathBytes = 128 << 20
)

var errHugeTree = fmt.Errorf("the repository is over the limit of %d files and folders, or %d MiB of paths", maxEntries, maxPathBytes>>20)

func (s *Store) loadTree(ctx context.Context, rev forge.Revision) (Tree, error) {
	tree, err := s.fetchTree(ctx, rev)
	if errors.Is(err, errNoGit) {
		tree, err = s.listTree(ctx, rev)
	}
	slices.SortFunc(tree, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.Clip(tree), err
}

// fetchTree brings all folders of a commit in one request, and no file.
func (s *Store) fetchTree(ctx context.Context, rev forge.Revision) (Tree, error) {
	f := flattener{folders: map[string][]byte{}, idSize: len(rev.Commit) / 2}
	var root string
	err := s.fetch(ctx, rev.Repo, []string{rev.Commit}, []string{"deepen 1", "filter blob:none"}, func(o packed) error {
		if o.kind == plumbing.TreeObject {
			f.folders[o.id] = o.data
		} else if o.id == rev.Commit {
			first, _, _ := strings.Cut(string(o.data), "\n")
			root = strings.TrimPrefix(first, "tree ")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = f.walk(root, "")
	return f.tree, err
}

// A flattener turns git's tree objects into one list.
type flattener struct {
	folders   map[string][]byte
	idSize    int
	tree      Tree
	pathBytes int
}

func (f *flattener) walk(id, prefix string) error {
	data, ok := f.folders[id]
	if !ok {
		return fmt.Errorf("the forge's reply lacks the folder %q", prefix)
	}
	for len(data) > 0 {
		head, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := bytes.Cut(head, []byte(" "))
		mode, err := strconv.ParseUint(string(octal), 8, 32)
		if err != nil || len(rest) < f.idSize {
			return fmt.Errorf("the folder %q is corrupt", prefix)
		}
		e := Entry{prefix + string(name), hex.EncodeToString(rest[:f.idSize]), Mode(mode)}
		f.tree, data = append(f.tree, e), rest[f.idSize:]
		if f.pathBytes += len(e.Path); len(f.tree) > maxEntries || f.pathBytes > maxPathBytes {
			return errHugeTree
		}
		if e.Mode == Dir {
			if err := f.walk(e.ID, e.Path+"/"); err != nil {
				return err
			}
		}
	}
	return nil
}

// listTree is the slower way, through the API.
func (s *Store) listTree(ctx context.Context, rev forge.Revision) (tree Tree, _ error) {
	for e, err := range s.listed(ctx, rev) {
		if err != nil {
			return nil, err
		}
		mode, _ := strconv.ParseUint(e.Mode, 8, 32)
		tree = append(tree, Entry{e.Path, e.SHA, Mode(mode)})
	}
	return tree, nil
}

// listed yields the API's entries of a commit, fetching pages as they are needed. An error ends it.
func (s *Store) listed(ctx context.Context, rev forge.Revision) iter.Seq2[gitea.GitEntry, error] {
	return func(yield func(gitea.GitEntry, error) bool) {
		for page, seen, total := 1, 0, 1; seen < total; page++ {
			reply, _, err := s.forge.Git.GetTrees(ctx, rev.Repo.Owner, rev.Repo.Name,
				gitea.ListTreeOptions{ListOptions: gitea.ListOptions{Page: page}, Ref: rev.Commit, Recursive: true})
			switch {
			case err != nil:
			case reply.TotalCount > maxEntries:
				err = errHugeTree
			case len(reply.Entries) == 0 && seen < reply.TotalCount:
				err = errors.New("the forge listed only part of the repository's files")
			}
			if err != nil {
				yield(gitea.GitEntry{}, err)
				return
			}
			for _, e := range reply.Entries {
				if !yield(e, nil) {
					return
				}
			}
			seen, total = seen+len(reply.Entries), reply.TotalCount
		}
	}
}
