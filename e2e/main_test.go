// Package e2e tests the built gitea-mcp binary against a real Gitea.
//
// All tests share one forge, site (see forgetest.Forge for its accounts), so a
// test works in repositories of its own and runs in parallel. Unless told
// otherwise the binary gets GITEA_BASE_URL and, as GITEA_MCP_DEFAULT_TOKEN, the
// token of bot, and nothing from the environment of whoever runs the tests.
//
// # Go tests
//
//	repo := newRepo(t, forgetest.Commit{Files: forgetest.Files{"a.txt": "hi\n"}})
//	call(t, nil, "file_read", "repo="+repo.String(), "path=a.txt").succeeds(t, "hi")
//	call(t, settings{"GITEA_MCP_READ_ONLY": "true"}, "issue_create", ...).fails(t, "read-only")
//	srv := serve(t, staticAuth(nil))
//	srv.call(t, staticToken, "issue_get", arguments{"repo": repo.String(), "number": 1}).fails(t)
//	api(t, site.Alice, "GET", "repos/"+repo.String()+"/issues", "")
//
// # Scripts
//
// Each testdata/NAME.txtar is a testscript, run alone by
// go test ./e2e -run TestScripts/NAME. Its environment holds the two settings
// above, $URL (the forge), $UNIQUE (a name that no other script has), and
// $ADMIN_TOKEN, $OWNER_TOKEN, $BOT_TOKEN, $ALICE_TOKEN and $MALLORY_TOKEN.
// Beside testscript's own commands there are these:
//
//	[!] gitea-mcp ARG...
//		Run the binary.
//	newrepo [-owner acme] [-var REPO] [-empty] [COMMIT [+ COMMIT]...]
//		Make a private repository; set $REPO to owner/name and $REPO_NAME to
//		the name. With no COMMIT it holds a README.md. This is cheap, but
//		starts no workflow.
//	push [-repo $REPO] COMMIT [+ COMMIT]...
//		Really push, and wait until Gitea has processed it. This is slow.
//	[!] api [-as bot] [-until REGEXP] METHOD PATH [JSON | @FILE]
//		Send a request below /api/v1, and print the reply; "!" expects a status
//		of 400 or more. With -until, repeat until the reply matches.
//	[!] forgegit [-repo $REPO] ARG...
//		Run git in the forge's own copy of the repository.
//	capture VAR REGEXP
//		Set $VAR to the first group (or the whole match) in the last stdout.
//	load VAR FILE
//		Set $VAR to a file's content, to pass several lines as one argument.
//	token VAR USER SCOPE...
//		Set $VAR to a new token that has only these scopes.
//	proxy [STATUS METHOD PART | cut METHOD PART]
//		Point GITEA_BASE_URL at a recording proxy. With arguments, requests whose
//		path contains PART get STATUS, or reach the forge and lose their reply.
//	requests
//		Print what the proxy saw since the last time, as "METHOD path?query".
//
// A COMMIT is [-branch main] [-from main] [-m MESSAGE] [-author alice]
// [-tag TAG] [-delete PATH]... [FOLDER], where FOLDER holds the files to add.
// Use chmod and symlink on them first for other modes. Quotes keep $VAR from
// being expanded, so JSON is written like '{"head":"'$BRANCH'"}'.
package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"gitea-mcp/internal/forgetest"
)

// Both are set once, before any test runs.
var (
	site   *forgetest.Forge
	binary string
)

func TestMain(m *testing.M) {
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) error {
	dir, err := os.MkdirTemp("", "gitea-mcp-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "gitea-mcp")

	var setUp errgroup.Group
	setUp.Go(func() error {
		build := goBuild("../cmd/gitea-mcp", binary)
		build.Stderr = os.Stderr
		return build.Run()
	})
	setUp.Go(func() (err error) {
		site, err = forgetest.Start(context.Background())
		return err
	})
	err = setUp.Wait()
	if site != nil {
		defer site.Close()
	}
	if err != nil {
		return err
	}
	defer cluster.Close()
	m.Run()
	return nil
}

// goBuild builds with the race detector if the tests have it.
func goBuild(pkg, path string) *exec.Cmd {
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	return exec.Command("go", "build", fmt.Sprint("-race=", race), "-buildvcs=false", "-ldflags=-w", "-o", path, pkg)
}
