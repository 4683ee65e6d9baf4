package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"gitea-mcp/chassis"
	"gitea-mcp/chassis/chassistest"
	"gitea-mcp/internal/forgetest"
)

var carolsClaims = chassistest.Claims{Subject: "id-7", Username: "carol", Audience: "gitea-mcp"}

// withProvider starts an identity provider, and adds it to the settings.
func withProvider(t *testing.T, more settings) (*chassistest.Issuer, settings) {
	provider := chassistest.NewIssuer()
	t.Cleanup(provider.Close)
	return provider, staticAuth(settings{"DEX_ISSUER_URL": provider.URL, "MCP_AUDIENCE": "gitea-mcp"}).with(more)
}

func presenting(token string) headers { return headers{"Authorization": "Bearer " + token} }

func (s *runningServer) knock(t testing.TB, token string) httpReply {
	t.Helper()
	return s.post(t, presenting(token), listToolsMessage)
}

func (s *runningServer) page(t testing.TB, path string) httpReply {
	t.Helper()
	return s.send(t, http.MethodGet, path, headers{"Authorization": ""}, nil)
}

func TestAProviderThatIsDownAtTheStartHealsWithoutARestart(t *testing.T) {
	t.Parallel()
	provider, env := withProvider(t, settings{"GITEA_MCP_ISSUER_RETRY": "50ms"})
	provider.SetHandler(http.NotFoundHandler())
	srv, alone, token := serve(t, env), serve(t, env.with(settings{"GITEA_MCP_STATIC_TOKEN": ""})), provider.Token(carolsClaims)

	reply := srv.knock(t, token)
	reply.is(t, http.StatusServiceUnavailable)
	wantAll(t, reply.header.Get("WWW-Authenticate"), `Bearer error="temporarily_unavailable"`)
	srv.awaitLog(t, "reason=jwt_dex_unavailable")
	srv.page(t, "/healthz").is(t, http.StatusOK, `"status":"degraded"`)
	srv.knock(t, staticToken).is(t, http.StatusOK)
	srv.page(t, "/readyz").is(t, http.StatusOK)
	alone.page(t, "/readyz").is(t, http.StatusServiceUnavailable)

	provider.SetHandler(nil)
	eventually(t, "probes alone to heal it", func() bool { return alone.page(t, "/readyz").status == http.StatusOK })
	eventually(t, "the token to get in", func() bool { return srv.knock(t, token).status == http.StatusOK })
	srv.page(t, "/healthz").is(t, http.StatusOK, `{"ok":true,"jwt":{"status":"enabled"}}`)
}

func TestAJWTWithNoIssuerIsNotLoggedAsAWrongStaticToken(t *testing.T) {
	t.Parallel()
	provider, _ := withProvider(t, nil)
	proxy := newProxy(t)
	srv := serve(t, staticAuth(settings{"GITEA_BASE_URL": proxy.URL, "GITEA_MCP_PASSTHROUGH": "true"}))
	srv.knock(t, provider.Token(carolsClaims)).is(t, http.StatusUnauthorized)
	srv.awaitLog(t, "reason=jwt_auth_not_configured token_type=jwt")
	if sent := proxy.Take(); len(sent) > 0 {
		t.Errorf("the forge was asked about a JWT: %v", sent)
	}
}

func TestARotatedKeyIsTakenAtOnce(t *testing.T) {
	t.Parallel()
	provider, env := withProvider(t, nil)
	srv := serve(t, env)
	srv.knock(t, provider.Token(carolsClaims)).is(t, http.StatusOK)
	provider.Rotate()
	srv.knock(t, provider.Token(carolsClaims)).is(t, http.StatusOK)
}

func TestTheConfiguredRefreshIntervalCounts(t *testing.T) {
	t.Parallel()
	provider, env := withProvider(t, settings{"GITEA_MCP_JWKS_REFRESH": "100ms"})
	srv, token := serve(t, env), provider.Token(carolsClaims)
	srv.knock(t, token).is(t, http.StatusOK)
	provider.Rotate()
	eventually(t, "the withdrawn key to be dropped", func() bool { return srv.knock(t, token).status == http.StatusUnauthorized })
	srv.awaitLog(t, "refresh=100ms")
}

