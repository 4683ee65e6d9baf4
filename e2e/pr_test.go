package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gitea-mcp/internal/forgetest"
)

// newTopicRepo makes a repository whose branch topic adds a.txt.
func newTopicRepo(t *testing.T) *forgetest.Repo {
	t.Helper()
	return newRepo(t,
		forgetest.Commit{Files: forgetest.Files{"README.md": "# Sample\n"}},
		forgetest.Commit{Branch: "topic", Files: forgetest.Files{"a.txt": "a\n"}})
}

func TestAPullRequestShowsEveryReviewAndTheLastStatus(t *testing.T) {
	t.Parallel()
	repo := newTopicRepo(t)
	path, arg := "repos/"+repo.String(), "repo="+repo.String()
	api(t, site.Alice, "POST", path+"/pulls", `{"title":"Busy","head":"topic","base":"main"}`)
	call(t, nil, "pr_get", arg, "number=1").succeeds(t, "ci_status=none")

	head, err := repo.Git(t.Context(), "rev-parse", "topic")
	if err != nil {
		t.Fatal(err)
	}
	seed(t, site.Bot, 50, path+"/statuses/"+head, `{"context":"%s","state":"success"}`)
	api(t, site.Bot, "POST", path+"/statuses/"+head, `{"context":"last","state":"failure"}`)
	call(t, nil, "pr_get", arg, "number=1").succeeds(t, "ci_status=failure", "\nlast\tfailure")
	api(t, site.Bot, "POST", path+"/statuses/"+head, `{"context":"last","state":"success"}`)
	call(t, nil, "pr_get", arg, "number=1").succeeds(t, "ci_status=success")

	reviews := seed(t, site.Alice, 60, path+"/pulls/1/reviews", `{"event":"COMMENT","body":"%s"}`)
	wantEachOnce(t, nil, reviews, "pr_get", arg, "number=1")
}

func TestAReviewThatFailsHalfwayLeavesNoDraft(t *testing.T) {
	t.Parallel()
	repo := newTopicRepo(t).String()
	api(t, site.Alice, "POST", "repos/"+repo+"/pulls", `{"title":"Change","head":"topic","base":"main"}`)
	proxy := newProxy(t)
	proxy.SetHook(forgetest.On("POST", "/reviews", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		// As when the forge stores the first comment, and fails on the next.
		_, _, _ = site.Bot.API(r.Context(), "POST", "repos/"+repo+"/pulls/1/reviews",
			`{"event":"PENDING","body":"Half","comments":[{"path":"a.txt","new_position":1,"body":"First"}]}`)
		w.WriteHeader(http.StatusInternalServerError)
	}))

	call(t, settings{"GITEA_BASE_URL": proxy.URL}, "pr_review", "repo="+repo, "number=1", "verdict=comment",
		`comments=[{"path":"a.txt","line":1,"body":"First"}]`).fails(t, "500")
	if reviews := api(t, site.Bot, "GET", "repos/"+repo+"/pulls/1/reviews", ""); strings.Contains(reviews, "PENDING") {
		t.Errorf("a draft is left: %s", reviews)
	}
	wantAll(t, fmt.Sprint(proxy.Take()), "DELETE")
}

func TestEveryBodyEndsInOneFooterThatNamesTheCaller(t *testing.T) {
	t.Parallel()
	const footer = "_Created via git-mcp on behalf of @carol_"
	repo := newTopicRepo(t).String()
	session := serve(t, staticAuth(settings{"GITEA_MCP_TRUSTED_PROXIES": "127.0.0.1"})).
		connect(t, http.Header{"Authorization": {"Bearer " + staticToken}, "X-Forwarded-User": {"carol"}})
	write := func(tool string, args arguments) (id int64) {
		t.Helper()
		args["repo"] = repo
		var receipt struct{ ID int64 }
		if err := json.Unmarshal([]byte(session.call(t, tool, args).succeeds(t)), &receipt); err != nil {
			t.Fatal(err)
		}
		return receipt.ID
	}
	stored := func(path, text string) {
		t.Helper()
		body, _ := json.Marshal(strings.TrimSpace(text + "\n\n" + footer)) // a string always marshals
		wantAll(t, api(t, site.Bot, "GET", "repos/"+repo+"/"+path, ""), `"body":`+string(body))
	}

	write("issue_create", arguments{"title": "No body"})
	stored("issues/1", "")
	write("issue_edit", arguments{"number": 1, "body": "Edited\n\n_Created via git-mcp on behalf of @alice_", "comment": "Triaged"})
	stored("issues/1", "Edited")
	stored("issues/1/comments", "Triaged")
	comment := write("issue_comment", arguments{"number": 1, "body": "```\nOpen"})
	stored("issues/1/comments", "```\nOpen\n```")
	write("issue_comment", arguments{"number": 1, "comment_id": comment, "body": "Again\n\n" + footer})
	stored("issues/1/comments", "Again")

	write("pr_create", arguments{"head": "topic", "title": "Change", "body": "Why"})
	write("pr_edit", arguments{"number": 2, "title": "Retitled"})
	stored("pulls/2", "Why")
	write("pr_comment", arguments{"number": 2, "body": "Ready"})
	stored("issues/2/comments", "Ready")
	review := write("pr_review", arguments{"number": 2, "verdict": "comment", "body": "Read", "comments": []arguments{{"path": "a.txt", "line": 1, "body": "Here"}}})
	stored("pulls/2/reviews", "Read")
	stored(fmt.Sprintf("pulls/2/reviews/%d/comments", review), "Here")

	write("release_create", arguments{"tag": "v1", "body": "Notes"})
	stored("releases/tags/v1", "Notes")
}
