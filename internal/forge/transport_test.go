package forge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"gitea-mcp/internal/policy"
)

const mockToken = "0123456789abcdef0123456789abcdef01234567"

// A mockForge stands under a sub-path, behind a client that allows only acme.
type mockForge struct {
	*Client
	ctx    context.Context
	server *httptest.Server
	log    strings.Builder

	mu   sync.Mutex
	seen []string
}

func newMockForge(t *testing.T, timeout time.Duration, answer http.HandlerFunc) *mockForge {
	t.Helper()
	m := &mockForge{ctx: WithToken(t.Context(), mockToken)}
	m.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.seen = append(m.seen, strings.TrimSpace(r.Method+" "+strings.TrimPrefix(r.RequestURI, "/sub")+" "+string(body)))
		m.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(m.server.Close)
	owners, err := policy.ParseOwners([]string{"acme"})
	if err == nil {
		log := slog.New(slog.NewTextHandler(&m.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		m.Client, err = New(Options{URL: m.server.URL + "/sub", Owners: owners, Timeout: timeout, Log: log})
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *mockForge) do(method, route string) error {
	_, _, err := send[struct{}](m.ctx, m.Client, method, route, nil)
	return err
}

func (m *mockForge) requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.seen
}

func answering(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func wantWords(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(Words(err), want) || strings.Contains(Words(err), "http://127") {
		t.Errorf("got %v, want %q and no address", err, want)
	}
}

func TestRequestOutOfReachNeverLeaves(t *testing.T) {
	t.Parallel()
	m := newMockForge(t, 0, answering(200, "{}"))
	for _, route := range []string{
		"/api/v1/repos/other/app", "/api/v1/repos/OTHER/app/issues", "/api/v1/orgs/other", "/api/v1/org/other/repos",
		"/api/v1/users/other/repos", "/api/v1/packages/other", "/other/app.git/git-upload-pack",
	} {
		if _, ok := errors.AsType[policy.Refusal](m.do("POST", route)); !ok {
			t.Errorf("%s is not refused", route)
		}
	}
	for _, rest := range []string{"/../../other/app", "/%2e%2e/x", "/raw/a%2F..%2Fb", "//issues", "/./x", "#/issues", "/raw/x?ref=a&sudo=admin", "?token=x"} {
		if m.do("GET", "/api/v1/repos/acme/app"+rest) == nil {
			t.Errorf("%s passes", rest)
		}
	}
	_, _, err := m.Repositories.GetRepo(t.Context(), "acme", "app")
	wantWords(t, err, "no forge token")
	if got := m.requests(); got != nil {
		t.Errorf("sent %q", got)
	}
}

func TestRedirectIsFollowedOnlyByAReadThatStaysInReach(t *testing.T) {
	t.Parallel()
	elsewhere := newMockForge(t, 0, answering(200, "{}"))
	for _, c := range []struct {
		method, to, want string
		requests         int
	}{
		{"GET", "/sub/api/v1/repos/acme/new", "", 2},
		{"GET", elsewhere.server.URL + "/sub/api/v1/repos/acme/new", "", 2},
		{"GET", "/sub/api/v1/repos/other/new", "moved to an owner that is not allowed", 1},
		{"GET", "/sub/user/login", "check GITEA_BASE_URL", 1},
		{"GET", "/sub/api/v1/repos/acme/old", "check GITEA_BASE_URL", 1},
		{"GET", "old/old", "check GITEA_BASE_URL", 1 + maxRedirects},
		{"POST", "/sub/api/v1/repos/acme/new", "nothing was written: it has moved to acme/new", 1},
	} {
		m := newMockForge(t, 0, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/old") {
				answering(307, "", "Location", c.to)(w, r)
			} else if r.URL.RawQuery == "page=2" && r.Header.Get("Authorization") == "Bearer "+mockToken {
				fmt.Fprint(w, "{}")
			}
		})
		if err := m.do(c.method, "/api/v1/repos/acme/old?page=2"); c.want != "" {
			wantWords(t, err, c.want)
		} else if err != nil {
			t.Errorf("to %s: %v", c.to, err)
		}
		if got := m.requests(); len(got) != c.requests || elsewhere.requests() != nil {
			t.Errorf("%s to %s sent %q, and elsewhere %q", c.method, c.to, got, elsewhere.requests())
		}
	}
}

func TestReadsAreRetriedAndWritesNever(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		reads  int
		unsure bool
	}{
		"bad gateway":  {answering(502, ""), readAttempts, true},
		"limited":      {answering(429, ""), readAttempts, false},
		"long limited": {answering(429, "", "Retry-After", "60"), 1, false},
		"invalid":      {answering(422, ""), 1, false},
		"cut short":    {answering(201, "{", "Content-Length", "9"), readAttempts, true},
		"hung up":      {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, readAttempts, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE"} {
				m := newMockForge(t, 0, c.answer)
				err, requests, unsure := m.do(method, "/api/v1/repos/acme/app/issues"), 1, c.unsure
				if method == "GET" {
					requests, unsure = c.reads, false
				}
				if err == nil || len(m.requests()) != requests || Unsure(err) != unsure || strings.Contains(Words(err), "may exist") != unsure {
					t.Errorf("%s: %v after %d requests", method, err, len(m.requests()))
				}
			}
		})
	}
}

