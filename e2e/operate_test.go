package e2e

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gitea-mcp/chassis/chassistest"
	"gitea-mcp/internal/forgetest"
)

func wantLines(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(text) {
			t.Errorf("no line %q in:\n%s", pattern, text)
		}
	}
}

func TestDoctorNamesEachFaultAndItsCure(t *testing.T) {
	t.Parallel()
	newRepo(t)
	issuer := chassistest.NewIssuer()
	defer issuer.Close()
	front := httptest.NewUnstartedServer(nil)
	defer front.Close()
	well := staticAuth(settings{"DEX_ISSUER_URL": issuer.URL, "MCP_AUDIENCE": "mcp", "MCP_RESOURCE_URL": "http://" + front.Listener.Addr().String()})
	front.Config.Handler = forwardTo(t, serve(t, well).URL)
	front.Start()
	doctor := func(env settings) outcome { return runBinary(t, well.with(env), "doctor") }

	wantLines(t, doctor(nil).succeeds(t), `ok +settings .*static, oidc`, `ok +forge +(Gitea|Forgejo) \d`, `ok +token +acts as bot`, `ok +scopes .*write:issue`,
		`ok +owner acme`, `warn +runs acme .*Owners team`, `ok +issuer`, `ok +public address`)
	wantLines(t, doctor(settings{"GITEA_MCP_DEFAULT_TOKEN": site.Admin.Token}).succeeds(t), `warn +token .*administers`, `ok +runs acme`)

	reader, err := site.Bot.NewToken(t.Context(), "read:repository", "read:issue", "read:user", "read:organization")
	noError(t, err)
	wantLines(t, doctor(settings{"GITEA_MCP_DEFAULT_TOKEN": reader, "GITEA_MCP_READ_ONLY": "true"}).succeeds(t), `warn +scopes .*read:notification`)
	for line, env := range map[string]settings{
		`settings +GITEA_MCP_ALLOWED_OWNERS`:                     {"GITEA_MCP_ALLOWED_OWNERS": ""},
		`forge .*GITEA_BASE_URL`:                                 {"GITEA_BASE_URL": issuer.URL},
		`token .*401.*user/settings/applications`:                {"GITEA_MCP_DEFAULT_TOKEN": strings.Repeat("0", 40)},
		`scopes +the token lacks write:repository, write:issue,`: {"GITEA_MCP_DEFAULT_TOKEN": reader},
		`owner nobody +does not exist`:                           {"GITEA_MCP_ALLOWED_OWNERS": "acme,nobody"},
		`issuer .*answers 404`:                                   {"DEX_ISSUER_URL": site.URL + "/none"},
		`issuer .*K8S_MCP_SUBJECTS`:                              {"K8S_ISSUER_URL": site.URL, "K8S_MCP_AUDIENCE": "mcp"},
		`public address .*start the server`:                      {"MCP_RESOURCE_URL": site.URL},
	} {
		report := doctor(env).fails(t)
		if wantLines(t, report, "FAIL +"+line); strings.Count(report, "FAIL") != 1 || strings.Contains(report, reader) || strings.Contains(report, site.Bot.Token) {
			t.Errorf("one failure and no token were wanted:\n%s", report)
		}
	}
}

func forwardTo(t *testing.T, address string) http.Handler {
	target, err := url.Parse(address)
	noError(t, err)
	return httputil.NewSingleHostReverseProxy(target)
}

func TestAPrivateCAIsTrustedThroughGosVariables(t *testing.T) {
	t.Parallel()
	repo := newRepo(t, forgetest.Commit{Files: forgetest.Files{"a.txt": "over TLS\n"}})
	private := httptest.NewTLSServer(forwardTo(t, site.URL))
	defer private.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	noError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw}), 0o600))
	env := settings{"GITEA_BASE_URL": private.URL}
	runBinary(t, env, "doctor").fails(t, "unknown CA", "SSL_CERT_FILE")
	for _, trust := range []settings{{"SSL_CERT_FILE": ca}, {"SSL_CERT_DIR": filepath.Dir(ca)}} {
		call(t, env.with(trust), "file_read", "repo="+repo.String(), "path=a.txt").succeeds(t, "over TLS")
	}
}

