//go:build forgejo

package tools_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"gitea-mcp/internal/forgetest"
)

func forgejoDescription(t *testing.T) *swagger {
	data, err := os.ReadFile(os.Getenv("FORGEJO_SPEC"))
	if err != nil {
		t.Fatalf("set FORGEJO_SPEC to a copy of a Forgejo's /swagger.v1.json: %v", err)
	}
	return decoded[*swagger](data)
}

func TestForgejoDescribesWhatTheToolsSendAndRead(t *testing.T) {
	t.Parallel()
	d := &disguise{swagger: forgejoDescription(t), routes: map[string]bool{}, sent: map[mismatch]bool{}, received: map[mismatch]bool{}}
	f := must(forgetest.Start(t.Context()))
	t.Cleanup(f.Close)
	proxy := f.NewProxy()
	t.Cleanup(proxy.Close)
	proxy.SetHook(d.answer)
	t.Run("every tool works on the fields that Forgejo has", func(t *testing.T) { tour(t, f, proxy.URL) })

	d.mu.Lock()
	defer d.mu.Unlock()
	for m := range d.sent {
		if harmlessInRequests[m.where] == "" {
			t.Errorf("request: %s: %s", m.where, m.kind)
		}
	}
	mayRead := fieldsInUse(t)
	for m := range d.received {
		if (m.kind != unknown || mayRead[strings.TrimPrefix(filepath.Ext(m.where), ".")]) && harmlessInReplies[m.where] == "" {
			t.Errorf("reply: %s: %s", m.where, m.kind)
		}
	}
	t.Logf("checked %d routes", len(d.routes))
}

func TestForgejoCheckNoticesEachKindOfMismatch(t *testing.T) {
	t.Parallel()
	s := forgejoDescription(t)
	for _, c := range []struct {
		method, target, body string
		want                 mismatch
	}{
		{"GET", "contents-ext/a", "", mismatch{noRoute, "GET /repos/o/r/contents-ext/a"}},
		{"PUT", "issues", "", mismatch{noRoute, "PUT /repos/o/r/issues"}},
		{"GET", "issues?colour=red", "", mismatch{unknown, "GET /repos/{owner}/{repo}/issues ?colour"}},
		{"GET", "issues?state=ajar", "", mismatch{badValue, "GET /repos/{owner}/{repo}/issues ?state=ajar"}},
		{"POST", "issues", `{"body":"b"}`, mismatch{missing, "CreateIssueOption.title"}},
		{"POST", "issues", `{"title":1}`, mismatch{badValue, "CreateIssueOption.title is integer"}},
		{"POST", "issues", `{"title":"t","colour":"red"}`, mismatch{unknown, "CreateIssueOption.colour"}},
		{"POST", "contents", `{"files":[{"operation":"rename","path":"a"}]}`, mismatch{badValue, "ChangeFileOperation.operation=rename"}},
	} {
		_, _, got := checkAgainstForgejo(s, c.method, must(url.Parse("/api/v1/repos/o/r/"+c.target)), []byte(c.body))
		if !slices.Equal(got, []mismatch{c.want}) {
			t.Errorf("%s %s %s: got %v, want %v", c.method, c.target, c.body, got, c.want)
		}
	}
	route, op := s.route("GET", "/repos/o/r/labels")
	if pruned, found := s.pruneReply(route, op, []byte(`[{"id":1,"shade":2}]`)); string(pruned) != `[{"id":1}]` || len(found) != 1 {
		t.Errorf("a reply was pruned to %s, with %v", pruned, found)
	}
}

// checkAgainstForgejo names no route for a request that the description does not cover.
func checkAgainstForgejo(s *swagger, method string, target *url.URL, body []byte) (string, operation, []mismatch) {
	path := strings.TrimPrefix(target.EscapedPath(), "/api/v1")
	route, op := s.route(method, path)
	if route != "" {
		return route, op, s.checkRequest(route, op, target.Query(), body)
	}
	for newer := range newerRoutes {
		if fits(newer, method+" "+path) {
			return "", op, nil
		}
	}
	return "", op, []mismatch{{noRoute, method + " " + path}}
}

// A disguise makes a Gitea pass for a Forgejo, and notes where messages depart from the description.
type disguise struct {
	*swagger
	mu             sync.Mutex
	routes         map[string]bool
	sent, received map[mismatch]bool
}