func TestEachWayInHasOneFingerprintAndItsOwnAuthor(t *testing.T) {
	t.Parallel()
	provider, env := withProvider(t, settings{"GITEA_MCP_PASSTHROUGH": "true"})
	srv, repo := serve(t, env), newRepo(t)
	for i, way := range []struct{ token, author, body string }{
		{staticToken, "bot", `"body":"Hi"`},
		{provider.Token(carolsClaims), "bot", `"body":"Hi\n\n_Created via git-mcp on behalf of @carol_"`},
		{site.Alice.Token, "alice", `"body":"Hi"`},
	} {
		srv.call(t, way.token, "issue_create", arguments{"repo": repo.String(), "title": "Hi", "body": "Hi"}).succeeds(t)
		wantAll(t, api(t, site.Owner, "GET", fmt.Sprintf("repos/%s/issues/%d", repo, i+1), ""), `"login":"`+way.author+`"`, way.body)
		srv.awaitLog(t, "token_fp="+chassis.Fingerprint(way.token)+" remote=")
		srv.awaitLog(t, "token_fp="+chassis.Fingerprint(way.token)+" repo=")
	}
}

func TestNoNamedIdentityEverRunsAsTheServiceAccount(t *testing.T) {
	t.Parallel()
	proxy, repo := newProxy(t), newRepo(t, forgetest.Commit{Files: forgetest.Files{"a": "private words"}})
	srv := serve(t, settings{
		"GITEA_BASE_URL": proxy.URL, "GITEA_MCP_ALLOWED_OWNERS": "acme", "GITEA_MCP_ALLOW_ANONYMOUS": "true",
	})
	read := func(authorization string) httpReply {
		return srv.post(t, headers{"Authorization": authorization}, callMessage("file_read", fmt.Sprintf(`{"repo":%q,"path":"a"}`, repo)))
	}
	read("").is(t, http.StatusOK, "private words")
	proxy.Take()

	read("bearer "+site.Mallory.Token).is(t, http.StatusOK, "not found", `"isError":true`)
	read("Bearer "+strings.Repeat("0", 40)).is(t, http.StatusUnauthorized)
	read(site.Alice.Token).is(t, http.StatusUnauthorized)
	for _, r := range proxy.Take() {
		if strings.Contains(r.Authorization, site.Bot.Token) {
			t.Errorf("%s went out with the service token", r)
		}
	}
	proxy.SetHook(forgetest.Fail(http.StatusBadGateway))
	read("token "+site.Alice.Token).is(t, http.StatusServiceUnavailable)
	for _, line := range []string{"auth_path=anonymous", "reason=forge_token_invalid", "reason=malformed_header", "reason=forge_unavailable"} {
		srv.awaitLog(t, line)
	}
}

func TestFiftyCallersAtOnceEachSendTheirOwnToken(t *testing.T) {
	t.Parallel()
	proxy := newProxy(t)
	srv := serve(t, settings{"GITEA_BASE_URL": proxy.URL, "GITEA_MCP_DEFAULT_TOKEN": ""})
	tokens := map[string]string{} // by the repository that its holder asks for
	for n := range 50 {
		token, err := site.Alice.NewToken(t.Context(), "read:repository")
		if err != nil {
			t.Fatal(err)
		}
		tokens[fmt.Sprint("acme/for-", n)] = token
	}
	var callers sync.WaitGroup
	for repo, token := range tokens {
		callers.Go(func() {
			for range 2 {
				srv.post(t, presenting(token), callMessage("repo_get", fmt.Sprintf(`{"repo":%q}`, repo))).is(t, http.StatusOK, repo)
			}
		})
	}
	callers.Wait()
	sent := proxy.Take()
	for _, r := range sent {
		if repo, ok := strings.CutPrefix(r.Path, "/api/v1/repos/"); ok && r.Authorization != "Bearer "+tokens[repo] {
			t.Errorf("%s arrived with another caller's token", r)
		}
	}
	if len(sent) != 150 {
		t.Errorf("%d requests, want one for each call and one check for each token", len(sent))
	}
}

