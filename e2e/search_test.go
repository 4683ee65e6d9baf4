package e2e

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/forgetest"
	"gitea-mcp/internal/snapshot"
)

const uploadPack = "git-upload-pack"

type foundLine struct {
	Repo, Path string
	Line       int
	Text       string
	Context    bool
}

type searchReply struct {
	Matches int
	Skipped []struct{ What, Why string } `json:"not_searched"`
	Lines   []foundLine
	More    string
}

// searchAll joins all pages of a search. Two pages may both show a line of context, but never a match.
func searchAll(t *testing.T, session mcpSession, args arguments) (all searchReply) {
	t.Helper()
	args = maps.Clone(args)
	for page := 1; page == 1 || all.More != ""; page++ {
		args["page"] = page
		reply := decoded[searchReply](t, session.call(t, "code_search", args).succeeds(t))
		if reply.More != "" && !strings.HasPrefix(reply.More, fmt.Sprint("page=", page+1)) {
			t.Fatalf("%v is followed by %q", args, reply.More)
		}
		reply.Lines = slices.Concat(all.Lines, slices.DeleteFunc(reply.Lines, func(l foundLine) bool { return l.Context && slices.Contains(all.Lines, l) }))
		all = reply
	}
	return all
}

// exactGit is git's output to the byte, in the forge's own copy.
func (r codeRepo) exactGit(args ...string) string {
	cmd := exec.CommandContext(r.t.Context(), "git", args...)
	cmd.Dir, cmd.Env = r.git("rev-parse", "--absolute-git-dir"), []string{"LC_ALL=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
	return mustRun(r.t, cmd)
}

var gitGrepRow = regexp.MustCompile(`main:([^\x00]*)\x00(\d+)\x00(.*)\n`)

// gitGrep fails if nothing matches, so no comparison is of two empty lists.
func (r codeRepo) gitGrep(flags ...string) (lines []foundLine) {
	for _, row := range gitGrepRow.FindAllStringSubmatch(r.exactGit(append([]string{"grep", "-I", "-n", "-z"}, flags...)...), -1) {
		number, _ := strconv.Atoi(row[2])
		lines = append(lines, foundLine{Path: row[1], Line: number, Text: strings.TrimSuffix(row[3], "\r")})
	}
	return lines
}

// A grepCase is one search, as the tool and git each take it.
type grepCase struct {
	query             string
	regex, ignoreCase bool
	glob, pathspec    string
	context           int
}

func (r codeRepo) searchesLikeGit(c grepCase) {
	flags := []string{"-F", "-e", c.query, "main", "--", cmp.Or(c.pathspec, ".")}
	if c.regex {
		flags[0] = "-E"
	}
	if c.ignoreCase {
		flags = slices.Insert(flags, 0, "-i")
	}
	matches, want := r.gitGrep(flags...), r.gitGrep(append([]string{fmt.Sprint("-C", c.context)}, flags...)...)
	for i := range want {
		want[i].Context = !slices.Contains(matches, want[i])
	}
	got := searchAll(r.t, r.session, arguments{
		"repo": r.String(), "query": c.query, "regex": c.regex, "ignore_case": c.ignoreCase, "glob": c.glob, "context": c.context,
	})
	if got.Matches != len(matches) || !slices.Equal(got.Lines, want) || len(got.Skipped) > 0 {
		r.t.Errorf("%+v:\n got %+v\nwant %d matches, %+v", c, got, len(matches), want)
	}
}

func (r codeRepo) readsLikeGit(paths []string) {
	type fileReply struct{ Files []struct{ Content string } }
	reply := decoded[fileReply](r.t, r.call("file_read", arguments{"paths": paths, "encoding": "base64"}).succeeds(r.t))
	for i, path := range paths {
		got, err := base64.StdEncoding.DecodeString(reply.Files[i].Content)
		if want := r.exactGit("show", "main:"+path); err != nil || string(got) != want {
			r.t.Errorf("%q: got %q, %v; want %q", path, got, err, want)
		}
	}
}

// openAsJSON is [openCodeRepo] with results that are easy to compare.
func openAsJSON(t *testing.T, repo *forgetest.Repo, more settings) codeRepo {
	proxy := newProxy(t)
	return codeRepo{repo, t, proxy, connectStdio(t, more.with(settings{"GITEA_BASE_URL": proxy.URL, "GITEA_MCP_OUTPUT": "json"}))}
}

func TestSearchAndReadEqualGitOnRealCode(t *testing.T) {
	t.Parallel()
	root := strings.TrimSpace(mustRun(t, exec.CommandContext(t.Context(), "go", "env", "GOROOT")))
	code, err := forgetest.ReadFolder(os.DirFS(filepath.Join(root, "src", "container")))
	noError(t, err)
	r := openAsJSON(t, newRepo(t, code), nil)
	for _, c := range []grepCase{
		{query: "func "},
		{query: "(*"},
		{query: "ELEMENT", ignoreCase: true},
		{query: `^func \([a-z]+ \*?[A-Z]`, regex: true},
		{query: `PUSH(back|front)|\{$`, regex: true, ignoreCase: true, glob: "list", pathspec: "list"},
		{query: `^.{1,3}$`, regex: true, glob: "ring/*.go", pathspec: "ring"},
		{query: "Len()", glob: "*_test.go", pathspec: "*_test.go", context: 1},
		{query: "return", glob: "!*_test.go", pathspec: ":!*_test.go", context: 3},
	} {
		r.searchesLikeGit(c)
	}
	r.readsLikeGit([]string{"heap/heap.go", "list/list.go", "ring/ring.go"})
}

func TestSearchAndReadEqualGitOnAwkwardFilesWhateverTheCacheHolds(t *testing.T) {
	t.Parallel()
	files := forgetest.Files{
		".gitattributes": "hidden export-ignore\nsecret/ export-ignore\nsubst export-subst ident\n*.bat text eol=crlf\ncrlf text eol=lf\n",
		"hidden":         "needle left out of archives\n", "secret/f": "needle in a folder left out\n", "subst": "needle $Format:%H$ $Id$\n",
		"run.bat": "one\nneedle\nthree\n", "crlf": "one\r\nneedle\r\n\r\nNEEDLE needle\r\n", "cr": "one\rneedle\rthree\r",
		"unended": "one\nneedle", "empty": "", "blank": "\n\n", "bom": "\ufeffneedle Über \t\n",
		"a b/#?%2e+ü.txt": "needle\n", "a:1:b": "needle\n", "-dash": "needle\n", `q"uo\te`: "needle\n", "a.b": "needle über\n", "a/b": "needle\n",
		"twin/1": "x\nneedle\nneedle\ny\n", "twin/2": "x\nneedle\nneedle\ny\n", "many": strings.Repeat("needle\nhay\n", 25),
		"program": "needle\x00\n", "late-nul": "needle\n\n\n" + strings.Repeat("hay\n", 2000) + "\x00\n", "tool": "needle\n", "like-the-link": "needle",
	}
	readable := slices.Sorted(maps.Keys(files))
	files["link"], files["module"] = "needle", strings.Repeat("1", 40)
	for i := range 9 { // over 1 MiB in all
		files[fmt.Sprint("bulk/", i)] = strings.Repeat(fmt.Sprintf("%127d\n", i), 1024) + "needle\n"
	}
	repo := newRepo(t, forgetest.Commit{
		Files: files, Modes: map[string]forgetest.Mode{"link": forgetest.Symlink, "module": forgetest.Submodule, "tool": forgetest.Executable},
	})
	for megabytes, holdsAll := range map[string]bool{"64": true, "1": false} {
		r := openAsJSON(t, repo, settings{"GITEA_MCP_CACHE_MB": megabytes})
		for _, c := range []grepCase{
			{query: "needle", context: 2},
			{query: "ÜBER", ignoreCase: true},
			{query: "^needle$", regex: true},
			{query: "$Format:%H$ $Id$"},
			{query: "needle", glob: "twin", pathspec: "twin"},
		} {
			r.searchesLikeGit(c)
		}
		if fetches := r.sent(uploadPack)[0]; holdsAll != (fetches == 2) {
			t.Errorf("%d fetches with a cache of %s MiB", fetches, megabytes)
		}
		if holdsAll {
			r.readsLikeGit(readable)
		} else {
			r.readsLikeGit([]string{"crlf", "subst", "program"})
		}
	}
}

// noisyFiles do not compress, and each has the line "needle N".
func noisyFiles(count int) forgetest.Files {
	files := forgetest.Files{}
	for i := range count {
		var text strings.Builder
		for range 400 {
			fmt.Fprintln(&text, rand.Text())
		}
		files[fmt.Sprint("f", i)] = fmt.Sprintf("%sneedle %d\n", &text, i)
	}
	return files
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("unexpected %q in:\n%s", part, text)
	}
}

