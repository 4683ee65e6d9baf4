package e2e

import (
	"fmt"
	"strings"
	"testing"

	"gitea-mcp/internal/forgetest"
)

// Stopwatches and notifications belong to an account, so this test has its own, which a script cannot.
func TestAnAccountsStopwatchesAndNotificationsStayAmongTheAllowedOwners(t *testing.T) {
	t.Parallel()
	me, err := site.NewAccount(t.Context(), uniqueName())
	noError(t, err)
	inside, outside := newRepoIn(t, me.Name), newRepo(t)
	api(t, site.Owner, "PUT", "repos/"+outside.String()+"/collaborators/"+me.Name, `{"permission":"write"}`)
	get := func(repo *forgetest.Repo, route string) string {
		return api(t, me, "GET", "repos/"+repo.String()+"/"+route, "")
	}
	for title, repo := range map[string]*forgetest.Repo{"Inside one": inside, "Inside two": inside, "Outside": outside} {
		api(t, site.Admin, "POST", "repos/"+repo.String()+"/issues", fmt.Sprintf(`{"title":%q,"assignees":[%q]}`, title, me.Name))
		eventually(t, "a notification", func() bool { return strings.Contains(get(repo, "notifications"), title) })
	}
	session := connectStdio(t, settings{"GITEA_MCP_TOOLSETS": "all", "GITEA_MCP_DEFAULT_TOKEN": me.Token, "GITEA_MCP_ALLOWED_OWNERS": me.Name})
	call := func(tool string, args arguments) outcome { return session.call(t, tool, args) }
	issue := arguments{"repo": inside.String(), "number": 1}

	api(t, me, "POST", "repos/"+outside.String()+"/issues/1/stopwatch/start", "")
	call("stopwatch_list", arguments{}).succeeds(t, "empty")
	call("stopwatch_start", issue).fails(t, "not allowed")
	api(t, me, "DELETE", "repos/"+outside.String()+"/issues/1/stopwatch/delete", "")
	call("stopwatch_start", issue).succeeds(t)
	call("stopwatch_start", issue).fails(t, inside.String()+"#1")
	call("stopwatch_list", arguments{}).succeeds(t, inside.String()+"\t1\t")
	call("stopwatch_cancel", issue).succeeds(t)
	call("stopwatch_stop", issue).fails(t, "stopwatch")
	call("time_list", issue).succeeds(t, "empty")
	call("stopwatch_start", issue).succeeds(t)
	call("stopwatch_stop", issue).succeeds(t)
	wantAll(t, get(inside, "issues/1/times"), `"user_name":"`+me.Name)

	if list := call("notification_list", arguments{}).succeeds(t, "Inside one", "Inside two"); strings.Contains(list, "Outside") {
		t.Errorf("another owner's notification shows:\n%s", list)
	}
	firstID := func(repo *forgetest.Repo) (id int64) {
		_, err := fmt.Sscanf(get(repo, "notifications"), `[{"id":%d`, &id)
		noError(t, err)
		return id
	}
	call("notification_mark_read", arguments{"ids": []int64{firstID(inside), firstID(outside)}}).succeeds(t, "1 marked", "not among")
	call("notification_mark_read", arguments{"all": true}).succeeds(t, "1 marked")
	call("notification_list", arguments{}).succeeds(t, "empty")
	call("notification_list", arguments{"repo": inside.String(), "status": "read"}).succeeds(t, "Inside one", "Inside two")
	wantAll(t, get(outside, "notifications"), `"unread":true`)
}

func TestPlanningReachesPastTheForgesFirstPage(t *testing.T) {
	t.Parallel()
	repo := newRepo(t).String()
	api(t, site.Bot, "POST", "repos/"+repo+"/issues", `{"title":"Long"}`)
	var last int64
	for n := range 52 {
		api(t, site.Bot, "POST", "repos/"+repo+"/labels", fmt.Sprintf(`{"name":"l%02d","color":"ffffff"}`, n))
		api(t, site.Bot, "POST", "repos/"+repo+"/milestones", fmt.Sprintf(`{"title":"m%02d"}`, n))
		_, err := fmt.Sscanf(api(t, site.Bot, "POST", "repos/"+repo+"/issues/1/times", `{"time":60}`), `{"id":%d`, &last)
		noError(t, err)
	}
	session := connectStdio(t, settings{"GITEA_MCP_TOOLSETS": "all"})
	for tool, row := range map[string]string{"milestone_list": "\topen\t0", "time_list": "\tbot\t"} {
		if page := session.call(t, tool, arguments{"repo": repo, "limit": 50, "page": 2}).succeeds(t); strings.Count(page, row) != 2 {
			t.Errorf("%s: the second page should hold the last two:\n%s", tool, page)
		}
	}
	session.call(t, "label_delete", arguments{"repo": repo, "label": "l51"}).succeeds(t)
	session.call(t, "milestone_delete", arguments{"repo": repo, "milestone": "m51"}).succeeds(t)
	session.call(t, "time_delete", arguments{"repo": repo, "number": 1, "id": last}).succeeds(t)
}