func TestSecretsInFilesAreRotatedWithNoRestart(t *testing.T) {
	t.Parallel()
	service, static := filepath.Join(t.TempDir(), "service"), filepath.Join(t.TempDir(), "static")
	put := func(file, token string) { noError(t, os.WriteFile(file, []byte(token+"\n"), 0o600)) }
	put(service, site.Mallory.Token)
	put(static, staticToken)
	env := staticAuth(settings{"GITEA_MCP_DEFAULT_TOKEN": "", "GITEA_MCP_STATIC_TOKEN": "", "GITEA_MCP_DEFAULT_TOKEN_FILE": service, "GITEA_MCP_STATIC_TOKEN_FILE": static})
	srv, piped, args := serve(t, env), connectStdio(t, env), arguments{"repo": newRepo(t).String()}
	status := func(token string) int {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, srv.URL+"/mcp", nil)
		noError(t, err)
		req.Header.Set("Authorization", "Bearer "+token)
		resp, err := http.DefaultClient.Do(req)
		noError(t, err)
		resp.Body.Close()
		return resp.StatusCode
	}
	srv.call(t, staticToken, "repo_get", args).fails(t, "not found")
	piped.call(t, "repo_get", args).fails(t, "not found")

	const next = "the-next-static-token"
	put(service, site.Bot.Token)
	put(static, next)
	srv.call(t, next, "repo_get", args).succeeds(t)
	piped.call(t, "repo_get", args).succeeds(t)
	got := []int{status(staticToken)}
	for _, bad := range []string{"", "short", site.Bot.Token} {
		put(static, bad)
		got = append(got, status(next), status(bad))
	}
	if slices.ContainsFunc(got, func(status int) bool { return status != http.StatusUnauthorized }) {
		t.Errorf("an old or bad token got in: %v", got)
	}
	srv.awaitLog(t, "GITEA_MCP_STATIC_TOKEN_FILE names an empty file")
	put(static, next)
	srv.call(t, next, "repo_get", args).succeeds(t)
}

func TestMetricsCountEverythingAndHoldNothingOfACallers(t *testing.T) {
	t.Parallel()
	y := newShipyard(t, settings{"GITEA_MCP_METRICS_ADDR": "127.0.0.1:0"})
	y.ask("tbd_ship", y.newIssue("risk/zqzq")).succeeds(t, `"risk":"zqzq"`)
	y.call("file_read", arguments{"path": "list.txt"}).succeeds(t)
	y.call("file_read", arguments{"path": "zqzq"}).fails(t)
	get := func(address string) (int, string) {
		resp, err := http.Get(address)
		noError(t, err)
		defer resp.Body.Close()
		text, err := io.ReadAll(resp.Body)
		noError(t, err)
		return resp.StatusCode, string(text)
	}
	get(y.server.URL + "/mcp")
	if status, _ := get(y.server.URL + "/metrics"); status != http.StatusNotFound {
		t.Errorf("the public listener answers %d", status)
	}
	_, page := get(regexp.MustCompile(`http://\S+/metrics`).FindString(y.server.Log.String()))
	wantLines(t, strings.ReplaceAll(page, "gitea_mcp_", ""),
		`tool_calls_total{outcome="ok",tool="file_read"} 1$`, `tool_calls_total{outcome="error",tool="file_read"} 1$`,
		`tool_calls_total{outcome="refused",tool="tbd_ship"} 1$`, `tool_call_duration_seconds_count{tool="file_read"} 2$`,
		`gate_verdicts_total{ci_status="none",merged="false"} 1$`, `forge_requests_total{method="POST",status="201"} 2$`,
		`auth_decisions_total{decision="accepted",why="static"} [1-9]`, `auth_decisions_total{decision="rejected",why="no_token"} 1$`,
		`cache_hits_total [1-9]`, `cache_bytes \d`)
	if strings.Contains(page, "zqzq") || strings.Contains(page, y.Name) {
		t.Errorf("a caller's word is a label:\n%s", page)
	}
}
