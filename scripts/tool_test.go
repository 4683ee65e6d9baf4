package scripts

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// release stands in for a Gitea binary, of a version that is not the pinned one.
const release = "#!/bin/sh\necho 'gitea version 0.1.0 built with go'\n"

// A machine has no conda client, and downloads from a server on loopback.
type machine struct{ bin, cache, downloads string }

func newMachine(t *testing.T, served string) machine {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, ok := strings.CutSuffix(path.Base(r.URL.Path), ".sha256"); ok {
			fmt.Fprintf(w, "%x  %s\n", sha256.Sum256([]byte(release)), name)
			return
		}
		fmt.Fprint(w, served)
	}))
	t.Cleanup(server.Close)
	m := machine{bin: t.TempDir(), cache: t.TempDir(), downloads: server.URL}
	for name := range strings.FieldsSeq("awk basename bash chmod curl dirname ln mkdir mktemp rm sha256sum shasum tr uname") {
		if program, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(program, filepath.Join(m.bin, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return m
}

// tool returns what the script prints: the path, or else its complaint.
func (m machine) tool(name string, env ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("./tool", name)
	cmd.Env = append([]string{"PATH=" + m.bin, "GITEA_MCP_TOOL_CACHE=" + m.cache, "GITEA_DOWNLOAD_URL=" + m.downloads}, env...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return stderr.String(), err
	}
	return strings.TrimSpace(string(out)), nil
}

func (m machine) wantInstalls(t *testing.T, want int) {
	t.Helper()
	if got, _ := filepath.Glob(m.cache + "/*/install.*"); len(got) != want {
		t.Errorf("the cache holds %q; want %d installs", got, want)
	}
}

func TestConcurrentDownloadsLeaveOneWholeGitea(t *testing.T) {
	m := newMachine(t, release)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			out, err := m.tool("gitea")
			if content, _ := os.ReadFile(out); err != nil || string(content) != release {
				t.Errorf("got %q, %v, holding %q", out, err, content)
			}
		})
	}
	runs.Wait()
	m.wantInstalls(t, 1)
}

func TestADownloadWithTheWrongChecksumIsNotKept(t *testing.T) {
	m := newMachine(t, release+"# altered\n")
	if out, err := m.tool("gitea"); err == nil || !strings.Contains(out, "checksum") {
		t.Errorf("got %q, %v; want a complaint about the checksum", out, err)
	}
	m.wantInstalls(t, 0)
}

func TestGiteaOnPathCountsOnlyAtThePinnedVersion(t *testing.T) {
	m := newMachine(t, release)
	onPath := filepath.Join(m.bin, "gitea")
	put := func(program string) {
		if err := os.WriteFile(onPath, []byte(program), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	put(release)
	if out, err := m.tool("gitea", "GITEA_BIN="+onPath); out != onPath {
		t.Errorf("with GITEA_BIN: got %q, %v; want %s", out, err, onPath)
	}
	installed, err := m.tool("gitea")
	version, ok := strings.CutPrefix(filepath.Dir(filepath.Dir(installed)), m.cache+"/gitea-")
	if !ok {
		t.Fatalf("with another version on PATH: got %q, %v; want a download", installed, err)
	}
	put(strings.Replace(release, "0.1.0", version, 1))
	if out, err := m.tool("gitea"); out != onPath {
		t.Errorf("with %s on PATH: got %q, %v; want %s", version, out, err, onPath)
	}
}

func TestAFailureNamesItsCure(t *testing.T) {
	m := newMachine(t, release)
	for name, want := range map[string]string{"node": "micromamba", "emacs": "one of: gitea", "gitea": "GITEA_BIN=/absent"} {
		if out, err := m.tool(name, "GITEA_BIN=/absent"); err == nil || !strings.Contains(out, want) {
			t.Errorf("%s: got %q, %v; want a failure with %q", name, out, err, want)
		}
	}
}
