package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/forgetest"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
	"gitea-mcp/internal/tools"
)

func TestEachKindOfFileIsReadWithGitOverHTTPAndWithout(t *testing.T) {
	t.Parallel()
	const odd, png, module = "a b/#?%2e%2e+ü.txt", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "0123456789012345678901234567890123456789"
	repo := newRepo(t, forgetest.Commit{
		Files: forgetest.Files{
			odd: "odd one\n", "main/f": "in a folder named like a branch\n", "empty": "", "link": "../outside", "module": module,
			"latin": "caf\xe9\n", "wide": "\xff\xfe\xfc\x00", "program": "\x7fELF\x00\x01", "dot.png": png, "page.html": "<!DOCTYPE html><html>hi</html>",
			"big.iso":        "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 12345\n",
			".gitattributes": "hidden export-ignore\n", "hidden": "not in an archive\n",
		},
		Modes: map[string]forgetest.Mode{"link": forgetest.Symlink, "module": forgetest.Submodule},
	})
	for _, git := range []bool{true, false} {
		r := openCodeRepo(t, repo)
		if !git {
			r.proxy.SetHook(forgetest.On("POST", "git-upload-pack", forgetest.Fail(http.StatusForbidden)))
		}
		for path, want := range map[string][]string{
			odd: {"odd one\n", r.git("rev-parse", "main:"+odd)[:10]}, "main/f": {"in a folder"}, "hidden": {"not in an archive"}, "empty": {"empty file"},
			"link": {"symlink", "../outside"}, "module": {"submodule", module[:10]}, "big.iso": {"LFS", "12345"}, "page.html": {"<html>hi"},
			"latin": {"windows-1252", "café"}, "wide": {"utf-16le", "ü"}, "program": {"binary"},
		} {
			r.call("file_read", arguments{"path": path}).succeeds(t, want...)
		}
		r.call("file_read", arguments{"path": "wide", "encoding": "base64"}).succeeds(t, base64.StdEncoding.EncodeToString([]byte("\xff\xfe\xfc\x00")))
		r.call("repo_tree", arguments{}).succeeds(t, odd, "symlink", "submodule")
		result, err := r.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "file_read", Arguments: arguments{"repo": r.String(), "path": "dot.png"}})
		if err != nil || !slices.ContainsFunc(result.Content, func(c mcp.Content) bool {
			image, ok := c.(*mcp.ImageContent)
			return ok && image.MIMEType == "image/png" && string(image.Data) == png
		}) {
			t.Errorf("no image in %v, %v", result, err)
		}
		if sent := r.sent("/raw/", "/git/trees/"); git != (sent[0] == 0) || git != (sent[1] == 0) {
			t.Errorf("git over HTTP: %v; reads through the API: %v", git, sent)
		}
		r.call("file_read", arguments{"path": odd}).succeeds(t, "odd one")
		if sent := r.proxy.Take(); len(sent) != 1 {
			t.Errorf("a second read should only resolve the ref: %v", sent)
		}
	}
}

func TestARefMeansOneCommit(t *testing.T) {
	t.Parallel()
	version := func(text string) forgetest.Files { return forgetest.Files{"f": text} }
	r := newCodeRepo(t,
		forgetest.Commit{Files: version("the tag's"), Tag: "both", Message: "Real"},
		forgetest.Commit{Files: version("the default's"), Tag: "v1/x.diff"},
		forgetest.Commit{Files: version("the branch's"), Branch: "both"},
		forgetest.Commit{Files: version("the longer name's"), Branch: "feat/x"},
	)
	id := r.git("rev-parse", "refs/tags/both")
	r.git("-c", "user.name=alice", "-c", "user.email=alice@example.com", "tag", "-m", "Annotated", "annotated", id)
	r.git("update-ref", "refs/heads/"+id, "refs/heads/both")
	withoutGit := openCodeRepo(t, r.Repo)
	withoutGit.proxy.SetHook(forgetest.On("POST", "git-upload-pack", forgetest.Fail(http.StatusForbidden)))
	withoutGit.call("file_read", arguments{"path": "f", "ref": id}).succeeds(t, "the tag's")
	for ref, want := range map[string]string{
		"both": "the branch's", "refs/heads/both": "the branch's", "refs/tags/both": "the tag's", "annotated": "the tag's",
		id: "the tag's", id[:10]: "the tag's", strings.ToUpper(id): "the tag's", "HEAD": "the default's", "v1/x.diff": "the default's",
	} {
		r.call("file_read", arguments{"path": "f", "ref": ref}).succeeds(t, want)
	}
	r.call("commit_get", arguments{"ref": id}).succeeds(t, "+the tag's")
	if list := r.call("commit_list", arguments{"ref": id}).succeeds(t, "Real"); strings.Contains(list, "Update") {
		t.Errorf("the history is that of the branch named like the commit:\n%s", list)
	}
	r.call("branch_create", arguments{"branch": "copy", "base": id}).fails(t, "named like the commit")
	for _, ref := range []string{"nope", "feat", "refs/heads/annotated", strings.Repeat("1", 40), r.git("rev-parse", "main:f"), "%2e%2e", "x#y"} {
		r.call("file_read", arguments{"path": "f", "ref": ref}).fails(t, fmt.Sprintf("ref %q not found", ref))
	}
	for _, tool := range []string{"repo_tree", "dir_list", "commit_list", "commit_get"} {
		r.call(tool, arguments{"ref": "nope"}).fails(t, `ref "nope" not found`)
	}
}

