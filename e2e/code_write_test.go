package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gitea-mcp/internal/forgetest"
)

// A codeRepo is a repository, and a session that works in it through a proxy.
type codeRepo struct {
	*forgetest.Repo
	t       *testing.T
	proxy   *forgetest.Proxy
	session mcpSession
}

func newCodeRepo(t *testing.T, commits ...forgetest.Commit) codeRepo {
	return openCodeRepo(t, newRepo(t, commits...))
}

func openCodeRepo(t *testing.T, repo *forgetest.Repo) codeRepo {
	proxy := newProxy(t)
	return codeRepo{repo, t, proxy, connectStdio(t, settings{"GITEA_BASE_URL": proxy.URL})}
}

func (r codeRepo) call(tool string, args arguments) outcome {
	r.t.Helper()
	args["repo"] = r.String()
	return r.session.call(r.t, tool, args)
}

func (r codeRepo) write(branch string, files ...arguments) outcome {
	r.t.Helper()
	return r.call("file_write_branch", arguments{"branch": branch, "message": "Change", "files": files})
}

func (r codeRepo) git(args ...string) string {
	r.t.Helper()
	out, err := r.Git(r.t.Context(), args...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

// holds checks the stored bytes of files.
func (r codeRepo) holds(branch string, files forgetest.Files) {
	r.t.Helper()
	for path, want := range files {
		object := "refs/heads/" + branch + ":" + path
		// Git trims its output, which the size makes up for.
		if got := r.git("cat-file", "blob", object); got != strings.TrimSpace(want) || r.git("cat-file", "-s", object) != fmt.Sprint(len(want)) {
			r.t.Errorf("%s holds %q, want %q", object, got, want)
		}
	}
}

// sent counts the requests since the last time that hold each of parts.
func (r codeRepo) sent(parts ...string) []int {
	counts := make([]int, len(parts))
	for _, request := range r.proxy.Take() {
		for i, part := range parts {
			if strings.Contains(request.String(), part) {
				counts[i]++
			}
		}
	}
	return counts
}

func editing(path, from, to string) arguments {
	return arguments{"path": path, "edits": []arguments{{"old": from, "new": to}}}
}

func TestOneCommitChangesWhatWasAskedAndNoOtherByte(t *testing.T) {
	t.Parallel()
	const branch, odd = "fix/ü#1+%41", "a b/#?%41+ü.txt"
	r := newCodeRepo(t, forgetest.Commit{
		Tag: "v1", Files: forgetest.Files{"back.txt": "then\n"},
	}, forgetest.Commit{
		Files: forgetest.Files{
			"dos.txt": "\ufeffa\r\nb\r\nc", "run.sh": "#!/bin/sh\ntrue\n", "tool.sh": "#!/bin/sh\n", "move.sh": "one\n", odd: "odd\n",
			"latin.txt": "caf\xe9\n", "wide.txt": "\xff\xfea\x00", "back.txt": "now\n", "whole.txt": "old\n", "link": "run.sh",
			"to-empty": "x", "..dots": "x", " spaced.txt ": "x", //nolint:gocritic // the spaces are the test
		},
		Modes: map[string]forgetest.Mode{"run.sh": forgetest.Executable, "tool.sh": forgetest.Executable, "move.sh": forgetest.Executable, "link": forgetest.Symlink},
	})
	main := r.git("rev-parse", "main")
	receipt := r.write(branch,
		editing("dos.txt", "a\nb\n", "a\nB\n"), editing("run.sh", "true", "false"), editing(odd, "odd", `Map<K, V> & "x" a<b`),
		editing("latin.txt", "café", "thé"), editing("wide.txt", "a", "ü"), editing("to-empty", "x", ""),
		editing("..dots", "x", "y"),
		arguments{"path": "bin/tool.sh", "from": "tool.sh"},
		arguments{"path": "moved.sh", "from": "move.sh", "edits": []arguments{{"old": "one", "new": "two"}}},
		arguments{"path": "back.txt", "ref": "v1"},
		arguments{"path": "whole.txt", "content": "dGVzdA==", "sha": r.git("rev-parse", "--short", "main:whole.txt")},
		arguments{"path": "bytes", "content": base64.StdEncoding.EncodeToString([]byte("\x00\xff")), "encoding": "base64"},
		arguments{"path": "empty", "content": ""}, arguments{"path": "link", "delete": true},
	).succeeds(t)
	want := forgetest.Files{
		"dos.txt": "\ufeffa\r\nB\r\nc", "run.sh": "#!/bin/sh\nfalse\n", "bin/tool.sh": "#!/bin/sh\n", "moved.sh": "two\n", odd: "Map<K, V> & \"x\" a<b\n",
		"latin.txt": "th\xe9\n", "wide.txt": "\xff\xfe\xfc\x00", "back.txt": "then\n", "whole.txt": "dGVzdA==", "bytes": "\x00\xff",
		"empty": "", "to-empty": "", "..dots": "y", " spaced.txt ": "x", //nolint:gocritic // the spaces are the test
	}
	r.holds(branch, want)
	tree := r.git("ls-tree", "-r", branch)
	if strings.Count(tree, " blob ") != len(want) || strings.Count(tree, "100755 ") != 3 {
		t.Errorf("want %d files, 3 of them executable:\n%s", len(want), tree)
	}
	if r.git("rev-parse", branch+"^") != main || r.git("rev-parse", "main") != main {
		t.Error("the branch is not one commit on top of an untouched main")
	}
	wantAll(t, receipt, r.git("rev-parse", branch)[:10], `"new_branch_from":"main"`)
	r.call("file_read", arguments{"ref": branch, "path": odd}).succeeds(t, `Map<K, V> & "x" a<b`)
	r.call("commit_get", arguments{"ref": branch, "paths": odd}).succeeds(t, odd, "-odd\n")
	r.call("commit_get", arguments{"ref": branch, "paths": "latin.txt"}).succeeds(t, "windows-1252", "+thé")
	r.call("commit_list", arguments{"ref": branch, "path": odd}).succeeds(t, "Change")
	r.call("branch_protection_get", arguments{"branch": branch}).succeeds(t, "protected=false")
	r.call("branch_delete", arguments{"branch": branch}).succeeds(t)
	if got := r.git("branch", "--format=%(refname)"); got != "refs/heads/main" {
		t.Errorf("branches left: %s", got)
	}
}

func TestOneBadFileStopsTheWholeCommit(t *testing.T) {
	t.Parallel()
	r := newCodeRepo(t, forgetest.Commit{
		Tag: "v1", Files: forgetest.Files{"a.txt": "x\nx\n", "link": "a.txt"}, Modes: map[string]forgetest.Mode{"link": forgetest.Symlink},
	})
	good := arguments{"path": "good.txt", "content": "good"}
	for want, bad := range map[string]arguments{
		"exactly one of": {"path": "a.txt"},
		"more than once": editing("a.txt", "x", "y"),
		"read it again":  {"path": "a.txt", "content": "y", "sha": "0123456"},
		"give its sha":   {"path": "a.txt", "content": "y"},
		"symlink":        {"path": "link", "content": "y", "sha": r.git("rev-parse", "main:link")},
		"segment":        {"path": "x/../a.txt", "content": "y"},
		`"nope"`:         {"path": "a.txt", "ref": "nope"},
		"new":            {"path": "a.txt", "edits": []arguments{{"old": "x\nx"}}},
	} {
		r.write("topic", good, bad).fails(t, want)
	}
	for want, args := range map[string]arguments{
		"expect_head": {"branch": "main", "expect_head": "0123456"},
		`"nope"`:      {"branch": "topic", "base": "nope"},
		"shadow":      {"branch": r.git("rev-parse", "main")},
		"is a tag":    {"branch": "v1"},
		"beside":      {"branch": "main/x"},
		"no space":    {"branch": "a b"},
	} {
		args["message"], args["files"] = "Change", []arguments{good}
		r.call("file_write_branch", args).fails(t, want)
	}
	r.write("main", arguments{"path": "a.txt", "content": "x\nx\n"}).succeeds(t, "no commit was made")
	if sent := r.sent("POST /api/"); sent[0] != 0 {
		t.Errorf("%d writes reached the forge", sent[0])
	}
}

func TestEditsAtOnceAreBothKept(t *testing.T) {
	t.Parallel()
	r := newCodeRepo(t, forgetest.Commit{Files: forgetest.Files{"f": "a b c d"}})
	var callers sync.WaitGroup
	callers.Go(func() { r.write("main", editing("f", "a", "A")).succeeds(t) })
	callers.Go(func() { r.write("main", editing("f", "b", "B")).succeeds(t) })
	callers.Wait()
	r.holds("main", forgetest.Files{"f": "A B c d"})

	// Another process commits between this one's read and its write.
	other := openCodeRepo(t, r.Repo)
	var once sync.Once
	r.proxy.SetHook(forgetest.On("POST", "/contents", func(w http.ResponseWriter, req *http.Request, forge http.Handler) {
		once.Do(func() { other.write("main", editing("f", "c", "C")) })
		forge.ServeHTTP(w, req)
	}))
	r.write("main", editing("f", "d", "D")).succeeds(t)
	r.holds("main", forgetest.Files{"f": "A B C D"})
}

func TestAPushAfterExpectHeadIsReportedAndNeverOverwritten(t *testing.T) {
	t.Parallel()
	r := newCodeRepo(t, forgetest.Commit{Files: forgetest.Files{"f": "0", "g": "0"}})
	other := openCodeRepo(t, r.Repo)
	var pushes atomic.Int32
	r.proxy.SetHook(forgetest.On("POST", "/contents", func(w http.ResponseWriter, req *http.Request, forge http.Handler) {
		n := pushes.Add(1)
		other.write("main", editing("f", fmt.Sprint(n-1), fmt.Sprint(n)))
		forge.ServeHTTP(w, req)
	}))
	overwrite := func(path string) outcome {
		return r.call("file_write_branch", arguments{"branch": "main", "message": "Mine", "path": path, "content": "mine", "expect_head": r.git("rev-parse", "main")})
	}
	overwrite("f").fails(t, "expect_head")
	overwrite("g").succeeds(t, "someone pushed")
	r.holds("main", forgetest.Files{"f": "2", "g": "mine"})
}

func TestACommitWhoseReplyIsLostIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	r := newCodeRepo(t, forgetest.Commit{Files: forgetest.Files{"f": "a"}})
	r.proxy.SetHook(forgetest.On("POST", "/contents", func(w http.ResponseWriter, req *http.Request, forge http.Handler) {
		forge.ServeHTTP(httptest.NewRecorder(), req)
		w.WriteHeader(http.StatusInternalServerError)
	}))
	r.write("main", editing("f", "a", "a+")).fails(t, "may have been made")
	r.holds("main", forgetest.Files{"f": "a+"})
}

func TestAnEmptyRepositoryTakesItsFirstCommit(t *testing.T) {
	t.Parallel()
	r := newCodeRepo(t)
	r.call("file_read", arguments{"path": "f"}).fails(t, "empty")
	for _, list := range []string{"repo_tree", "dir_list", "branch_list"} {
		r.call(list, arguments{}).succeeds(t, "empty")
	}
	r.call("commit_list", arguments{}).succeeds(t, "none")
	r.write("main", arguments{"path": "d/f", "content": "one"}).succeeds(t)
	r.write("topic", editing("d/f", "one", "two")).succeeds(t)
	r.holds("topic", forgetest.Files{"d/f": "two"})
	head := r.git("rev-parse", "topic")
	r.call("file_read", arguments{"path": "d/f", "ref": head}).succeeds(t, "two")
	r.call("commit_get", arguments{"ref": head[:10]}).succeeds(t, "+two")
}
