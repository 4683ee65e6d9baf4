package forgetest

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

// Files maps paths to contents, which may be any bytes.
type Files map[string]string

// A Mode is git's kind of a file that is not a plain one.
type Mode string

// The modes that a [Commit] can give a file.
const (
	Executable Mode = "100755"
	Symlink    Mode = "120000" // the content is the target
	Submodule  Mode = "160000" // the content is a commit's SHA
)

// A Commit is a change on top of a branch. Every field is optional.
type Commit struct {
	Branch  string    // default "main"
	From    string    // the branch, tag or SHA that a new Branch starts from; default "main"
	Message string    // default "Update"
	Author  string    // default "alice"
	Time    time.Time // default now
	Tag     string    // a lightweight tag for this commit
	Files   Files     // added or replaced
	Modes   map[string]Mode
	Delete  []string
}

// ReadFolder returns a commit that adds all that is in fsys, executable bits
// and symlinks included. For a folder on disk, pass os.DirFS(folder).
func ReadFolder(fsys fs.FS) (Commit, error) {
	c := Commit{Files: Files{}, Modes: map[string]Mode{}}
	err := fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if info.Mode()&os.ModeSymlink != 0 {
			c.Modes[path] = Symlink
			c.Files[path], err = fs.ReadLink(fsys, path)
			return err
		}
		if info.Mode()&0o100 != 0 {
			c.Modes[path] = Executable
		}
		content, err := fs.ReadFile(fsys, path)
		c.Files[path] = string(content)
		return err
	})
	return c, err
}

func (c Commit) branchRef() string { return "refs/heads/" + cmp.Or(c.Branch, "main") }

// fastImport writes commits in the language of git fast-import, on top of the
// refs that exist.
func fastImport(commits []Commit, existing map[string]string) *bytes.Buffer {
	tips := map[string]string{} // by ref, as fast-import names them
	tip := func(ref string) string { return cmp.Or(tips[ref], existing[ref]) }
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var b bytes.Buffer
	data := func(s string) { fmt.Fprintf(&b, "data %d\n%s\n", len(s), s) }
	for i, c := range commits {
		ref, mark, author := c.branchRef(), fmt.Sprint(":", i+1), cmp.Or(c.Author, "alice")
		when := cmp.Or(c.Time, time.Now())
		fmt.Fprintf(&b, "commit %s\nmark %s\ncommitter %s <%s> %d +0000\n", ref, mark, author, email(author), when.Unix())
		data(cmp.Or(c.Message, "Update") + "\n")
		if parent := cmp.Or(tip(ref), tip(Commit{Branch: c.From}.branchRef())); parent != "" {
			fmt.Fprintf(&b, "from %s\n", parent)
		} else if c.From != "" {
			fmt.Fprintf(&b, "from %s\n", c.From) // a tag or a SHA; git refuses anything else
		}
		for _, path := range c.Delete {
			fmt.Fprintf(&b, "D \"%s\"\n", quote(path))
		}
		for path, content := range c.Files {
			if c.Modes[path] == Submodule {
				fmt.Fprintf(&b, "M %s %s \"%s\"\n", Submodule, content, quote(path))
				continue
			}
			fmt.Fprintf(&b, "M %s inline \"%s\"\n", cmp.Or(c.Modes[path], "100644"), quote(path))
			data(content)
		}
		tips[ref] = mark
		if c.Tag != "" {
			fmt.Fprintf(&b, "reset refs/tags/%s\nfrom %s\n", c.Tag, mark)
		}
	}
	return &b
}
