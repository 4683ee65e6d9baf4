package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gitea "gitea.dev/sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/forgetest"
)

// A clientRun is what a client saw: the tool list, and each call's outcome.
type clientRun struct {
	Tools    []string
	Outcomes []outcome
}

type clientCall struct {
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
}

func TestOfficialClientsReadCommitAndOpenAPullRequest(t *testing.T) {
	t.Parallel()
	goroot := strings.TrimSpace(mustRun(t, exec.Command("go", "env", "GOROOT")))
	source, err := forgetest.ReadFolder(os.DirFS(filepath.Join(goroot, "src", "container")))
	if err != nil {
		t.Fatal(err)
	}
	repo := newRepo(t, source)
	srv := serve(t, staticAuth(nil))

	// The TypeScript client speaks the older protocol unless asked to negotiate.
	for name, drive := range map[string]func(*testing.T, []clientCall) clientRun{
		"go-http": func(t *testing.T, calls []clientCall) clientRun {
			return driveGo(t, srv.connect(t, http.Header{"Authorization": {"Bearer " + staticToken}}), calls)
		},
		"go-stdio": func(t *testing.T, calls []clientCall) clientRun {
			return driveGo(t, connectStdio(t, nil), calls)
		},
		"typescript-http": func(t *testing.T, calls []clientCall) clientRun {
			return driveTypeScript(t, nodeJob{URL: srv.URL + "/mcp", Token: staticToken, Negotiation: "legacy", Calls: calls})
		},
		"typescript-stdio": func(t *testing.T, calls []clientCall) clientRun {
			return driveTypeScript(t, nodeJob{Binary: binary, Negotiation: "auto", Calls: calls})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const path, old = "list/list.go", "\npackage list\n"
			edited := old + "\n// Édité par " + name + ".\n"
			calls := []clientCall{
				{"file_read", arguments{"repo": repo.String(), "path": path}},
				{"file_write_branch", arguments{
					"repo": repo.String(), "branch": name, "message": "Sign the list",
					"path": path, "edits": []arguments{{"old": old, "new": edited}},
				}},
				{"pr_create", arguments{"repo": repo.String(), "head": name, "base": "main", "title": "From " + name}},
			}
			run := drive(t, calls)
			for _, call := range calls {
				if !slices.Contains(run.Tools, call.Name) {
					t.Errorf("%s is not among the listed tools %q", call.Name, run.Tools)
				}
			}
			run.Outcomes[0].succeeds(t, source.Files[path])
			commitReceipt := run.Outcomes[1].succeeds(t)
			var receipt struct{ Number int64 }
			if err := json.Unmarshal([]byte(run.Outcomes[2].succeeds(t)), &receipt); err != nil {
				t.Fatal(err)
			}

			pr, _, err := site.Alice.Client.PullRequests.GetPullRequest(t.Context(), repo.Owner, repo.Name, receipt.Number)
			if err != nil {
				t.Fatal(err)
			}
			if pr.State != gitea.StateOpen || pr.Title != "From "+name || pr.Head.Ref != name || pr.Base.Ref != "main" {
				t.Errorf("the forge has the %s PR %q, from %s to %s", pr.State, pr.Title, pr.Head.Ref, pr.Base.Ref)
			}
			wantAll(t, commitReceipt, pr.Head.Sha[:7])
			got := api(t, site.Alice, http.MethodGet, "repos/"+repo.String()+"/raw/"+path+"?ref="+pr.Head.Sha, "")
			if got != strings.Replace(source.Files[path], old, edited, 1) {
				t.Errorf("the PR's %s is not the original with that one edit:\n%s", path, got)
			}
		})
	}
}

func driveGo(t *testing.T, session mcpSession, calls []clientCall) (run clientRun) {
	t.Helper()
	list, err := session.ListTools(t.Context(), &mcp.ListToolsParams{})
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range list.Tools {
		run.Tools = append(run.Tools, tool.Name)
	}
	for _, call := range calls {
		run.Outcomes = append(run.Outcomes, session.call(t, call.Name, call.Arguments))
	}
	return run
}

// A nodeJob is the input of node/client/client.js.
type nodeJob struct {
	URL         string       `json:"url"`
	Token       string       `json:"token"`
	Binary      string       `json:"binary"`
	Negotiation string       `json:"negotiation"`
	Calls       []clientCall `json:"calls"`
}

func driveTypeScript(t *testing.T, job nodeJob) (run clientRun) {
	t.Helper()
	input, err := json.Marshal(job)
	if err != nil {
		t.Fatal(err)
	}
	node, dir := installNodePackages(t, "node/client")
	client := exec.CommandContext(t.Context(), node, "client.js")
	client.Dir, client.Env, client.Stdin = dir, settings{}.environ(), bytes.NewReader(input)
	if err := json.Unmarshal([]byte(mustRun(t, client)), &run); err != nil {
		t.Fatal(err)
	}
	return run
}

// installNodePackages returns the pinned Node, and a copy of folder with its
// locked packages. The copy keeps the checkout clean, and parallel installs
// apart.
func installNodePackages(t *testing.T, folder string) (node, dir string) {
	t.Helper()
	node, err := forgetest.Tool(t.Context(), "node")
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	npm := exec.CommandContext(t.Context(), node, filepath.Join(filepath.Dir(node), "npm"),
		"ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier")
	npm.Dir = dir
	mustRun(t, npm)
	return node, dir
}
