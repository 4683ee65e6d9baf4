package forgetest

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestForge(t *testing.T) {
	t.Parallel()
	f, err := Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	first, err := ReadFolder(fstest.MapFS{
		"run.sh":       {Data: []byte("#!/bin/sh\n"), Mode: 0o755},
		"link":         {Data: []byte("run.sh"), Mode: fs.ModeSymlink},
		`a "b"/é.data`: {Data: []byte("\x00\xff\r\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	first.Tag = "v1"
	repo, err := f.NewRepo(t.Context(), "acme/app", first, Commit{Branch: "topic/x", Delete: []string{"link"}})
	if err != nil {
		t.Fatal(err)
	}
	expect := func(t *testing.T, as *Account, path string, wantStatus int, want string) {
		t.Helper()
		status, reply, err := as.API(t.Context(), http.MethodGet, path, "")
		if err != nil || status != wantStatus || !strings.Contains(reply, want) {
			t.Errorf("%s: GET %s = %d %q, %v; want %d with %q", as.Name, path, status, reply, err, wantStatus, want)
		}
	}

	t.Run("a new repository holds its modes, bytes, branches and tags", func(t *testing.T) {
		expect(t, f.Bot, "repos/acme/app/git/trees/main", 200, `"path":"run.sh","mode":"100755"`)
		expect(t, f.Bot, "repos/acme/app/git/trees/main", 200, `"path":"link","mode":"120000"`)
		expect(t, f.Bot, "repos/acme/app/raw/a%20%22b%22/é.data?ref=topic/x", 200, "\x00\xff\r\n")
		expect(t, f.Bot, "repos/acme/app/raw/link?ref=topic/x", 404, "")
		expect(t, f.Bot, "repos/acme/app/branches", 200, `"name":"topic/x"`)
		expect(t, f.Bot, "repos/acme/app/tags", 200, `"name":"v1"`)
		expect(t, f.Bot, "repos/acme/app", 200, `"default_branch":"main"`)
	})

	t.Run("accounts have the rights that they are said to have", func(t *testing.T) {
		const writer = `"permissions":{"admin":false,"push":true`
		if _, err := f.NewRepo(t.Context(), "other/empty"); err != nil {
			t.Fatal(err)
		}
		expect(t, f.Bot, "repos/acme/app", 200, writer)
		expect(t, f.Alice, "repos/acme/app", 200, writer)
		expect(t, f.Owner, "repos/acme/app", 200, `"permissions":{"admin":true`)
		expect(t, f.Mallory, "repos/acme/app", 404, "")
		expect(t, f.Bot, "repos/other/empty", 200, writer)
		expect(t, f.Alice, "repos/other/empty", 404, "")
		narrow := *f.Bot
		if narrow.Token, err = f.Bot.NewToken(t.Context(), "read:issue"); err != nil {
			t.Fatal(err)
		}
		expect(t, &narrow, "repos/acme/app/issues", 200, "")
		expect(t, &narrow, "repos/acme/app/branches", 403, "read:repository")
	})

	t.Run("a push has been processed on return", func(t *testing.T) {
		err := repo.Push(t.Context(), Commit{Message: "Second", Tag: "v2"}, Commit{Branch: "fix", From: "v1", Files: Files{"f": "x"}})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, f.Admin, "repos/acme/app/activities/feeds", 200, "Second")
		if parent, err := repo.Git(t.Context(), "describe", "--tags", "fix^"); parent != "v1" {
			t.Errorf("fix starts from %q, %v; want v1", parent, err)
		}
		if err := f.Repo("other/empty").Push(t.Context(), Commit{Files: Files{"f": "x"}}); err != nil {
			t.Fatal(err)
		}
		expect(t, f.Bot, "repos/other/empty", 200, `"empty":false`)
	})

	t.Run("the proxy records, fails and cuts requests", func(t *testing.T) {
		proxy := f.NewProxy()
		defer proxy.Close()
		proxied := *f.Bot
		proxied.forgeURL = proxy.URL
		proxy.SetHook(On(http.MethodGet, "/tags", Fail(503)))
		expect(t, &proxied, "repos/acme/app/git/commits/topic%2Fx?stat=false", 200, "")
		expect(t, &proxied, "repos/acme/app/tags", 503, "")
		want := Request{"GET", "/api/v1/repos/acme/app/git/commits/topic%2Fx", "stat=false", "token " + f.Bot.Token}
		if got := proxy.Take(); len(got) != 2 || got[0] != want {
			t.Errorf("recorded %v; want %v and one more", got, want)
		}
		proxy.SetHook(Cut)
		if _, _, err := proxied.API(t.Context(), http.MethodPost, "repos/acme/app/issues", `{"title":"Cut off"}`); err == nil {
			t.Error("a cut request was answered")
		}
		expect(t, f.Bot, "repos/acme/app/issues/1", 200, "Cut off")
	})

	f.Close()
	if _, err := os.Stat(f.dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Close left %s behind: %v", f.dir, err)
	}
	if _, _, err := f.Bot.API(t.Context(), http.MethodGet, "version", ""); err == nil {
		t.Error("Gitea still answers after Close")
	}
}
