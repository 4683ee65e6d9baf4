package change

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gitea-mcp/internal/snapshot"
)

func blobID(content string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

// planned checks and plans files, given as JSON, and describes the operations or the error.
// On the branch each file holds its own path.
func planned(t *testing.T, files string) string {
	p := planner{trees: map[string]snapshot.Tree{}, contents: map[string][]byte{blobID("then"): []byte("then")}}
	if err := json.Unmarshal([]byte("["+files+"]"), &p.files); err != nil {
		t.Fatal(err)
	}
	modes := map[string]snapshot.Mode{
		"a": snapshot.File, "b": snapshot.File, "d": snapshot.Dir, "d/x": snapshot.File,
		"link": snapshot.Symlink, "module": snapshot.Submodule,
	}
	for _, path := range slices.Sorted(maps.Keys(modes)) {
		p.trees[""] = append(p.trees[""], snapshot.Entry{Path: path, ID: blobID(path), Mode: modes[path]})
		p.contents[blobID(path)] = []byte(path)
	}
	p.trees["v1"] = snapshot.Tree{
		{Path: "a", ID: blobID("then"), Mode: snapshot.File},
		{Path: "gone", ID: blobID("then"), Mode: snapshot.Executable},
	}
	if err := Check(p.files); err != nil {
		return err.Error()
	}
	plan, err := p.all()
	if err != nil {
		return err.Error()
	}
	var steps []string
	for _, op := range plan.operations {
		if source := op.FromPath; op.Operation != "create" && op.SHA != blobID(source) && op.SHA != blobID(op.Path) {
			t.Errorf("%s: a blind %s", files, op.Operation)
		}
		content, _ := base64.StdEncoding.DecodeString(op.Content)
		steps = append(steps, strings.Join(strings.Fields(op.Operation+" "+op.FromPath+" "+op.Path+" "+string(content)), " "))
	}
	return strings.Join(append(steps, plan.notes...), "; ")
}

func TestFilesBecomeOperationsThatNameTheirBlob(t *testing.T) {
	for _, c := range [][2]string{
		{`{"path":"n","content":"dGVzdA=="}`, "create n dGVzdA=="},
		{`{"path":"n","content":"dGVz\ndA","encoding":"base64"}`, "create n test"},
		{`{"path":"n","content":""}`, "create n"},
		{`{"path":"a","content":"x","sha":"` + blobID("a")[:7] + `"}`, "update a x"},
		{`{"path":"a","content":"a"}`, ""},
		{`{"path":"a","edits":[{"old":"a","new":"x"}]}`, "update a x"},
		{`{"path":"a","edits":[{"old":"a","new":"a"}]}`, ""},
		{`{"path":"n","from":"a"}`, "rename a n"},
		{`{"path":"n","from":"a","edits":[{"old":"a","new":"x"}]}`, "update a n x"},
		{`{"path":"link","delete":true}`, "delete link"},
		{`{"path":"a","ref":"v1"},{"path":"b","ref":"v1"}`, "update a then; delete b"},
		{`{"path":"gone","ref":"v1"}`, `create gone then; "gone" has its contents at v1 but not its mode (executable), which the forge's API cannot set`},
	} {
		if got := planned(t, c[0]); got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestFilesThatCouldLoseSomethingAreRefused(t *testing.T) {
	for _, c := range [][2]string{
		{``, "nothing to commit"},
		{strings.Repeat(`{},`, MaxFiles) + `{}`, "limit of 500"},
		{`{"content":"x"}`, "path is missing"},
		{`{"path":"a"}`, "exactly one of"},
		{`{"path":"a","content":"x","delete":true}`, "exactly one of"},
		{`{"path":"a","delete":true},{"path":"n","from":"a"}`, "named twice"},
		{`{"path":"x/../a","content":"x"}`, "segment"},
		{`{"path":"/a","content":"x"}`, "segment"},
		{`{"path":"d/.GIT/x","content":"x"}`, "lies in .git"},
		{`{"path":"a\n","content":"x"}`, "control character"},
		{`{"path":"d\\n","content":"x"}`, "backslash"},
		{`{"path":"n","content":"!","encoding":"base64"}`, "not base64"},
		{`{"path":"a","content":"x"}`, "give its sha"},
		{`{"path":"a","content":"x","sha":"0000000"}`, "read it again"},
		{`{"path":"n","content":"x","sha":"0000000"}`, "no such file"},
		{`{"path":"n","edits":[{"old":"a","new":"x"}]}`, `no file "n"`},
		{`{"path":"b","from":"a"}`, "already there"},
		{`{"path":"link","content":"x"}`, "symlink"},
		{`{"path":"n","from":"link"}`, "symlink"},
		{`{"path":"d","delete":true}`, "folder"},
		{`{"path":"a/n","content":"x"}`, `"a" is a file`},
		{`{"path":"module/n","content":"x"}`, `"module" is a submodule`},
		{`{"path":"n","content":"x"},{"path":"n/m","content":"x"}`, `"n" is a file`},
		{`{"path":"a/n","content":"x"},{"path":"a","delete":true}`, "in an earlier commit"},
		{`{"path":"n","ref":"v1"}`, "neither on the branch nor at v1"},
	} {
		if got := planned(t, c[0]); !strings.Contains(got, c[1]) {
			t.Errorf("%.80s: got %q, want %q", c[0], got, c[1])
		}
	}
}