func TestAPushShowsInTheNextSearchAndOnlyItIsFetched(t *testing.T) {
	t.Parallel()
	r := newCodeRepo(t, forgetest.Commit{Files: noisyFiles(20)})
	search := func() (text string, bytes int64) {
		before := r.proxy.Sent()
		return r.call("code_search", arguments{"query": "needle"}).succeeds(t), r.proxy.Sent() - before
	}
	text, cold := search()
	wantAll(t, text, "matches=20", "f0:401:needle 0\n", "f1:401:needle 1\n")
	noError(t, r.Push(t.Context(), forgetest.Commit{Files: forgetest.Files{"f0": "a new needle\n"}, Delete: []string{"f1"}}))
	text, pushed := search()
	wantAll(t, text, "matches=19", "f0:1:a new needle\n")
	lacks(t, text, "f1:")
	if oneFile := cold / 20; pushed >= oneFile {
		t.Errorf("%d bytes after the push, where an unchanged file takes %d", pushed, oneFile)
	}
	r.proxy.Take()
	search()
	if sent := r.proxy.Take(); len(sent) != 1 {
		t.Errorf("a warm search should only resolve the ref: %v", sent)
	}

	old := r.git("rev-parse", "main")
	api(t, site.Owner, "DELETE", "repos/"+r.String(), "")
	r.call("code_search", arguments{"query": "needle"}).fails(t, "not found")
	_, err := site.NewRepo(t.Context(), r.String(), forgetest.Commit{Files: forgetest.Files{"f2": "another needle\n"}})
	noError(t, err)
	text, _ = search()
	wantAll(t, text, "matches=1\t", "f2:1:another needle")
	r.call("code_search", arguments{"query": "needle", "ref": old}).fails(t, "not found")
}