func TestClientsAreSentToSignInOnlyWhereTheyCan(t *testing.T) {
	t.Parallel()
	provider, env := withProvider(t, settings{"MCP_RESOURCE_URL": "https://mcp.test/mcp"})
	provider.SetName(provider.URL + "/")
	srv, static := serve(t, env), serve(t, env.with(settings{"DEX_ISSUER_URL": "", "MCP_AUDIENCE": ""}))
	for _, path := range []string{chassis.MetadataPath, chassis.MetadataPath + "/mcp"} {
		srv.page(t, path).is(t, http.StatusOK, `"resource":"https://mcp.test/mcp"`, `["`+provider.URL+`/"]`)
		static.page(t, path).is(t, http.StatusNotFound)
	}
	wantAll(t, srv.knock(t, site.Alice.Token).header.Get("WWW-Authenticate"), `resource_metadata="https://mcp.test`+chassis.MetadataPath)
	srv.awaitLog(t, "reason=static_token_mismatch detail=passthrough_off")
	if challenge := static.knock(t, "wrong").header.Get("WWW-Authenticate"); challenge != "" {
		t.Errorf("a static-only server sent the challenge %q", challenge)
	}
}

func TestTheRateLimitCountsEachCallOfEachCaller(t *testing.T) {
	t.Parallel()
	srv := serve(t, staticAuth(settings{"GITEA_MCP_RATE_LIMIT": "2", "GITEA_MCP_PASSTHROUGH": "true"}))
	one := callMessage("repo_get", "{}")
	srv.post(t, nil, "["+one+","+strings.Replace(one, `"id":1`, `"id":2`, 1)+"]").is(t, http.StatusOK)
	over := srv.post(t, nil, one)
	if over.is(t, http.StatusTooManyRequests, "GITEA_MCP_RATE_LIMIT"); over.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	srv.post(t, presenting(site.Alice.Token), one).is(t, http.StatusOK)
}

func TestAMessageToAnSSEStreamMustComeFromWhoOpenedIt(t *testing.T) {
	t.Parallel()
	proxy := newProxy(t)
	srv := serve(t, staticAuth(settings{"GITEA_BASE_URL": proxy.URL, "GITEA_MCP_SSE": "true", "GITEA_MCP_PASSTHROUGH": "true"}))
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, srv.URL+"/sse", nil)
	req.Header.Set("Authorization", "Bearer "+site.Alice.Token)
	stream, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	lines := bufio.NewScanner(stream.Body)
	next := func() string {
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				return data
			}
		}
		t.Fatal("the stream ended")
		return ""
	}
	endpoint := next()
	post := func(token, message string) httpReply {
		return srv.send(t, http.MethodPost, endpoint, presenting(token), strings.NewReader(message))
	}
	post(site.Alice.Token, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"t","version":"0"}}}`).is(t, http.StatusAccepted)
	wantAll(t, next(), "gitea-mcp")

	message := callMessage("repo_get", `{"repo":"acme/over-sse"}`)
	post("wrong", message).is(t, http.StatusUnauthorized)
	post(staticToken, message).is(t, http.StatusForbidden)
	post(site.Mallory.Token, message).is(t, http.StatusForbidden)
	second, err := site.Alice.NewToken(t.Context(), "read:repository")
	if err != nil {
		t.Fatal(err)
	}
	post(second, message).is(t, http.StatusAccepted)
	wantAll(t, next(), "acme/over-sse not found")
	sent := proxy.Take()
	if last := sent[len(sent)-1]; last.Authorization != "Bearer "+second {
		t.Errorf("%s did not carry the token of the message", last)
	}
}
