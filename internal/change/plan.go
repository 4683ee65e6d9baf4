package change

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
)

// A plan is the operations that make a commit. Each names the blob that it was worked out from,
// and the forge refuses it if that is no longer there: this is what rules out a lost update.
type plan struct {
	operations []*gitea.ChangeFileOperation
	notes      []string
}

func (p plan) touchesAny(paths []string) bool {
	return slices.ContainsFunc(p.operations, func(op *gitea.ChangeFileOperation) bool {
		return slices.Contains(paths, op.Path) || slices.Contains(paths, op.FromPath)
	})
}

// A planner works out operations from what it has been given, with no further request.
type planner struct {
	plan
	files    []File
	headSeen bool                     // the caller named the head, and so has seen every file
	trees    map[string]snapshot.Tree // by ref; the empty one is the commit's parent
	contents map[string][]byte        // by blob id
}

func (w *Writer) plan(ctx context.Context, r Request, from snapshot.Snapshot) (plan, error) {
	if r.ExpectHead != "" && !forge.Abbreviates(r.ExpectHead, from.Commit) {
		return plan{}, fmt.Errorf("nothing was committed: the head is %s, not expect_head %q; read the files again", cmp.Or(forge.Short(from.Commit), "missing"), r.ExpectHead)
	}
	p := planner{files: r.Files, headSeen: r.ExpectHead != "", trees: map[string]snapshot.Tree{"": from.Tree}, contents: map[string][]byte{}}
	sources := map[string][]string{}
	for _, f := range r.Files {
		if f.Ref != "" || len(f.Edits) > 0 {
			sources[f.Ref] = append(sources[f.Ref], cmp.Or(f.From, f.Path))
		}
	}
	for ref, paths := range sources {
		if err := w.read(ctx, &p, r.Repo, ref, from, paths); err != nil {
			return plan{}, err
		}
	}
	return p.all()
}

func (p *planner) all() (plan, error) {
	for _, f := range p.files {
		if err := p.add(f); err != nil {
			return plan{}, fmt.Errorf("nothing was committed: %q: %w", f.Path, err)
		}
	}
	return p.plan, nil
}

// read gives the planner the files at paths as they are at ref, or in from if there is no ref.
func (w *Writer) read(ctx context.Context, p *planner, repo forge.Repo, ref string, from snapshot.Snapshot, paths []string) (err error) {
	if ref != "" {
		if from, err = w.code.Open(ctx, repo, ref); err != nil {
			return err
		}
		p.trees[ref] = from.Tree
	}
	var entries []snapshot.Entry
	for _, path := range paths {
		if e, _ := from.Find(path); e.Mode.Regular() {
			entries = append(entries, e)
		}
	}
	contents, err := from.Read(ctx, entries...)
	maps.Copy(p.contents, contents)
	return err
}

func (p *planner) add(f File) error {
	old, exists := p.trees[""].Find(cmp.Or(f.From, f.Path))
	switch {
	case exists && old.Mode == snapshot.Dir:
		return errors.New("it is a folder; name each file")
	case f.SHA != "" && !exists:
		return errors.New("sha is given, but the branch has no such file; leave sha out to make a new one")
	case f.SHA != "" && !forge.Abbreviates(f.SHA, old.ID): // naming the right one would invite a blind overwrite
		return fmt.Errorf("its sha is not %q: it has changed, so read it again", f.SHA)
	case f.Ref != "":
		return p.restore(f, old)
	case !exists && f.Content == nil:
		return fmt.Errorf("there is no file %q on the branch", cmp.Or(f.From, f.Path))
	case f.Delete:
		p.remove(old)
		return nil
	case exists && !old.Mode.Regular():
		return fmt.Errorf("it is a %s, which can be deleted but not written or moved", old.Mode)
	case f.Content != nil:
		data, err := f.Bytes()
		if err != nil {
			return err
		}
		if exists && f.SHA == "" && !p.headSeen && !old.Holds(data) {
			return errors.New("it exists; to replace it give its sha (from file_read) or expect_head, or use edits")
		}
		return p.write(f.Path, old, data)
	case len(f.Edits) == 0:
		return p.put(&gitea.ChangeFileOperation{Operation: forge.Rename, Path: f.Path, FromPath: old.Path, SHA: old.ID})
	}
	data, err := Apply(p.contents[old.ID], f.Edits)
	if err != nil {
		return err
	}
	return p.write(f.Path, old, data)
}

// restore makes a file what it is at another ref.
func (p *planner) restore(f File, old snapshot.Entry) error {
	then, existed := p.trees[f.Ref].Find(f.Path)
	switch {
	case !existed && old.ID == "":
		return fmt.Errorf("it is neither on the branch nor at %s", f.Ref)
	case then == old:
		return nil
	case !existed:
		p.remove(old)
		return nil
	case !then.Mode.Regular() || old.ID != "" && !old.Mode.Regular():
		return errors.New("only a plain file can be restored, and only over a plain file")
	case snapshot.LFSPointer(p.contents[then.ID]):
		return errLFS
	case then.Mode != cmp.Or(old.Mode, snapshot.File):
		p.notes = append(p.notes, fmt.Sprintf("%q has its contents at %s but not its mode (%s), which the forge's API cannot set", f.Path, f.Ref, then.Mode))
	}
	return p.write(f.Path, old, p.contents[then.ID])
}

func (p *planner) remove(old snapshot.Entry) {
	p.operations = append(p.operations, &gitea.ChangeFileOperation{Operation: "delete", Path: old.Path, SHA: old.ID})
}

// write puts data at path, in place of old if there is one.
func (p *planner) write(path string, old snapshot.Entry, data []byte) error {
	op := &gitea.ChangeFileOperation{Operation: "update", Path: path, SHA: old.ID, Content: base64.StdEncoding.EncodeToString(data)}
	switch {
	case old.ID == "":
		op.Operation = "create"
	case old.Path != path:
		op.FromPath = old.Path
	case old.Holds(data): // the forge would make an empty commit
		return nil
	default:
		p.operations = append(p.operations, op)
		return nil
	}
	return p.put(op)
}

// put adds an operation that makes a new path. The forge checks each against the parent commit
// alone: it refuses a place that another operation frees, and drops a file that another makes there.
func (p *planner) put(op *gitea.ChangeFileOperation) error {
	const cure = "to take its place, remove it in an earlier commit"
	if e, taken := p.trees[""].Find(op.Path); taken {
		return fmt.Errorf("a %s is already there; %s", kind(e), cure)
	}
	if strings.Contains(op.Path, `\`) {
		return errors.New(`separate folders with "/": a backslash would become part of the file's name`)
	}
	for dir := path.Dir(op.Path); dir != "."; dir = path.Dir(dir) {
		if e, found := p.trees[""].Find(dir); found && e.Mode != snapshot.Dir {
			return fmt.Errorf("%q is a %s, not a folder; %s", dir, kind(e), cure)
		}
		if slices.ContainsFunc(p.files, func(f File) bool { return f.Path == dir }) {
			return fmt.Errorf("%q is a file in this commit, not a folder", dir)
		}
	}
	p.operations = append(p.operations, op)
	return nil
}

func kind(e snapshot.Entry) snapshot.Mode {
	if e.Mode.Regular() {
		return snapshot.File
	}
	return e.Mode
}