func TestASearchGivesNothingToACallerWithoutAccessToTheCode(t *testing.T) {
	t.Parallel()
	org := uniqueName()
	member, err := site.NewAccount(t.Context(), uniqueName())
	noError(t, err)
	noError(t, site.NewOrg(t.Context(), org, site.Alice))
	repo := codeRepo{Repo: newRepoIn(t, org, forgetest.Commit{Files: forgetest.Files{"f": "the secret\n"}, Tag: "v1"}), t: t}
	team := func(unit string) (membership string) {
		made := api(t, site.Owner, "POST", "orgs/"+org+"/teams",
			fmt.Sprintf(`{"name":%q,"permission":"read","includes_all_repositories":true,"units_map":{"repo.%s":"read"}}`, unit, unit))
		membership = fmt.Sprintf("teams/%d/members/%s", decoded[struct{ ID int }](t, made).ID, member.Name)
		api(t, site.Owner, "PUT", membership, "")
		return membership
	}
	team("issues")
	readsCode := team("code")
	unscoped, err := site.Alice.NewToken(t.Context(), "read:issue", "read:user", "read:organization")
	noError(t, err)

	srv := serve(t, settings{"GITEA_MCP_PASSTHROUGH": "true", "GITEA_MCP_ALLOWED_OWNERS": org})
	refs := []string{"", "main", "v1", repo.git("rev-parse", "main")}
	for _, ref := range refs {
		srv.call(t, member.Token, "code_search", arguments{"repo": repo.String(), "query": "the", "ref": ref}).succeeds(t, "secret")
	}
	srv.call(t, member.Token, "code_search", arguments{"owner": org, "query": "the"}).succeeds(t, "secret")
	api(t, site.Owner, "DELETE", readsCode, "")

	for _, token := range []string{member.Token, unscoped, site.Mallory.Token} {
		session := srv.connect(t, http.Header{"Authorization": {"Bearer " + token}})
		for _, ref := range append(refs, repo.git("rev-parse", "main:f")) {
			lacks(t, session.call(t, "code_search", arguments{"repo": repo.String(), "query": "the", "ref": ref}).fails(t), "secret")
			lacks(t, session.call(t, "file_read", arguments{"repo": repo.String(), "path": "f", "ref": ref}).fails(t), "secret")
			wide := session.call(t, "code_search", arguments{"owner": org, "query": "the", "ref": ref})
			if !wide.Failed {
				wantAll(t, wide.Text, "matches=0", "files_searched=0")
			}
			lacks(t, wide.Text, "secret")
		}
	}
	lacks(t, srv.call(t, member.Token, "repo_status", arguments{"repo": repo.String()}).succeeds(t, "not_read", "\ncode\t"), "=== files")
	srv.call(t, site.Alice.Token, "code_search", arguments{"owner": org, "query": "the"}).succeeds(t, "secret")
}

func TestABadSearchSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	r := newCodeRepo(t, forgetest.Commit{Files: forgetest.Files{"f": "a(b\n"}})
	for want, args := range map[string]arguments{
		"missing closing )":    {"query": "a(b", "regex": true},
		"look-around":          {"query": "a(?=b)", "regex": true},
		"1000":                 {"query": strings.Repeat("a", 1001)},
		"lower its counts":     {"query": strings.Repeat("[ab]{999}", 6), "regex": true},
		"one line":             {"query": "a\nb"},
		"query":                {"query": ""},
		"is not a glob":        {"query": "a", "glob": "[a"},
		"context":              {"query": "a", "context": -1},
		`ref "nope" not found`: {"query": "a", "ref": "nope"},
	} {
		r.call("code_search", args).fails(t, want)
	}
	r.call("code_search", arguments{"query": "absent"}).succeeds(t, "matches=0", "files_searched=1")
	r.call("code_search", arguments{"query": "a(b", "glob": "*.go"}).succeeds(t, "matches=0", "files_searched=0")
	lacks(t, r.call("code_search", arguments{"query": "a(b", "page": 1 << 30}).succeeds(t, "matches=1"), "f:1:")
	r.session.call(t, "code_search", arguments{"query": "a"}).fails(t, "give repo or owner")
	r.session.call(t, "code_search", arguments{"query": "a", "repo": newRepo(t).String()}).succeeds(t, "matches=0", "it is empty")
}

func TestAFileOverTheLimitIsNamedAsNotSearched(t *testing.T) {
	t.Parallel()
	warm := newCodeRepo(t, forgetest.Commit{Files: noisyFiles(4)})
	warm.call("code_search", arguments{"query": "needle"}).succeeds(t, "matches=4")
	noError(t, warm.Push(t.Context(), forgetest.Commit{Files: forgetest.Files{"huge": strings.Repeat("needle \n", snapshot.MaxFile/8) + "!", "new": "needle\n"}}))
	for _, r := range []codeRepo{warm, openCodeRepo(t, warm.Repo)} {
		for range 2 {
			r.proxy.Take()
			r.call("code_search", arguments{"query": "needle"}).succeeds(t, "matches=5", "new:1:needle", "not_searched", "huge\tover 32 MiB")
		}
		if fetches := r.sent(uploadPack)[0]; fetches > 0 {
			t.Errorf("%d fetches to learn again that the file is too large", fetches)
		}
	}
}