func (d *disguise) answer(w http.ResponseWriter, r *http.Request, gitea http.Handler) {
	if !strings.HasPrefix(r.URL.Path, "/api/v1/") || strings.HasSuffix(r.URL.Path, "/zip/raw") { // git, and where Gitea sends a download
		gitea.ServeHTTP(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if !isJSON(r.Header) {
		body = nil
	}
	route, op, sent := checkAgainstForgejo(d.swagger, r.Method, r.URL, body)

	r.Header.Del("Accept-Encoding")
	reply := httptest.NewRecorder()
	gitea.ServeHTTP(reply, r)
	status, text := reply.Code, reply.Body.Bytes()
	var received []mismatch
	switch {
	case route == "GET /version":
		text = []byte(`{"version":"12.0.0+gitea-1.22.0"}`)
	case strings.HasSuffix(route, "/dispatches") && status == http.StatusNoContent:
		status, text = http.StatusCreated, fmt.Appendf(nil, `{"id":%d}`, newestRun(r, gitea))
	case route != "" && status/100 == 2 && len(text) > 0 && isJSON(reply.Header()):
		if strings.Contains(route, "/actions/runs") {
			text = inForgejosWords(text)
		}
		text, received = d.pruneReply(route, op, text)
	}
	d.record(route, sent, received)
	maps.Copy(w.Header(), reply.Header())
	w.Header().Del("Content-Length")
	w.WriteHeader(status)
	_, _ = w.Write(text)
}

func (d *disguise) record(route string, sent, received []mismatch) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if route != "" {
		d.routes[route] = true
	}
	for _, m := range sent {
		d.sent[m] = true
	}
	for _, m := range received {
		d.received[m] = true
	}
}

func isJSON(h http.Header) bool { return strings.Contains(h.Get("Content-Type"), "json") }

// inForgejosWords adds to a run, or to a list of them, what Forgejo says under other names.
func inForgejosWords(reply json.RawMessage) json.RawMessage {
	fields := decoded[map[string]json.RawMessage](reply)
	if list, ok := fields["workflow_runs"]; ok {
		runs := decoded[[]json.RawMessage](list)
		for i := range runs {
			runs[i] = inForgejosWords(runs[i])
		}
		fields["workflow_runs"] = must(json.Marshal(runs))
	} else if _, ok := fields["path"]; ok {
		run := decoded[struct{ Path, Status, Conclusion string }](reply)
		workflow, _, _ := strings.Cut(run.Path, "@")
		status := strings.NewReplacer("queued", "waiting", "in_progress", "running").Replace(cmp.Or(run.Conclusion, run.Status))
		fields["workflow_id"], fields["status"] = must(json.Marshal(workflow)), must(json.Marshal(status))
		fields["name"], fields["url"] = fields["display_title"], fields["html_url"]
	}
	return must(json.Marshal(fields))
}

// newestRun finds the run that a dispatch started, which Forgejo names and Gitea does not.
func newestRun(dispatch *http.Request, gitea http.Handler) int64 {
	repo, _, _ := strings.Cut(dispatch.URL.Path, "/actions/")
	list, reply := httptest.NewRequestWithContext(dispatch.Context(), http.MethodGet, repo+"/actions/runs", nil), httptest.NewRecorder()
	list.Header.Set("Authorization", dispatch.Header.Get("Authorization"))
	gitea.ServeHTTP(reply, list)
	return decoded[struct {
		Runs []struct{ ID int64 } `json:"workflow_runs"`
	}](reply.Body.Bytes()).Runs[0].ID
}

// fieldsInUse are the JSON names whose Go names follow a dot somewhere in the product. It goes by
// name alone, so it also holds fields of which only a namesake is read.
func fieldsInUse(t *testing.T) map[string]bool {
	sources := func(packages ...string) (text []byte) {
		args := append([]string{"list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`}, packages...)
		for file := range strings.Lines(string(must(exec.CommandContext(t.Context(), "go", args...).Output()))) {
			text = append(text, must(os.ReadFile(strings.TrimSpace(file)))...)
		}
		return text
	}
	ours := sources(".", "../forge", "../gate", "../change", "../snapshot", "../toolkit", "../doctor")
	selected, used := map[string]bool{}, map[string]bool{}
	for _, match := range regexp.MustCompile(`\.([A-Z]\w*)`).FindAllSubmatch(ours, -1) {
		selected[string(match[1])] = true
		used[strings.ToLower(string(match[1]))] = true // a field with no tag
	}
	for _, match := range regexp.MustCompile("(\\w+) +\\S+ +`json:\"(\\w+)").FindAllSubmatch(append(sources("gitea.dev/sdk"), ours...), -1) {
		if selected[string(match[1])] {
			used[string(match[2])] = true
		}
	}
	return used
}
