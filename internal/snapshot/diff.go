package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"gitea-mcp/internal/forge"
)

// A FileDiff is what changed in one file.
type FileDiff struct {
	Path, From     string // From is set for a file that was moved or copied
	Status         string // added, deleted, renamed, copied or modified
	Mode           Mode   // set where it changed, or a new file's is unusual
	Binary         bool
	Added, Deleted int
	Hunks          string
	Encoding       string // of the lines that were not UTF-8
}

// A Diff is shared, and never changed.
type Diff []FileDiff

func (d Diff) size() (n int) {
	for _, f := range d {
		n += len(f.Path) + len(f.From) + len(f.Hunks) + 120
	}
	return n
}

// Diff is what a commit changed.
func (s *Store) Diff(ctx context.Context, rev forge.Revision) (Diff, error) {
	return remember(ctx, s, keyOf(rev.Repo, "diff", rev.Commit), func(ctx context.Context) (Diff, error) {
		return readDiff(s.forge.CommitDiff(ctx, rev))
	})
}

// PullDiff is what a pull request changes now. Asking for it costs less than asking whether it changed.
func (s *Store) PullDiff(ctx context.Context, repo forge.Repo, number int64) (Diff, error) {
	return readDiff(s.forge.PullDiff(ctx, repo, number))
}

func readDiff(body io.ReadCloser, err error) (Diff, error) {
	if err != nil {
		return nil, err
	}
	defer body.Close()
	text := &io.LimitedReader{R: body, N: MaxFile}
	files, _, err := gitdiff.Parse(text)
	switch {
	case text.N == 0:
		return nil, fmt.Errorf("the diff is over the limit of %d MiB; read the files at each side instead", MaxFile>>20)
	case err != nil:
		return nil, fmt.Errorf("the forge's diff cannot be read: %w", err)
	}
	return forge.Map(files, fileDiff), nil
}

func fileDiff(f *gitdiff.File) FileDiff {
	d := FileDiff{Path: cmp.Or(f.NewName, f.OldName), Status: "modified", Binary: f.IsBinary, Mode: Mode(f.NewMode)}
	switch {
	case f.IsNew:
		if d.Status = "added"; d.Mode == File {
			d.Mode = 0
		}
	case f.IsDelete:
		d.Status = "deleted"
	case f.IsRename:
		d.Status, d.From = "renamed", f.OldName
	case f.IsCopy:
		d.Status, d.From = "copied", f.OldName
	}
	var hunks strings.Builder
	for _, h := range f.TextFragments {
		d.Added += int(h.LinesAdded)
		d.Deleted += int(h.LinesDeleted)
		for line := range strings.Lines(h.String()) { // one by one, since a change may be that of the encoding
			if !utf8.ValidString(line) {
				if text, encoding, ok := Decode([]byte(line)); ok {
					line, d.Encoding = text, encoding
				}
			}
			hunks.WriteString(line)
		}
	}
	d.Hunks = hunks.String()
	return d
}
