package e2e

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gitea-mcp/internal/forgetest"
)

// settings are environment variables for the binary, on top of the defaults.
// An empty value takes a default away.
type settings map[string]string

func (s settings) with(more settings) settings {
	merged := settings{}
	maps.Copy(merged, s)
	maps.Copy(merged, more)
	return merged
}

// watchSources makes go test's cache notice a change in the product, which no
// test here imports. The cache sees only files opened while a test runs.
var watchSources = sync.OnceFunc(func() {
	for _, dir := range []string{"../cmd", "../chassis", "../internal", "../demo"} {
		_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error { return nil }) // never fails
	}
})

func (s settings) environ() []string {
	watchSources()
	defaults := settings{
		"PATH":                    os.Getenv("PATH"),
		"GORACE":                  "atexit_sleep_ms=0",
		"GITEA_BASE_URL":          site.URL,
		"GITEA_MCP_DEFAULT_TOKEN": site.Bot.Token,
	}
	var env []string
	for name, value := range defaults.with(s) {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// binaryCommand prepares a run of the binary, for a test that needs its pipes.
func binaryCommand(ctx context.Context, env settings, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = env.environ()
	return cmd
}

// An outcome is what came of a run of the binary, or of a call over MCP.
type outcome struct {
	Text   string // standard output, or the text of the result
	Stderr string
	Failed bool // a non-zero exit, or isError
}

// succeeds checks that nothing failed and that Text holds each wanted string.
// It returns Text.
func (o outcome) succeeds(t testing.TB, want ...string) string {
	t.Helper()
	if o.Failed {
		t.Fatalf("unexpected failure:\n%s%s", o.Text, o.Stderr)
	}
	wantAll(t, o.Text, want...)
	return o.Text
}

// fails checks for a failure whose output, on either stream, holds each wanted
// string. It returns that output.
func (o outcome) fails(t testing.TB, want ...string) string {
	t.Helper()
	if !o.Failed {
		t.Fatalf("unexpected success:\n%s%s", o.Text, o.Stderr)
	}
	wantAll(t, o.Text+o.Stderr, want...)
	return o.Text + o.Stderr
}

func wantAll(t testing.TB, text string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

// raced keeps the race detector's exit from passing for an expected failure.
func raced(stderr string) bool { return strings.Contains(stderr, "WARNING: DATA RACE") }

// runBinary runs gitea-mcp to its end.
func runBinary(t testing.TB, env settings, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := binaryCommand(t.Context(), env, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || raced(stderr.String()) {
		t.Fatalf("gitea-mcp %q: %v\n%s", args, err, &stderr)
	}
	return outcome{Text: stdout.String(), Stderr: stderr.String(), Failed: err != nil}
}

// call runs "gitea-mcp call TOOL key=value...".
func call(t testing.TB, env settings, tool string, args ...string) outcome {
	t.Helper()
	return runBinary(t, env, append([]string{"call", tool}, args...)...)
}

// uniqueName suits a repository, an account or an organisation.
func uniqueName() string { return "t" + strings.ToLower(rand.Text()[:9]) }

// newRepo makes a private repository in acme. With no commits it is empty.
func newRepo(t testing.TB, commits ...forgetest.Commit) *forgetest.Repo {
	t.Helper()
	return newRepoIn(t, "acme", commits...)
}

func newRepoIn(t testing.TB, owner string, commits ...forgetest.Commit) *forgetest.Repo {
	t.Helper()
	repo, err := site.NewRepo(t.Context(), owner+"/"+uniqueName(), commits...)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

// newProxy starts a recording proxy, whose URL serves as GITEA_BASE_URL.
func newProxy(t testing.TB) *forgetest.Proxy {
	proxy := site.NewProxy()
	t.Cleanup(proxy.Close)
	return proxy
}

// api sends a request that must succeed straight to the forge, below /api/v1.
func api(t testing.TB, as *forgetest.Account, method, path, body string) string {
	t.Helper()
	status, reply, err := as.API(t.Context(), method, path, body)
	if err != nil || status >= 400 {
		t.Fatalf("%s %s: status %d, %v\n%s", method, path, status, err, reply)
	}
	return reply
}

// eventually polls until done reports true.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	if err := forgetest.Poll(t.Context(), what, func(context.Context) (bool, error) { return done(), nil }); err != nil {
		t.Fatal(err)
	}
}

// mustRun returns the standard output of a program that has to succeed.
func mustRun(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || raced(stderr.String()) {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}