func TestWhatOneCallerReadIsNotFoundForAnother(t *testing.T) {
	t.Parallel()
	repo := newRepo(t, forgetest.Commit{Files: forgetest.Files{"f": "secret"}, Message: "secret"})
	own := newRepoIn(t, "mallory", forgetest.Commit{Files: forgetest.Files{"f": "mine"}})
	id, err := repo.Git(t.Context(), "rev-parse", "main")
	if err != nil {
		t.Fatal(err)
	}
	issuesOnly, err := site.Alice.NewToken(t.Context(), "read:issue", "read:user")
	if err != nil {
		t.Fatal(err)
	}
	client, err := forge.New(forge.Options{URL: site.URL})
	if err != nil {
		t.Fatal(err)
	}
	registry, err := toolkit.NewRegistry(tools.All(), toolkit.Options{Forge: client, Code: snapshot.New(client, 1<<20), Toolsets: []string{"code"}})
	if err != nil {
		t.Fatal(err)
	}
	for tool, args := range map[string]arguments{"file_read": {"path": "f"}, "commit_get": {}, "commit_list": {}} {
		as := func(token string) outcome { // all through one cache
			text, _ := json.Marshal(args)
			result := registry.Call(forge.WithToken(t.Context(), token), tool, text)
			return outcome{Text: result.Text, Failed: result.IsError}
		}
		for _, ref := range []string{"", "main", id} {
			args["repo"], args["ref"] = repo.String(), ref
			as(site.Alice.Token).succeeds(t, "secret")
			as(site.Mallory.Token).fails(t, "repository "+repo.String()+" not found")
			as(issuesOnly).fails(t, "read:repository")
		}
		args["repo"] = own.String()
		as(site.Mallory.Token).fails(t, "not found")
	}
}

var moreLine = regexp.MustCompile(`\n?more: (.*)\z`)

// readAll follows "more:" to the end, and returns each piece without that line.
func (r codeRepo) readAll(tool string, args arguments) (pieces []string) {
	for len(pieces) < 100 {
		text := r.call(tool, args).succeeds(r.t)
		if n := len([]rune(text)); n > toolkit.MaxResult {
			r.t.Fatalf("%d characters in one result", n)
		}
		pieces = append(pieces, moreLine.ReplaceAllString(text, ""))
		more := moreLine.FindStringSubmatch(text)
		if more == nil {
			return pieces
		}
		for pair := range strings.FieldsSeq(more[1]) {
			name, value, _ := strings.Cut(pair, "=")
			args[name] = value
		}
	}
	r.t.Fatal("there is always more")
	return nil
}

func TestAllOfALongResultIsReachable(t *testing.T) {
	t.Parallel()
	minified, files := strings.Repeat("f(ü);", 25_000), forgetest.Files{}
	for i := range 300 {
		files[fmt.Sprintf("d/%03d.txt", i)] = strings.Repeat(strings.Repeat("x", 99)+"\n", 70)
	}
	first := forgetest.Files{"app.js": minified, "i": "", "log": strings.Repeat("a line\n", 15_000)}
	for i := range 800 { // with the rest, more than a page of the API's tree
		first[fmt.Sprintf("e/%d.txt", i)] = ""
	}
	commits := []forgetest.Commit{{Files: first, Message: "Step that the pattern [id] would match"}}
	for i := range 55 {
		commits = append(commits, forgetest.Commit{Message: fmt.Sprint("Step ", i), Files: forgetest.Files{"[id]": fmt.Sprint(i)}}, forgetest.Commit{Branch: fmt.Sprint("topic-", i)})
	}
	r := newCodeRepo(t, append(commits, forgetest.Commit{Files: files})...)
	r.proxy.SetHook(forgetest.On("POST", "git-upload-pack", forgetest.Fail(http.StatusForbidden)))

	var parts []string
	for _, piece := range r.readAll("file_read", arguments{"path": "app.js"}) {
		_, body, _ := strings.Cut(piece, "\n")
		parts = append(parts, strings.TrimSuffix(body, "\n=== cut inside a line"))
	}
	if text := strings.Join(parts, ""); text != minified {
		t.Errorf("the pieces make %d bytes, not the file's %d", len(text), len(minified))
	}
	for _, c := range []struct {
		tool string
		args arguments
		part string
		want int
	}{
		{"commit_get", arguments{}, "+" + strings.Repeat("x", 99), 300 * 70},
		{"repo_tree", arguments{}, ".txt", 1100},
		{"file_read", arguments{"path": "log", "end_line": 14_000}, "a line", 14_000},
		{"commit_list", arguments{}, "Step ", 56},
		{"commit_list", arguments{"path": "[id]"}, "Step ", 55},
		{"branch_list", arguments{}, "topic-", 55},
	} {
		pieces := r.readAll(c.tool, c.args)
		if got := strings.Count(strings.Join(pieces, "\n"), c.part); got != c.want {
			t.Errorf("%s: %d times %.10q, want %d", c.tool, got, c.part, c.want)
		}
		if strings.HasSuffix(c.tool, "_list") && strings.Count(pieces[0], c.part) > 30 {
			t.Errorf("%s: the first page is over the limit:\n%s", c.tool, pieces[0])
		}
	}
}
