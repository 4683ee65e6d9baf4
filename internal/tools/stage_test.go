package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/forgetest"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
	"gitea-mcp/internal/tools"
)

// What the seeded repository holds. One word names a user, a branch, a file, a label and a
// milestone, so that it suits almost any argument.
const (
	repo, owner         = "acme/app", "acme"
	word, tag           = "alice", "v1"
	issue, pull, needed = 1, 2, 3
	attachment          = word + ".txt"
)

// A stage is a real forge that never changes: its proxy records each write and turns it away.
type stage struct {
	proxy *forgetest.Proxy
	token string
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newStage(t *testing.T) *stage {
	f := must(forgetest.Start(t.Context()))
	t.Cleanup(f.Close)
	workflow := forgetest.Workflow("CI", "{workflow_dispatch: {inputs: {"+word+": {}}}}", word)
	seeded := must(f.NewRepo(t.Context(), repo,
		forgetest.Commit{Files: forgetest.Files{"README.md": "# App\n", ".gitea/workflows/ci.yml": workflow}, Tag: tag},
		forgetest.Commit{Files: forgetest.Files{word: word + " came\n"}},
		forgetest.Commit{Branch: word, Files: forgetest.Files{word: word + " was here\n"}}))
	for _, seed := range [][2]string{
		{"issues", `{"title":"WORD"}`},
		{"issues/1/comments", `{"body":"WORD"}`},
		{"labels", `{"name":"WORD","color":"#ffffff"}`},
		{"milestones", `{"title":"WORD"}`},
		{"pulls", `{"title":"WORD","head":"WORD","base":"main"}`},
		{"pulls/2/reviews", `{"event":"COMMENT","comments":[{"path":"WORD","new_position":1,"body":"WORD"}]}`},
		{"actions/workflows/ci.yml/dispatches", `{"ref":"main"}`},
		{"issues", `{"title":"Needed"}`},
		{"issues/1/dependencies", `{"owner":"acme","repo":"app","index":3}`},
		{"wiki/new", `{"title":"WORD","content_base64":"YWxpY2U="}`},
		{"issues/1/times", `{"time":60}`},
		{"hooks", `{"type":"gitea","active":true,"config":{"url":"` + f.URL + `","content_type":"json"}}`},
		{"../../../orgs/acme/teams", `{"name":"WORD","permission":"admin"}`},
		{"../../../orgs/acme/labels", `{"name":"WORD","color":"#ffffff"}`},
		{"releases", `{"tag_name":"` + tag + `"}`},
	} {
		status, reply, err := f.Owner.API(t.Context(), http.MethodPost, path.Join("repos", repo, seed[0]), strings.ReplaceAll(seed[1], "WORD", word))
		if err != nil || status/100 != 2 {
			t.Fatalf("seed %s: %d %s %v", seed[0], status, reply, err)
		}
	}
	teams, _, _ := f.Owner.Client.Organizations.ListOrgTeams(t.Context(), owner, gitea.ListTeamsOptions{})
	for _, team := range teams {
		must(f.Owner.Client.Organizations.AddTeamMember(t.Context(), team.ID, word))
	}
	task := must(must(seeded.NewRunner(t.Context())).Take(t.Context()))
	_, _, attached := f.Owner.Client.Issues.CreateIssueAttachment(t.Context(), owner, seeded.Name, issue, strings.NewReader(word), attachment)
	if err := errors.Join(attached, task.Upload(t.Context(), word, forgetest.Files{word: word}), task.Finish(t.Context(), false, word),
		f.Owner.Publish(t.Context(), owner, word, word)); err != nil {
		t.Fatal(err)
	}
	if _, _, err := f.Alice.Client.Issues.CreateIssueComment(t.Context(), owner, seeded.Name, issue, gitea.CreateIssueCommentOption{Body: "@owner"}); err != nil {
		t.Fatal(err)
	}
	if err := forgetest.Poll(t.Context(), "a notification", func(ctx context.Context) (bool, error) {
		unread, _, err := f.Owner.Client.Notifications.Check(ctx)
		return unread > 0, err
	}); err != nil {
		t.Fatal(err)
	}
	s := &stage{f.NewProxy(), f.Owner.Token}
	t.Cleanup(s.proxy.Close)
	s.proxy.SetHook(frozen())
	return s
}

// frozen lets no write through, and so may answer a repeated read from memory.
func frozen() forgetest.Hook {
	var replies sync.Map
	return func(w http.ResponseWriter, r *http.Request, gitea http.Handler) {
		if isWrite(forgetest.Request{Method: r.Method, Path: r.URL.Path}) {
			forgetest.Fail(http.StatusTeapot)(w, r, gitea)
			return
		}
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		key := r.RequestURI + " " + string(body)
		known, ok := replies.Load(key)
		if !ok {
			reply := httptest.NewRecorder()
			gitea.ServeHTTP(reply, r)
			if known = reply; r.Context().Err() == nil {
				replies.Store(key, reply)
			}
		}
		reply := known.(*httptest.ResponseRecorder)
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes())
	}
}

func isWrite(r forgetest.Request) bool {
	return r.Method != http.MethodGet && !strings.HasSuffix(r.Path, ".git/git-upload-pack")
}

// An outcome is a call's result, and the requests that it sent.
type outcome struct {
	toolkit.Result
	call string
	sent []forgetest.Request
}

func (o outcome) String() string {
	return fmt.Sprintf("%s gave %.300q after %v", o.call, o.Text, o.sent)
}

func (o outcome) wrote() bool { return slices.ContainsFunc(o.sent, isWrite) }

// refused reports whether the call failed with these words before anything was sent.
func (o outcome) refused(words string) bool {
	return o.IsError && strings.Contains(o.Text, words) && len(o.sent) == 0
}

type caller func(toolkit.Tool, arguments) outcome

// serve returns a way to call a registry that allows one owner.
func (s *stage) serve(t *testing.T, o toolkit.Options) caller {
	o.Owners = must(policy.ParseOwners([]string{owner}))
	o.Forge = must(forge.New(forge.Options{URL: s.proxy.URL, Owners: o.Owners}))
	o.Code = snapshot.New(o.Forge, 16<<20)
	registry := must(toolkit.NewRegistry(tools.All(), o))
	ctx := toolkit.WithCaller(forge.WithToken(t.Context(), s.token), toolkit.Caller{Name: "carol", Service: true})
	return func(tool toolkit.Tool, args arguments) outcome {
		raw := must(json.Marshal(args))
		result := registry.Call(ctx, tool.Name, raw)
		o := outcome{result, tool.Name + " " + string(raw), s.proxy.Take()}
		if strings.Contains(o.Text, "failed inside this server") {
			t.Errorf("a panic: %v", o)
		}
		return o
	}
}
