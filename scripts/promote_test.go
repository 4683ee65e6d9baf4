package scripts

import (
	"encoding/base64"
	"net/http"
	"strings"
	"sync"
	"testing"

	"gitea-mcp/internal/forgetest"
)

const (
	kustomizationPath = "apps/gitea mcp/kustomization.yaml"
	kustomization     = `# Rolled out by Flux.
replicas:
  - name: gitea-mcp
    count: 2
images:
  - name: gitea-mcp-proxy
    newTag: v1
  - newTag: 'v1' # set by CI
    name: "gitea-mcp"
    newName: registry.example.com/acme/gitea-mcp

  - name: redis
    newTag: v1
`
)

// infra is an infrastructure repository.
type infra struct{ *forgetest.Repo }

func newInfra(t *testing.T) infra {
	t.Helper()
	return infra{newRepo(t, forgetest.Files{
		kustomizationPath: kustomization,
		"digest.yaml":     "images:\n- name: gitea-mcp\n  newTag: v1\n  digest: sha256:00\n",
		"untagged.yaml":   "images:\n- name: gitea-mcp\n- name: redis\n  newTag: v1\n",
	})}
}

// promote runs the script with all tracing on, and checks that the token stays out of its output.
func (i infra) promote(t *testing.T, tag string, env ...string) (string, error) {
	t.Helper()
	env = append([]string{
		"INFRA_URL=" + forge.URL + "/" + i.String() + ".git", "INFRA_TOKEN=" + forge.Bot.Token, "INFRA_FILE=" + kustomizationPath,
		"GIT_CONFIG_GLOBAL=/dev/null", "GIT_TRACE=1", "GIT_TRACE_CURL=1", "GIT_TRACE_CURL_NO_DATA=1",
	}, env...)
	out, err := shell{env: env}.try(t, "bash", "-x", "promote", tag)
	for _, account := range forge.Accounts() {
		encoded := base64.StdEncoding.EncodeToString([]byte("delivery:" + account.Token))
		if strings.Contains(out, account.Token) || strings.Contains(out, encoded) {
			t.Errorf("the output holds the token of %s:\n%s", account.Name, out)
		}
	}
	return out, err
}

func (i infra) wantGit(t *testing.T, want string, args ...string) {
	t.Helper()
	if got, err := i.Git(t.Context(), args...); got != strings.TrimSpace(want) {
		t.Errorf("git %q gave %v:\n%s\nwant:\n%s", args, err, got, want)
	}
}

func TestPromotingTwiceMakesOneCommitThatChangesOnlyOurTag(t *testing.T) {
	t.Parallel()
	repo := newInfra(t)
	for _, want := range []string{"is now at 1234567", "is at 1234567 already"} {
		if out, err := repo.promote(t, "1234567"); err != nil || !strings.Contains(out, want) {
			t.Fatalf("got %v; want %q in:\n%s", err, want, out)
		}
	}
	repo.wantGit(t, "Roll out gitea-mcp 1234567\nUpdate", "log", "--format=%s", "main")
	repo.wantGit(t, "1\t1\t"+kustomizationPath, "diff", "--numstat", "main~", "main")
	repo.wantGit(t, strings.Replace(kustomization, "'v1'", `"1234567"`, 1), "show", "main:"+kustomizationPath)
}

func TestPromotingKeepsAPushThatCameInBetween(t *testing.T) {
	t.Parallel()
	repo := newInfra(t)
	theirs := strings.Replace(kustomization, "newName: registry.", "newName: mirror.", 1)
	overtake := sync.OnceFunc(func() {
		if err := repo.Push(t.Context(), forgetest.Commit{Message: "Move", Files: forgetest.Files{kustomizationPath: theirs}}); err != nil {
			t.Error(err)
		}
	})
	proxy := forge.NewProxy()
	defer proxy.Close()
	proxy.SetHook(forgetest.On(http.MethodPost, "git-receive-pack", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		overtake()
		next.ServeHTTP(w, r)
	}))

	if out, err := repo.promote(t, "v2", "INFRA_URL="+proxy.URL+"/"+repo.String()+".git"); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	repo.wantGit(t, "Roll out gitea-mcp v2\nMove\nUpdate", "log", "--format=%s", "main")
	repo.wantGit(t, strings.Replace(theirs, "'v1'", `"v2"`, 1), "show", "main:"+kustomizationPath)
}

func TestAFailedPromotionNamesItsCureAndChangesNothing(t *testing.T) {
	t.Parallel()
	repo := newInfra(t)
	readOnly, err := forge.Bot.NewToken(t.Context(), "read:repository")
	if err != nil {
		t.Fatal(err)
	}
	withToken := strings.Replace(forge.URL, "://", "://bot:"+forge.Bot.Token+"@", 1)
	for _, c := range []struct{ tag, setting, want string }{
		{"v2", "INFRA_TOKEN=", "INFRA_TOKEN: set it"},
		{"v2", "INFRA_TOKEN=" + forge.Mallory.Token, "cannot clone main"},
		{"v2", "INFRA_TOKEN=" + readOnly, "the push was refused"},
		{"v2", "INFRA_URL=" + withToken, "no credentials in it"},
		{"v2", "INFRA_BRANCH=absent", "cannot clone absent"},
		{"v2", "INFRA_FILE=apps", "no plain file apps"},
		{"v2", "INFRA_FILE=digest.yaml", "has a digest"},
		{"v2", "INFRA_FILE=untagged.yaml", "has no newTag"},
		{"v2", "INFRA_IMAGE=gitea", "want one entry named gitea "},
		{"v2\nkind: x", "INFRA_BRANCH=main", "is no valid tag"},
	} {
		if out, err := repo.promote(t, c.tag, c.setting); err == nil || !strings.Contains(out, c.want) {
			t.Errorf("got %v; want a failure with %q in:\n%s", err, c.want, out)
		}
	}
	repo.wantGit(t, "Update", "log", "--format=%s", "main")
}
