package scripts

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gitea-mcp/internal/forgetest"
)

// The two tests that build take turns, so that the second finds Go's cache warm.

func TestAnArchiveMatchesItsChecksumAndServesACall(t *testing.T) {
	outside := shell{dir: t.TempDir()}
	shell{env: []string{"VERSION=v1.2.3"}}.run(t, "./dist", outside.dir, runtime.GOOS+"/"+runtime.GOARCH)

	name := "gitea-mcp_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	want := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(read(t, outside.dir, name+".tar.gz")), name)
	if got := string(read(t, outside.dir, "checksums.txt")); got != want {
		t.Errorf("checksums.txt holds %q; want %q", got, want)
	}
	outside.run(t, "tar", "-xzf", name+".tar.gz")
	if got := string(read(t, outside.dir, name, "LICENSE")); got != string(read(t, "../LICENSE")) {
		t.Errorf("the licence is %q", got)
	}
	binary := filepath.Join(outside.dir, name, "gitea-mcp")
	if got := outside.run(t, binary, "version"); got != "gitea-mcp v1.2.3" {
		t.Errorf("the version is %q", got)
	}
	if got := outside.run(t, "go", "version", "-m", binary); !strings.Contains(got, "CGO_ENABLED=0") {
		t.Errorf("the binary is not static:\n%s", got)
	}
	wantServes(t, binary)
}

func TestGoInstallFromACloneServesACall(t *testing.T) {
	// The origin holds what a commit of the checkout would, edits included.
	origin := t.TempDir()
	checkout := shell{dir: "..", env: []string{"GIT_DIR=" + origin, "GIT_WORK_TREE=.", "GIT_CONFIG_GLOBAL=" + os.DevNull}}
	checkout.run(t, "git", "init")
	checkout.run(t, "git", "add", "--all")
	checkout.run(t, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Release")
	checkout.run(t, "git", "tag", "v1.2.3")

	// With the flags of scripts/build, only the link is new work.
	bin := t.TempDir()
	clone := shell{dir: t.TempDir(), env: []string{"GOBIN=" + bin, "CGO_ENABLED=0", "GOFLAGS=-trimpath"}}
	clone.run(t, "git", "clone", "file://"+origin, ".")
	clone.run(t, "go", "install", "./cmd/gitea-mcp")

	binary := filepath.Join(bin, "gitea-mcp")
	if got := clone.run(t, binary, "version"); got != "gitea-mcp v1.2.3" {
		t.Errorf("the version is %q", got)
	}
	wantServes(t, binary)
}

func TestAVersionThatIsNoTagIsRefused(t *testing.T) {
	t.Parallel()
	out, err := shell{env: []string{"VERSION=release/1 beta"}}.try(t, "./dist", t.TempDir())
	if err == nil || !strings.Contains(out, "set VERSION") {
		t.Errorf("got %q, %v; want a complaint about VERSION", out, err)
	}
}

func wantServes(t *testing.T, binary string) {
	t.Helper()
	text := rand.Text()
	repo := newRepo(t, forgetest.Files{"note.txt": text})
	user := shell{dir: t.TempDir(), env: []string{"GITEA_BASE_URL=" + forge.URL, "GITEA_MCP_DEFAULT_TOKEN=" + forge.Bot.Token}}
	if got := user.run(t, binary, "call", "file_read", "repo="+repo.String(), "path=note.txt"); !strings.Contains(got, text) {
		t.Errorf("file_read gave %q; want %q", got, text)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}
