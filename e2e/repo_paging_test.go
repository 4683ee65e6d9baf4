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

func TestARenamedOwnerIsFollowedOnlyWithinReach(t *testing.T) {
	t.Parallel()
	before, after := uniqueName(), uniqueName()
	noError(t, site.NewOrg(t.Context(), before, site.Bot))
	repo := newRepoIn(t, before)
	api(t, site.Owner, "POST", "orgs/"+before+"/rename", `{"new_name":"`+after+`"}`)
	call(t, nil, "repo_list", "owner="+before).succeeds(t, after+"/"+repo.Name)
	call(t, settings{"GITEA_MCP_ALLOWED_OWNERS": before}, "repo_list", "owner="+before).fails(t, "moved to an owner that is not allowed")
}
