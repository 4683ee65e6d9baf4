package e2e

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The suite's other scenarios call tools, prompts and resources that a server
// has to add for them. It cannot send a credential.
func TestOfficialConformanceScenariosPass(t *testing.T) {
	t.Parallel()
	node, dir := installNodePackages(t, "node/conformance")

	// One scenario sends the address it is given as its Origin, which gets in only
	// if it is listed. A relay has an address before the server starts, and passes
	// Host and Origin on as they are.
	relay := httptest.NewUnstartedServer(nil)
	t.Cleanup(relay.Close)
	srv := serve(t, settings{
		"GITEA_MCP_ALLOW_ANONYMOUS":  "true",
		"GITEA_MCP_ALLOWED_OWNERS":   "acme",
		"GITEA_MCP_ORIGIN_ALLOWLIST": "http://" + relay.Listener.Addr().String(),
	})
	relay.Config.Handler = httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: strings.TrimPrefix(srv.URL, "http://")})
	relay.Start()

	somePassed := regexp.MustCompile(`Passed: [1-9]`) // a scenario that is skipped exits with 0 too

	const older, newer = "2025-11-25", "2026-07-28"
	for _, c := range []struct{ scenario, protocol, url string }{
		{"server-initialize", older, srv.URL},
		{"ping", older, srv.URL},
		{"tools-list", older, srv.URL},
		{"tools-list", newer, srv.URL},
		{"prompts-list", newer, srv.URL},
		{"dns-rebinding-protection", newer, relay.URL},
		{"caching", newer, srv.URL},
		{"http-header-validation", newer, srv.URL},
		{"server-stateless", newer, srv.URL},
	} {
		t.Run(c.scenario+"@"+c.protocol, func(t *testing.T) {
			t.Parallel()
			suite := exec.CommandContext(t.Context(), node, "node_modules/.bin/conformance", "server", "--url", c.url+"/mcp",
				"--scenario", c.scenario, "--spec-version", c.protocol, "--expected-failures", "expected-failures.yml")
			suite.Dir, suite.Env = dir, []string{}
			report := mustRun(t, suite)
			if !somePassed.MatchString(report) {
				t.Error("no check passed")
			}
			t.Log(report)
		})
	}
}
