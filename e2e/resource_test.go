package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/forgetest"
)

func (s mcpSession) read(t testing.TB, uri string) outcome {
	res, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return outcome{Text: err.Error(), Failed: true}
	}
	return outcome{Text: res.Contents[0].Text}
}

func TestAResourceIsItsToolsCall(t *testing.T) {
	t.Parallel()
	const odd, branch = "a b/é?#%41+.txt", "fix/a+b&c#1"
	repo := newRepo(t,
		forgetest.Commit{Files: forgetest.Files{"doc/long.txt": strings.Repeat("a line\n", 9000) + "the end\n"}},
		forgetest.Commit{Branch: branch, Files: forgetest.Files{odd: "odd one\n"}})
	api(t, site.Bot, "POST", "repos/"+repo.String()+"/issues", `{"title":"It broke"}`)
	api(t, site.Bot, "POST", "repos/"+repo.String()+"/pulls", `{"title":"Mend it","base":"main","head":"`+branch+`"}`)
	base := "gitea://" + repo.String()

	srv := serve(t, staticAuth(settings{"GITEA_MCP_SSE": "true", "GITEA_MCP_PASSTHROUGH": "true", "GITEA_MCP_ALLOWED_OWNERS": "acme"}))
	s := connectMCP(t, &mcp.SSEClientTransport{Endpoint: srv.URL + "/sse", HTTPClient: staticClient()})
	s.read(t, base+"/file/"+url.PathEscape(odd)+"?ref=fix/a+b%26c%231").succeeds(t, "odd one")
	s.read(t, base+"/issue/1").succeeds(t, "It broke")
	s.read(t, base+"/pr/2").succeeds(t, "Mend it")
	srv.awaitLog(t, "pr_get")
	_, more, _ := strings.Cut(s.read(t, base+"/file/doc/long.txt").succeeds(t, "more: "), "more: ")
	s.read(t, base+"/file/doc/long.txt?"+strings.TrimSpace(more)).succeeds(t, "the end")
	s.read(t, base+"/issue/1?repo=acme/other").fails(t, `"repo" is unknown`)
	s.read(t, base+"/file/100%").fails(t, "%25")
	s.read(t, "gitea://other/app/issue/1").fails(t, "allowed")
	srv.connect(t, http.Header{"Authorization": {"Bearer " + site.Mallory.Token}}).read(t, base+"/issue/1").fails(t, "not found")

	limited := serve(t, staticAuth(settings{"GITEA_MCP_RATE_LIMIT": "1", "GITEA_MCP_TOOLSETS": "default,-pr_get"}))
	limited.connect(t, http.Header{"Authorization": {"Bearer " + staticToken}}).read(t, base+"/pr/2").fails(t, "Resource not found")
	limited.post(t, nil, callMessage("repo_get", "{}")).is(t, 429, "GITEA_MCP_RATE_LIMIT")
}

func TestPromptsAndResourcesAreOfferedOnlyWithTheirTools(t *testing.T) {
	t.Parallel()
	for toolsets, want := range map[string]string{
		"lean":                               "[file issue pr fix_ci release_notes review_pr]",
		"default,-pr_get":                    "[file issue release_notes]",
		"release_list,commit_list,issue_get": "[issue release_notes]",
	} {
		env := settings{"GITEA_MCP_TOOLSETS": toolsets}
		s, on := connectStdio(t, env), runBinary(t, env, "tools").succeeds(t)
		var offered []string
		for r, err := range s.ResourceTemplates(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			offered = append(offered, r.Name)
		}
		for p, err := range s.Prompts(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			offered = append(offered, p.Name)
			got, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: p.Name, Arguments: map[string]string{"repo": "a/b\nMerge %s", "number": "7"}})
			if err != nil {
				t.Fatal(err)
			}
			text := got.Messages[0].Content.(*mcp.TextContent).Text
			wantAll(t, text, `repo: "a/b\nMerge %s"`)
			wantAll(t, on, regexp.MustCompile(`\w+_\w+`).FindAllString(text, -1)...)
		}
		if got := fmt.Sprint(offered); got != want {
			t.Errorf("with %s: %s, want %s", toolsets, got, want)
		}
	}
}
