package snapshot

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// A Mode is the kind of an entry, as git writes it.
type Mode uint32

// The kinds of entry.
const (
	Dir        Mode = 0o040000
	File       Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
)

// Regular reports whether the entry is a file with contents of its own.
func (m Mode) Regular() bool { return m&0o170000 == 0o100000 }

func (m Mode) String() string {
	switch m {
	case Dir:
		return "folder"
	case Executable:
		return "executable"
	case Symlink:
		return "symlink"
	case Submodule:
		return "submodule"
	default:
		return "file"
	}
}

// An Entry is a file, folder, symlink or submodule.
type Entry struct {
	Path string
	ID   string
	Mode Mode
}

// A Tree is every entry of a commit, sorted by path. It is shared, and never changed.
type Tree []Entry

func (t Tree) size() (n int) {
	for _, e := range t {
		n += len(e.Path) + len(e.ID) + 56
	}
	return n
}

func (t Tree) search(path string) (int, bool) {
	return slices.BinarySearchFunc(t, path, func(e Entry, path string) int { return strings.Compare(e.Path, path) })
}

// Find returns the entry at path.
func (t Tree) Find(path string) (Entry, bool) {
	i, ok := t.search(path)
	if !ok {
		return Entry{}, false
	}
	return t[i], true
}

// Under returns all that lies below a folder; the empty one is the root.
func (t Tree) Under(dir string) Tree {
	if dir == "" {
		return t
	}
	from, _ := t.search(dir + "/")
	to, _ := t.search(dir + "0") // the byte after "/"
	return t[from:to]
}

// Changed lists the paths, folders aside, that differ between two trees.
func (t Tree) Changed(other Tree) (paths []string) {
	for _, pair := range [][2]Tree{{t, other}, {other, t}} {
		for _, e := range pair[0] {
			if same, _ := pair[1].Find(e.Path); e.Mode != Dir && same != e {
				paths = append(paths, e.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (t Tree) namedLike(missing string) (paths []string) {
	name := path.Base(strings.ReplaceAll(missing, `\`, "/"))
	for _, e := range t {
		if len(paths) < 5 && strings.EqualFold(path.Base(e.Path), name) {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// CheckPath refuses a path that the forge would clean into another.
func CheckPath(p string) error {
	if slices.ContainsFunc(strings.Split(p, "/"), func(s string) bool { return s == "" || s == "." || s == ".." }) {
		return fmt.Errorf(`path %q has an empty, "." or ".." segment; give it from the repository's root, like "src/main.go"`, p)
	}
	return nil
}
