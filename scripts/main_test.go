package scripts

import (
	"context"
	"crypto/rand"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gitea-mcp/internal/forgetest"
)

// forge is the real Gitea that all tests share.
var forge *forgetest.Forge

func TestMain(m *testing.M) {
	var err error
	if forge, err = forgetest.Start(context.Background()); err != nil {
		log.Fatal(err)
	}
	defer forge.Close()
	m.Run()
}

func newRepo(t *testing.T, files forgetest.Files) *forgetest.Repo {
	t.Helper()
	repo, err := forge.NewRepo(t.Context(), "acme/"+rand.Text(), forgetest.Commit{Files: files})
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

// A shell runs programs in a folder, with variables added to the test's own.
type shell struct {
	dir string
	env []string
}

// try returns all that the program prints, trimmed.
func (s shell) try(t *testing.T, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (s shell) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := s.try(t, program, args...)
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return out
}
