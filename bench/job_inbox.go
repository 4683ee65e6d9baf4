package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"gitea-mcp/internal/forgetest"
)

// inbox needs, from each of three repositories, an assigned issue, a requested
// review, the user's own pull request and a mention.
func inbox(ctx context.Context, s *site) (script, error) {
	alice, me := s.forge.Alice, s.user
	if err := s.forge.NewOrg(ctx, inboxOwner, alice, me); err != nil {
		return nil, err
	}
	requests := []request{{me, http.MethodPut, "notifications", ""}} // The other jobs' are read.
	var titles []string
	for _, name := range []string{"api", "web", "cli"} {
		repo, err := s.forge.NewRepo(ctx, inboxOwner+"/"+name, forgetest.Commit{Files: forgetest.Files{"README.md": readme}},
			forgetest.Commit{Branch: "theirs", Files: forgetest.Files{"retry.go": "package retry\n"}},
			forgetest.Commit{Branch: "mine", Files: forgetest.Files{"pool.go": "package pool\n"}})
		if err != nil {
			return nil, err
		}
		path := "repos/" + repo.String()
		open := func(as *forgetest.Account, kind, title, fields string) request {
			titles = append(titles, title+name)
			return request{as, http.MethodPost, path + kind, fmt.Sprintf(`{"title":%q,%s}`, title+name, fields)}
		}
		requests = append(requests,
			open(alice, "/issues", "A deadline is missed in ", fmt.Sprintf(`"body":%q,"assignees":[%q]`, issueBody, me.Name)),
			open(alice, "/pulls", "Retry reads in ", fmt.Sprintf(`"head":"theirs","base":"main","reviewers":[%q]`, me.Name)),
			open(me, "/pulls", "Pool connections in ", `"head":"mine","base":"main"`),
			open(alice, "/issues", "Choose a timeout for ", fmt.Sprintf(`"body":"What do you think, @%s?"`, me.Name)))
	}
	if err := arrange(ctx, requests...); err != nil {
		return nil, err
	}
	err := forgetest.Poll(ctx, "the last notification", func(ctx context.Context) (bool, error) {
		_, reply, err := me.API(ctx, http.MethodGet, "notifications", "")
		return strings.Contains(reply, titles[len(titles)-1]), err
	})
	return func(_ context.Context, a *attempt) {
		switch a.dialect {
		case ours:
			a.ask(call{tool: "inbox"})
		case giteaMCP:
			a.lacks = "has no notifications, and cannot search by person"
			return
		case forgejoMCP:
			a.lacks = "is told the organisation, and does not learn which reviews are requested"
			a.ask(call{tool: "check_notifications"})
			a.ask(call{tool: "search_issues", args: args{"owner": inboxOwner}})
		}
		a.expect(titles...)
	}, err
}