func TestABrokenLoadIsAnErrorAndTheNextSearchIsComplete(t *testing.T) {
	t.Parallel()
	r := newCodeRepo(t, forgetest.Commit{Files: noisyFiles(30)})
	search := func() outcome { return r.call("code_search", arguments{"query": "needle"}) }
	r.proxy.SetHook(forgetest.On("POST", uploadPack, forgetest.Fail(http.StatusForbidden)))
	search().fails(t, "git over HTTP", "file_read still work")
	for _, abort := range []bool{false, true} {
		r.proxy.SetHook(forgetest.On("POST", uploadPack, func(w http.ResponseWriter, req *http.Request, forge http.Handler) {
			pack := recorded(req, forge).Body.Bytes()
			_, _ = w.Write(pack[:len(pack)/2]) // the search fails either way
			if abort {
				panic(http.ErrAbortHandler)
			}
		}))
		search().fails(t, "did not arrive whole")
	}
	r.proxy.SetHook(nil)
	search().succeeds(t, "matches=30", "files_searched=30")
}

func TestASlowLoadReportsProgressOutlivesItsCallerAndIsShared(t *testing.T) {
	t.Parallel()
	repo, proxy := newRepo(t, forgetest.Commit{Files: noisyFiles(8)}), newProxy(t)
	srv := serve(t, staticAuth(settings{"GITEA_BASE_URL": proxy.URL}))
	srv.call(t, staticToken, "repo_tree", arguments{"repo": repo.String()}).succeeds(t)
	held, release := context.WithCancel(t.Context())
	defer release()
	proxy.Take()
	proxy.SetHook(forgetest.On("POST", uploadPack, func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		<-held.Done()
		forge.ServeHTTP(w, r)
	}))
	// search calls then on each progress message that holds part.
	search := func(ctx context.Context, part string, then func()) (*mcp.CallToolResult, error) {
		client := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "0"}, &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
				if strings.Contains(r.Params.Message, part) {
					then()
				}
			},
		})
		session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: srv.URL + "/mcp", HTTPClient: staticClient()}, nil)
		noError(t, err)
		t.Cleanup(func() { _ = session.Close() }) // the server may be gone already
		return session.CallTool(ctx, &mcp.CallToolParams{
			Meta: mcp.Meta{"progressToken": "search"}, Name: "code_search", Arguments: arguments{"repo": repo.String(), "query": "needle"},
		})
	}

	impatient, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	if _, err := search(impatient, "0 of 8 files", giveUp); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a call that is cancelled on its progress", err)
	}
	srv.awaitLog(t, "code_search")
	result, err := search(t.Context(), "loading "+repo.String(), release)
	noError(t, err)
	wantAll(t, result.Content[0].(*mcp.TextContent).Text, "matches=8", "f7:401:needle 7")
	if fetches := (codeRepo{proxy: proxy}).sent(uploadPack)[0]; fetches != 1 {
		t.Errorf("%d fetches for two callers, want one", fetches)
	}
}

func TestASearchOfAnOwnerPagesAcrossRepositoriesAndNamesThoseItSkipped(t *testing.T) {
	t.Parallel()
	org := uniqueName()
	noError(t, site.NewOrg(t.Context(), org, site.Bot))
	var want []foundLine
	for _, name := range []string{"a", "b", "c"} {
		repo, err := site.NewRepo(t.Context(), org+"/"+name, forgetest.Commit{Files: forgetest.Files{"f": strings.Repeat("needle\n", 3)}, Tag: "only-" + name})
		noError(t, err)
		for line := range 3 {
			want = append(want, foundLine{Repo: repo.String(), Path: "f", Line: line + 1, Text: "needle"})
		}
	}
	r := openAsJSON(t, newRepoIn(t, org), nil)
	finds := func(ref string, want []foundLine, skipped ...string) {
		t.Helper()
		got := searchAll(t, r.session, arguments{"owner": org, "query": "needle", "ref": ref, "limit": 2})
		if got.Matches != len(want) || !slices.Equal(got.Lines, want) || len(got.Skipped) != len(skipped) {
			t.Errorf("got %+v\nwant %+v without %q", got, want, skipped)
		}
		wantAll(t, fmt.Sprint(got.Skipped), skipped...)
	}
	r.proxy.SetHook(forgetest.On("POST", "/b.git/", forgetest.Fail(http.StatusForbidden)))
	finds("", slices.Concat(want[:3], want[6:]), org+"/b a search needs all files")
	r.proxy.SetHook(nil)
	finds("", want)
	finds("only-b", want[3:6], org+"/a no such ref", org+"/c no such ref")
}
