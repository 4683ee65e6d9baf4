// Package forgetest runs a throwaway real Gitea for tests, the benchmark and
// the demo.
//
// [Start] gives a forge on loopback with two organisations, acme and other,
// and the accounts listed in [Forge]. [Forge.NewRepo] seeds a repository,
// [Repo.Push] adds to it, and [Forge.NewProxy] records or disturbs the requests that
// a client sends. Nothing here needs a testing.T.
//
// It must run inside the checkout, whose scripts/tool provides Gitea, and it
// needs git on PATH.
package forgetest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

//go:embed app.ini
var appINI string

// A Forge is a running Gitea. Its methods are safe for concurrent use.
type Forge struct {
	URL string // with no final slash

	Admin   *Account // "admin" administers the site
	Owner   *Account // "owner" owns acme and other
	Bot     *Account // "bot", the service account, writes and creates repositories in acme and other
	Alice   *Account // "alice" writes and creates repositories in acme
	Mallory *Account // "mallory" belongs to no organisation

	dir     string
	program string
	process *Process
}

// Start runs a new Gitea until Close is called or this process ends, however
// it ends. The context bounds only the start.
func Start(ctx context.Context) (*Forge, error) {
	program, err := Tool(ctx, "gitea")
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "forgetest-")
	if err != nil {
		return nil, err
	}
	f := &Forge{URL: "http://127.0.0.1:" + strconv.Itoa(port), dir: dir, program: program}
	settings := strings.NewReplacer("${DIR}", dir, "${PORT}", strconv.Itoa(port)).Replace(appINI)
	if err := os.WriteFile(filepath.Join(dir, "app.ini"), []byte(settings), 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if f.process, err = Supervise(f.gitea(ctx, "web"), dir); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if err = f.process.AwaitHTTP(ctx, f.URL+"/api/healthz"); err == nil {
		err = f.populate(ctx)
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("start Gitea: %w", err)
	}
	return f, nil
}

// Close stops Gitea and removes its files.
func (f *Forge) Close() {
	http.DefaultClient.CloseIdleConnections()
	f.process.Stop()
}

// Log returns the warnings and errors that Gitea has logged.
func (f *Forge) Log() string { return f.process.Log() }

func (f *Forge) gitea(ctx context.Context, args ...string) *exec.Cmd {
	return f.command(ctx, f.program, append([]string{"--config", filepath.Join(f.dir, "app.ini")}, args...)...)
}

// command keeps the user's own git, proxy and Gitea settings from a program.
func (f *Forge) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = f.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "USER=" + os.Getenv("USER"), "HOME=" + f.dir, "TMPDIR=" + f.dir,
		"GITEA_WORK_DIR=" + f.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
	}
	return cmd
}
