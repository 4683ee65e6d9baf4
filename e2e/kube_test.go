package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/kubetest"
)

// cluster is shared, and started by the first test that calls needCluster.
var cluster kubetest.Cluster

func needCluster(t testing.TB) {
	t.Helper()
	if err := cluster.Start(); err != nil {
		t.Fatal(err)
	}
}

func newServiceAccount(t testing.TB, prefix string) kubetest.ServiceAccount {
	t.Helper()
	needCluster(t)
	account, err := cluster.NewServiceAccount(t.Context(), prefix+"-"+uniqueName())
	if err != nil {
		t.Fatal(err)
	}
	return account
}

func mintToken(t testing.TB, account kubetest.ServiceAccount, audience string) string {
	t.Helper()
	token, err := account.Token(t.Context(), audience)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// A pod is what the cluster gives the server: an account and a token file.
type pod struct {
	account   kubetest.ServiceAccount
	tokenFile string
}

func newPod(t testing.TB) pod {
	t.Helper()
	p := pod{newServiceAccount(t, "server"), filepath.Join(t.TempDir(), "token")}
	p.project(t, cluster.URL)
	return p
}

// project replaces the token file in one step, as the kubelet does.
func (p pod) project(t testing.TB, audience string) {
	t.Helper()
	if err := os.WriteFile(p.tokenFile+".new", []byte(mintToken(t, p.account, audience)), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(p.tokenFile+".new", p.tokenFile); err != nil {
		t.Fatal(err)
	}
}

// settings let the accounts named agent-* in.
func (p pod) settings() settings {
	return settings{
		"K8S_ISSUER_URL":           cluster.URL,
		"K8S_MCP_AUDIENCE":         "gitea-mcp",
		"K8S_MCP_SUBJECTS":         "system:serviceaccount:default:agent-*",
		"K8S_CA_FILE":              cluster.CAFile,
		"K8S_TOKEN_FILE":           p.tokenFile,
		"GITEA_MCP_ALLOWED_OWNERS": "acme",
	}
}

func (s *runningServer) listToolsAs(t testing.TB, token string) httpReply {
	t.Helper()
	return s.post(t, headers{"Authorization": "Bearer " + token}, listToolsMessage)
}

func (s *runningServer) awaitHealthz(t testing.TB, text string) {
	t.Helper()
	eventually(t, "/healthz to say "+text, func() bool {
		return strings.Contains(s.send(t, http.MethodGet, "/healthz", nil, nil).body, text)
	})
}

func TestOnlyAServiceAccountWithTheRightAudienceAndSubjectGetsIn(t *testing.T) {
	t.Parallel()
	p, agent, repo := newPod(t), newServiceAccount(t, "agent"), newRepo(t)
	srv := serve(t, p.settings())
	srv.awaitHealthz(t, `"enabled"`)

	token := mintToken(t, agent, "gitea-mcp")
	srv.call(t, token, "issue_create", arguments{"repo": repo.String(), "title": "From a pod", "body": "Hello"}).succeeds(t)
	wantAll(t, api(t, site.Alice, http.MethodGet, "repos/"+repo.String()+"/issues/1", ""), "on behalf of", agent.Subject)
	srv.awaitLog(t, "auth_path=jwt caller="+agent.Subject+" sub="+agent.Subject+" token_fp="+chassis.Fingerprint(token))

	for detail, token := range map[string]string{
		"audience": mintToken(t, agent, cluster.URL),
		"subject":  mintToken(t, newServiceAccount(t, "stranger"), "gitea-mcp"),
	} {
		srv.listToolsAs(t, token).is(t, http.StatusUnauthorized)
		srv.awaitLog(t, "reason=jwt_invalid detail="+detail+" token_type=jwt token_fp="+chassis.Fingerprint(token))
	}
	if strings.Contains(srv.Log.String(), "eyJ") {
		t.Error("the log holds a token")
	}
}

func TestARotatedPodTokenIsPickedUp(t *testing.T) {
	t.Parallel()
	p := newPod(t)
	token := mintToken(t, newServiceAccount(t, "agent"), "gitea-mcp")
	p.project(t, "elsewhere") // refused like an expired one, which would take ten minutes to come by
	srv := serve(t, p.settings().with(settings{"GITEA_MCP_ISSUER_RETRY": "1s"}))
	srv.awaitHealthz(t, `"status":"degraded","last_error":"the issuer answers 401"`)
	srv.listToolsAs(t, token).is(t, http.StatusServiceUnavailable)

	p.project(t, cluster.URL)
	srv.awaitHealthz(t, `"enabled"`)
	srv.listToolsAs(t, token).is(t, http.StatusOK, "issue_create")
}

func TestAnIncompleteKubernetesSettingTurnsOnlyThatIssuerOff(t *testing.T) {
	t.Parallel()
	p := newPod(t)
	token := mintToken(t, newServiceAccount(t, "agent"), "gitea-mcp")
	for _, missing := range []string{"K8S_ISSUER_URL", "K8S_MCP_AUDIENCE", "K8S_MCP_SUBJECTS"} {
		t.Run(missing, func(t *testing.T) {
			t.Parallel()
			srv := serve(t, staticAuth(p.settings().with(settings{missing: ""})))
			srv.send(t, http.MethodGet, "/healthz", nil, nil).is(t, http.StatusOK, `"degraded"`)
			srv.awaitLog(t, "jwt issuer is off")
			wantAll(t, srv.Log.String(), missing)
			srv.listToolsAs(t, token).is(t, http.StatusUnauthorized)
			srv.listToolsAs(t, staticToken).is(t, http.StatusOK, "issue_create")
		})
	}
}
