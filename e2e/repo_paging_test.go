package e2e

import "testing"

func TestEveryRepositoryIsReachedOnce(t *testing.T) {
	t.Parallel()
	user, err := site.NewAccount(t.Context(), uniqueName())
	if err != nil {
		t.Fatal(err)
	}
	repos := seed(t, user, 120, "user/repos", `{"name":"%s","private":true}`)

	env := settings{"GITEA_MCP_DEFAULT_TOKEN": user.Token}
	wantEachOnce(t, env, repos, "repo_list")
	wantEachOnce(t, env, repos, "repo_list", "owner="+user.Name)
	wantEachOnce(t, env, repos[119:], "repo_search", "query=item-120")
	call(t, env, "repo_list", "limit=500").succeeds(t, "more: page=2 limit=50")
	wantEachOnce(t, env.with(settings{"GITEA_MCP_ALLOWED_OWNERS": "acme," + user.Name}), repos, "repo_search", "query=item-")
}