func TestWriteThatCannotConnectIsKnownNotToBeMade(t *testing.T) {
	m := newMockForge(t, 0, nil)
	m.server.Close()
	if err := m.do("POST", "/api/v1/repos/acme/app/issues"); err == nil || Unsure(err) {
		t.Errorf("got %v", err)
	}
}

func TestSilenceEndsARequestOrAStream(t *testing.T) {
	t.Parallel()
	m := newMockForge(t, 200*time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	wantWords(t, m.do("GET", "/api/v1/repos/acme/app"), "GITEA_MCP_TIMEOUT")
	body, err := m.open(m.ctx, "/api/v1/repos/acme/app/raw/x")
	if err == nil {
		defer body.Close()
		_, err = io.ReadAll(body)
	}
	wantWords(t, err, "GITEA_MCP_TIMEOUT")
	if len(m.requests()) > 2 {
		t.Errorf("a request that timed out was retried: %q", m.requests())
	}
}

func TestFailureSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	for want, answer := range map[string]http.HandlerFunc{
		"wrong, expired or revoked":                 answering(401, ""),
		"acme/app: issue 7 (403): needs read:issue": answering(403, `{"message":"needs\nread:issue"}`),
		"web page":                      answering(200, "<html>Sign in"),
		"repository acme/app not found": answering(404, `{"message":"not found"}`),
		"acme/app: issue 7 not found": func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/7") {
				w.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprint(w, "{}")
		},
	} {
		m := newMockForge(t, 0, answer)
		_, _, err := m.Issues.GetIssue(m.ctx, "acme", "app", 7)
		if _, typed := errors.AsType[*Error](err); !typed || !strings.Contains(m.Explain(m.ctx, err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNoSecretReachesAnErrorOrTheLog(t *testing.T) {
	t.Parallel()
	for _, padding := range []int{0, 440, 470} { // so that the cut of a long message falls inside each secret
		m := newMockForge(t, 0, func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, strings.Repeat("x", padding)+r.Header.Get("Authorization")+" https://u:hunter2@example.com", http.StatusBadRequest)
		})
		_, gitErr := m.UploadPack(m.ctx, Repo{"acme", "app"}, nil)
		said := fmt.Sprint(m.do("GET", "/api/v1/user"), gitErr, m.log.String())
		for _, secret := range []string{mockToken[:8], "Z2l0OjAx", "u:h"} {
			if strings.Contains(said, secret) || !strings.Contains(said, "Basic ***") {
				t.Errorf("%q is in %s", secret, said)
			}
		}
	}
}

func TestGitFetchIsRetriedWithItsBody(t *testing.T) {
	t.Parallel()
	m := newMockForge(t, 0, answering(503, ""))
	_, err := m.UploadPack(m.ctx, Repo{"acme", "app"}, []byte("want"))
	if got := m.requests(); Unsure(err) || len(got) != readAttempts || got[readAttempts-1] != "POST /acme/app.git/git-upload-pack want" {
		t.Errorf("%v after %q", err, got)
	}
}
