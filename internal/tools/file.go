package tools

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

const maxImages = 2 << 20 // bytes, shared evenly by the files of one call

type fileReadArgs struct {
	forge.Repo `json:"repo"`
	Path       toolkit.Path   `json:"path,omitempty"`
	Paths      []toolkit.Path `json:"paths,omitempty" max:"50"`
	Ref        toolkit.Ref    `json:"ref,omitempty"`
	showArgs
}

// showArgs say how much of a file to show, and in which form.
type showArgs struct {
	StartLine int    `json:"start_line,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	Encoding  string `json:"encoding,omitempty" enum:"text,base64"`
}

// Check implements [toolkit.Checker].
func (in showArgs) Check() error {
	switch {
	case in.EndLine > 0 && in.EndLine < in.StartLine:
		return errors.New("end_line is before start_line")
	case in.Encoding == "base64" && in.StartLine+in.EndLine > 0:
		return errors.New("encoding base64 gives the whole file: leave out start_line and end_line")
	}
	return nil
}

type fileView struct {
	Path     string         `json:"path"`
	SHA      string         `json:"sha,omitempty"`
	Head     string         `json:"head,omitempty"` // the commit, for expect_head
	Type     string         `json:"type,omitempty"`
	Encoding string         `json:"encoding,omitempty"`
	Bytes    int            `json:"bytes,omitempty"`
	Lines    string         `json:"lines,omitempty"`
	Error    string         `json:"error,omitempty"`
	Content  toolkit.Text   `json:"content,omitempty"`
	Image    *toolkit.Image `json:"-"`

	next int // the first line that did not fit
}

type fileViews struct {
	Files []fileView   `json:"files"`
	More  toolkit.More `json:"-"`
}

var fileRead = toolkit.Read("file_read", "Read files, whole or by lines.",
	func(ctx context.Context, env toolkit.Env, in fileReadArgs) (out fileViews, _ error) {
		paths, err := oneOrMany("path", in.Path, in.Paths)
		if err != nil {
			return out, err
		}
		snap, err := env.Code.Open(ctx, in.Repo, string(in.Ref))
		if err != nil {
			return out, err
		}
		entries := forge.Map(paths, func(path toolkit.Path) snapshot.Entry { e, _ := snap.Find(string(path)); return e })
		contents, err := snap.Read(ctx, slices.DeleteFunc(slices.Clone(entries), func(e snapshot.Entry) bool {
			return !e.Mode.Regular() && e.Mode != snapshot.Symlink
		})...)
		if err != nil {
			return out, err
		}
		var failures []error
		for i, e := range entries {
			view, err := in.view(e, contents[e.ID], len(paths))
			if e.ID == "" {
				err = snap.Missing(string(paths[i]))
			}
			if err != nil {
				view, failures = fileView{Path: string(paths[i]), Error: err.Error()}, append(failures, err)
			}
			out.Files = append(out.Files, view)
		}
		if len(failures) == len(paths) {
			return out, errors.Join(failures...)
		}
		out.Files[0].Head = forge.Short(snap.Commit)
		out.More = out.Files[0].rest()
		return out, nil
	}).Long()

func (v fileView) rest() toolkit.More {
	if v.next == 0 {
		return ""
	}
	return toolkit.Arg("start_line", v.next)
}

// show is the result for one file that is not in git.
func (in showArgs) show(name string, data []byte) (fileViews, error) {
	view, err := in.view(snapshot.Entry{Path: name, Mode: snapshot.File}, data, 1)
	return fileViews{[]fileView{view}, view.rest()}, err
}

// view shows one of the files. One that is read alone ends at the last line that fits in a result.
func (in showArgs) view(e snapshot.Entry, data []byte, files int) (fileView, error) {
	view := fileView{Path: e.Path, SHA: forge.Short(e.ID), Type: entryRowOf(e).Type}
	text, encoding, isText := snapshot.Decode(data)
	switch {
	case e.Mode == snapshot.Dir:
		return view, fmt.Errorf("%q is a folder; repo_tree lists it", e.Path)
	case e.Mode == snapshot.Submodule:
		view.SHA = e.ID // a commit of another repository
	case len(data) == 0:
		view.Type = "empty file"
	case in.Encoding == "base64":
		view.Encoding, view.Bytes, view.Content = "base64", len(data), toolkit.Text(base64.StdEncoding.EncodeToString(data))
	case snapshot.LFSPointer(data):
		view.Type, view.Content = "Git LFS pointer, not the file itself", toolkit.Text(text)
	case !isText:
		view.Type, view.Bytes = "binary (encoding=base64 gives its bytes)", len(data)
		mime := http.DetectContentType(data)
		if len(data) <= maxImages/files && slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mime) {
			view.Type, view.Image = mime, &toolkit.Image{MIME: mime, Data: data}
		}
	default:
		if encoding != snapshot.UTF8 {
			view.Encoding = encoding
		}
		room := len(text)
		if files == 1 {
			room = toolkit.MaxResult - 2000
		}
		return view, view.showLines(text, max(in.StartLine, 1), in.EndLine, room)
	}
	return view, nil
}

// showLines takes the lines from first to last (0 for the end) that fit in room, and at least one.
func (v *fileView) showLines(text string, first, last, room int) error {
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if first > total {
		return fmt.Errorf("start_line: %q has only %d lines", v.Path, total)
	}
	last = min(cmp.Or(last, total), total)
	n, from, to := 0, 0, 0
	for line := range strings.Lines(text) {
		if n >= first && to+len(line)-from > room {
			v.next = n + 1
			break
		}
		if n, to = n+1, to+len(line); n < first {
			from = to
		} else if n == last {
			break
		}
	}
	v.Content, v.Lines = toolkit.Text(text[from:to]), fmt.Sprintf("%d-%d/%d", first, n, total)
	return nil
}
