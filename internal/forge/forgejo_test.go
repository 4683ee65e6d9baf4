package forge

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	gitea "gitea.dev/sdk"
)

var forgejoRepo = Repo{Owner: "acme", Name: "app"}

// newMockForgejo has a reply for each route below forgejoRepo, whatever the method and query.
func newMockForgejo(t *testing.T, version string, replies map[string]string) *mockForge {
	return newMockForge(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if reply, ok := replies[strings.TrimPrefix(r.URL.Path, "/sub/api/v1/repos/acme/app/")]; ok {
			_, _ = io.WriteString(w, reply)
		} else if r.URL.Path == "/sub/api/v1/version" {
			fmt.Fprintf(w, `{"version":"%s+gitea-1.22.0"}`, version)
		} else {
			http.NotFound(w, r)
		}
	})
}

func wantLastRequest(t *testing.T, m *mockForge, parts ...string) {
	t.Helper()
	sent := m.requests()
	for _, part := range parts {
		if last := sent[len(sent)-1]; !strings.Contains(last, part) {
			t.Errorf("sent %s; want it to have %s", last, part)
		}
	}
}

func TestTheVersionTellsTheProductAndIsAskedForOnce(t *testing.T) {
	t.Parallel()
	for version, want := range map[string]string{"1.25.5": "Gitea 1.25.5", "12.0.1+gitea-1.22.0": "Forgejo 12.0.1"} {
		m := newMockForge(t, time.Minute, answering(http.StatusOK, `{"version":"`+version+`"}`))
		for range 2 {
			if got, err := m.Product(m.ctx); err != nil || got.String() != want || len(m.requests()) != 1 {
				t.Errorf("%s is %v, %v after %v; want %s after one request", version, got, err, m.requests(), want)
			}
		}
	}
}

func TestVersionsCompareByNumber(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		has, needs string
		want       bool
	}{
		{"1.25.0", "1.25", true}, {"1.24.7", "1.25", false}, {"1.9.0", "1.25", false}, {"v1.26.0+dev-1", "1.25", true},
		{"28.0.0", "1.26", true}, {"9.0.3", "16", false}, {"16.0.0-dev-12", "16", true}, {"development", "16", true},
	} {
		if got := (Product{Version: c.has}).AtLeast(c.needs); got != c.want {
			t.Errorf("%s is at least %s: got %v", c.has, c.needs, got)
		}
	}
}

func TestBothShapesOfForgejosRunsAreRead(t *testing.T) {
	t.Parallel()
	const shared = `{"id":70,"workflow_id":"ci.yml","event":"push","status":"failure",`
	for fields, started := range map[string]time.Time{
		`"run_number":7,"name":"Fix","head_sha":"abc","head_branch":"main","url":"page"}`:                                           {},
		`"index_in_repo":7,"title":"Fix","commit_sha":"abc","prettyref":"main","html_url":"page","started":"2026-01-02T00:00:00Z"}`: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC),
	} {
		want := Run{ID: 70, Number: 7, Workflow: "ci.yml", Event: "push", Title: "Fix", Branch: "main", Commit: "abc", URL: "page", State: Failed, Started: started}
		m := newMockForgejo(t, "12.0.0", map[string]string{
			"actions/runs/70": shared + fields,
			"actions/runs":    `{"total_count":1,"workflow_runs":[` + shared + fields + `]}`,
		})
		if got, err := m.Run(m.ctx, forgejoRepo, 70); err != nil || got != want {
			t.Errorf("read %+v, %v; want %+v", got, err, want)
		}
		if got, err := m.RunsOf(m.ctx, forgejoRepo, "abc"); err != nil || !slices.Equal(got, []Run{want}) {
			t.Errorf("listed %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestForgejosUnpagedJobsAreListedOnce(t *testing.T) {
	t.Parallel()
	m := newMockForgejo(t, "16.0.0", map[string]string{
		"actions/runs/70/jobs": `[{"id":1,"name":"test","status":"failure"},{"id":2,"name":"ship","status":"blocked","needs":["test"]}]`,
	})
	want := []Job{{ID: 1, Name: "test", State: Failed}, {ID: 2, Name: "ship", State: Queued}}
	if got, err := m.Jobs(m.ctx, forgejoRepo, 70); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestForgejoIsAskedToNameTheRunThatItStarts(t *testing.T) {
	t.Parallel()
	m := newMockForgejo(t, "12.0.0", map[string]string{"actions/workflows/ci.yml/dispatches": `{"id":70,"run_number":7,"jobs":["test"]}`})
	got, err := m.Dispatch(m.ctx, Revision{Repo: forgejoRepo, Commit: "abc"}, "refs/heads/main", "ci.yml", map[string]string{"to": "prod"})
	if want := (Run{ID: 70, Number: 7, Workflow: "ci.yml", Event: dispatchEvent, Commit: "abc", State: Queued}); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	wantLastRequest(t, m, `"return_run_info":true`, `"ref":"refs/heads/main"`, `"to":"prod"`)
}

func TestAMoveOnForgejoSendsTheWholeFileOrNothing(t *testing.T) {
	t.Parallel()
	move := func(text string, size int) (*mockForge, error) {
		m := newMockForgejo(t, "12.0.0", map[string]string{
			"git/blobs/abc": fmt.Sprintf(`{"content":%q,"size":%d}`, base64.StdEncoding.EncodeToString([]byte(text)), size),
			"contents":      `{"commit":{"sha":"def"}}`,
		})
		_, err := m.ChangeFiles(m.ctx, forgejoRepo, gitea.ChangeFilesOptions{
			Files: []*gitea.ChangeFileOperation{{Operation: Rename, FromPath: "old", Path: "new", SHA: "abc"}},
		})
		return m, err
	}
	m, err := move("hi\n", 3)
	if err != nil {
		t.Fatal(err)
	}
	wantLastRequest(t, m, `"operation":"update"`, `"from_path":"old"`, `"path":"new"`, `"sha":"abc"`, `"content":"aGkK"`)

	const pointer = "version https://git-lfs.github.com/spec/v1\n"
	for text, size := range map[string]int{"": 20 << 20, pointer: len(pointer)} {
		m, err := move(text, size)
		wantWords(t, err, `cannot move "old"`)
		wantLastRequest(t, m, "/git/blobs/abc")
	}
}

func TestAMissingRouteIsBlamedOnlyOnAnOldForgejo(t *testing.T) {
	t.Parallel()
	old, recent := newMockForgejo(t, "15.0.2", nil), newMockForgejo(t, "16.0.0", nil)
	_, err := old.Jobs(old.ctx, forgejoRepo, 70)
	wantWords(t, err, "Forgejo 15.0.2 has no API for the jobs and logs of a run; that needs Forgejo 16")
	wantWords(t, recent.Rerun(recent.ctx, forgejoRepo, 70), "needs Forgejo 17")
	if _, err := recent.Jobs(recent.ctx, forgejoRepo, 70); !NotFound(err) || IsLacking(err) {
		t.Errorf("got %v; want a plain not found", err)
	}
}
