package change

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
)

// MaxFiles is the most files in one commit.
const MaxFiles = 500

// A File is a path and one thing to do to it. Only a move may come with edits.
type File struct {
	Path     string  `json:"path,omitempty"`
	Content  *string `json:"content,omitempty"`
	Encoding string  `json:"encoding,omitempty" enum:"text,base64"`
	SHA      string  `json:"sha,omitempty"`
	Edits    []Edit  `json:"edits,omitempty"`
	From     string  `json:"from,omitempty"`
	Ref      string  `json:"ref,omitempty"`
	Delete   bool    `json:"delete,omitempty"`
}

// Paths lists every path that files would write or remove.
func Paths(files []File) (paths []string) {
	for _, f := range files {
		if paths = append(paths, f.Path); f.From != "" {
			paths = append(paths, f.From)
		}
	}
	return paths
}

// Check finds what is wrong with files whatever the repository holds.
func Check(files []File) error {
	switch {
	case len(files) == 0:
		return errors.New("there is nothing to commit: give files")
	case len(files) > MaxFiles:
		return fmt.Errorf("%d files are over the limit of %d in one commit", len(files), MaxFiles)
	}
	paths := Paths(files)
	for i, path := range paths {
		if err := checkPath(path); err != nil {
			return err
		}
		if slices.Contains(paths[:i], path) {
			return fmt.Errorf("%q is named twice; give all its edits in one entry", path)
		}
	}
	for _, f := range files {
		if err := f.check(); err != nil {
			return fmt.Errorf("%q: %w", f.Path, err)
		}
	}
	return nil
}

func checkPath(path string) error {
	switch {
	case path == "":
		return errors.New("path is missing")
	case strings.ContainsFunc(path, unicode.IsControl):
		return fmt.Errorf("path %q holds a control character", path)
	case slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git"):
		return fmt.Errorf("path %q lies in .git, which a commit cannot hold", path)
	}
	return snapshot.CheckPath(path)
}

func (f File) check() error {
	given := 0
	for _, is := range []bool{f.Content != nil, len(f.Edits) > 0 || f.From != "", f.Ref != "", f.Delete} {
		if is {
			given++
		}
	}
	switch {
	case given != 1:
		return errors.New("give exactly one of content, edits, from, ref and delete (only from may come with edits)")
	case f.Encoding == "base64" && f.Content == nil:
		return errors.New("encoding goes with content only")
	case f.Ref != "":
		return forge.CheckRef(f.Ref)
	}
	return nil
}

// Bytes is the content, decoded.
func (f File) Bytes() ([]byte, error) {
	if f.Encoding != "base64" {
		return []byte(*f.Content), nil
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(*f.Content), ""), "="))
	if err != nil {
		return nil, fmt.Errorf("content is not base64: %w", err)
	}
	return data, nil
}
