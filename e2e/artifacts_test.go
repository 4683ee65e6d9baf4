package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forgetest"
)

// everyTool calls the tools of all toolsets as the owner, with some arguments that stay the same.
func everyTool(t *testing.T, env settings, fixed arguments) func(tool string, args arguments) outcome {
	session := connectStdio(t, settings{"GITEA_MCP_TOOLSETS": "all,admin", "GITEA_MCP_DEFAULT_TOKEN": site.Owner.Token}.with(env))
	return func(tool string, args arguments) outcome {
		all := maps.Clone(fixed)
		maps.Copy(all, args)
		return session.call(t, tool, all)
	}
}

func madeID(t *testing.T, path, body string) int64 {
	t.Helper()
	var made struct{ ID int64 }
	noError(t, json.Unmarshal([]byte(api(t, site.Owner, "POST", path, body)), &made))
	return made.ID
}

// oversize makes every size in the forge's reply one byte more than a file may have.
func oversize(w http.ResponseWriter, r *http.Request, forge http.Handler) {
	reply := httptest.NewRecorder()
	r.Header.Del("Accept-Encoding")
	forge.ServeHTTP(reply, r)
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(regexp.MustCompile(`("size\w*"):\d+`).ReplaceAll(reply.Body.Bytes(), fmt.Append(nil, "${1}:", 32<<20+1)))
}

func wantNoRequest(t *testing.T, proxy *forgetest.Proxy, part string) {
	t.Helper()
	if requests := fmt.Sprint(proxy.Take()); strings.Contains(requests, part) {
		t.Errorf("%s was asked for: %s", part, requests)
	}
}

func TestAttachmentsKeepTheirNamesAndBytes(t *testing.T) {
	t.Parallel()
	repo := newRepo(t, forgetest.Commit{Files: forgetest.Files{"a": "a"}})
	base := "repos/" + repo.String()
	madeID(t, base+"/issues", `{"title":"Crash"}`)
	comment := madeID(t, base+"/issues/1/comments", `{"body":"See the log"}`)
	release := madeID(t, base+"/releases", `{"tag_name":"rc/1","draft":true,"target_commitish":"main"}`)
	const odd = `é #1 & "50%"+?.zip`
	binary := base64.StdEncoding.EncodeToString([]byte("\x00\xff\r\n\x80"))

	for route, on := range map[string]arguments{
		"issues/1":                              {"number": 1},
		fmt.Sprint("issues/comments/", comment): {"comment_id": comment},
		fmt.Sprint("releases/", release):        {"tag": "rc/1"},
	} {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			proxy := newProxy(t)
			on["repo"] = repo.String()
			use := everyTool(t, settings{"GITEA_BASE_URL": proxy.URL}, on)
			stored := func() (files []gitea.Attachment) {
				noError(t, json.Unmarshal([]byte(api(t, site.Owner, "GET", base+"/"+route+"/assets", "")), &files))
				return files
			}
			use("attachment_list", nil).succeeds(t, "empty")
			use("attachment_add", arguments{"file": odd, "content": binary, "encoding": "base64"}).succeeds(t)
			if files := stored(); len(files) != 1 || files[0].Name != odd || files[0].Size != 5 {
				t.Fatalf("the forge holds %+v", files)
			}
			use("attachment_read", arguments{"file": odd, "encoding": "base64"}).succeeds(t, binary)
			use("attachment_read", arguments{"file": odd}).succeeds(t, "binary")
			use("attachment_add", arguments{"file": "run.log", "content": "one\ntwo\nthree\n"}).succeeds(t)
			use("attachment_list", nil).succeeds(t, "50%", "run.log\t14")
			use("attachment_read", arguments{"file": "run.log", "start_line": 2, "end_line": 2}).succeeds(t, "\ntwo")
			use("attachment_read", arguments{"file": "run.txt"}).fails(t, "run.log")

			use("attachment_rename", arguments{"file": odd, "new_name": "run.log"}).succeeds(t)
			use("attachment_delete", arguments{"file": "run.log"}).fails(t, "give the id")
			use("attachment_delete", arguments{"file": fmt.Sprint(stored()[0].ID)}).succeeds(t, `"deleted":true`)
			if files := stored(); len(files) != 1 || files[0].Size != 14 {
				t.Errorf("the forge holds %+v", files)
			}

			proxy.Take()
			proxy.SetHook(forgetest.On("GET", "/assets", oversize))
			use("attachment_read", arguments{"file": "run.log"}).fails(t, "32 MiB")
			wantNoRequest(t, proxy, "/attachments/")
		})
	}
	use := everyTool(t, nil, arguments{"repo": repo.String()})
	use("attachment_list", nil).fails(t, "give one of")
	use("attachment_list", arguments{"number": 1, "tag": "rc/1"}).fails(t, "give one of")
	use("attachment_list", arguments{"number": 9}).fails(t, "not found")
	use("attachment_add", arguments{"number": 1, "file": "a.exe", "content": "x"}).fails(t, "forbidden file extension")
}

func TestARunsArtifactsAndSecretsAreWithinReach(t *testing.T) {
	t.Parallel()
	repo, runner := withRuns(t)
	proxy := newProxy(t)
	use := everyTool(t, settings{"GITEA_BASE_URL": proxy.URL}, arguments{"repo": repo.String()})
	use("workflow_list", nil).succeeds(t, "ci.yml\tCI\tpush", "deploy.yml\tDeploy\tworkflow_dispatch\tstage")
	use("artifact_list", nil).succeeds(t, "empty")
	const secret = "line one\n\"two\" & é"
	use("secret_set", arguments{"key": "DEPLOY_KEY", "value": "old"}).succeeds(t)
	use("secret_set", arguments{"key": "DEPLOY_KEY", "value": secret}).succeeds(t)

	task, err := runner.Take(t.Context())
	noError(t, err)
	if got := task.Secrets["DEPLOY_KEY"]; got != secret {
		t.Errorf("the job's secret is %q, want %q", got, secret)
	}
	noError(t, task.Upload(t.Context(), "test report", forgetest.Files{"out/é 1.txt": "3 passed\n", "core": "\x00\xff", "huge": strings.Repeat("0", 32<<20+1)}))
	noError(t, task.Finish(t.Context(), true, "done"))
	run := task.Context.Run
	listed := use("artifact_list", arguments{"run": run}).succeeds(t, "test report")
	use("artifact_list", nil).succeeds(t, listed)
	use("artifact_list", arguments{"run": 1 << 30}).fails(t, "not found")
	id := json.Number(regexp.MustCompile(`(?m)^\d+`).FindString(listed))

	use("artifact_read", arguments{"id": id}).succeeds(t, "out/é 1.txt\t9", "core\t2")
	use("artifact_read", arguments{"id": id, "path": "out/é 1.txt"}).succeeds(t, "3 passed")
	use("artifact_read", arguments{"id": id, "path": "core", "encoding": "base64"}).succeeds(t, "AP8=")
	use("artifact_read", arguments{"id": id, "path": "huge"}).fails(t, "32 MiB")
	use("artifact_read", arguments{"id": id, "path": "cor"}).fails(t, "core")
	proxy.Take()
	proxy.SetHook(forgetest.On("GET", "/artifacts/", oversize))
	use("artifact_read", arguments{"id": id}).fails(t, "32 MiB")
	wantNoRequest(t, proxy, "/zip")
	proxy.SetHook(nil)

	use("artifact_delete", arguments{"id": id}).succeeds(t, `"deleted":true`)
	wantAll(t, api(t, site.Owner, "GET", "repos/"+repo.String()+"/actions/artifacts", ""), `"total_count":0`)
	use("artifact_read", arguments{"id": id}).fails(t, "not found")

	use("workflow_run_cancel", arguments{"run": run}).fails(t, "has no API for cancelling", "that needs")
	use("workflow_run_rerun", arguments{"run": run}).fails(t, "has no API for running", "that needs")
}

func TestPackagesAreListedAndDeletedByVersion(t *testing.T) {
	t.Parallel()
	name := uniqueName()
	for _, version := range []string{"1.0.0", "2.0.0+b1"} {
		noError(t, site.Bot.Publish(t.Context(), "acme", name, version))
	}
	use := everyTool(t, nil, arguments{"owner": "acme"})
	newer := arguments{"type": "generic", "package": name, "version": "2.0.0+b1"}
	use("package_list", arguments{"query": name}).succeeds(t, "generic\t"+name+"\t1.0.0", "2.0.0+b1")
	use("package_get", newer).succeeds(t, name+".txt\t8", fmt.Sprintf("%x", sha256.Sum256([]byte("2.0.0+b1"))))
	use("package_delete", newer).succeeds(t, `"deleted":true`)
	use("package_get", newer).fails(t, "not found")
	if left := api(t, site.Owner, "GET", "packages/acme?q="+name, ""); !strings.Contains(left, "1.0.0") || strings.Contains(left, "2.0.0") {
		t.Errorf("the forge holds %s", left)
	}
}

func TestAnEditedWebhookStillSignsAndAuthorizes(t *testing.T) {
	t.Parallel()
	deliveries := make(chan http.Header, 2)
	target := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the comparison
		mac := hmac.New(sha256.New, []byte("signing-key"))
		mac.Write(body)
		r.Header.Set("Signed", fmt.Sprint(r.Header.Get("X-Gitea-Signature") == fmt.Sprintf("%x", mac.Sum(nil))))
		r.Header.Set("Path", r.URL.Path)
		deliveries <- r.Header
	}))
	defer target.Close()
	repo := newRepo(t, forgetest.Commit{Files: forgetest.Files{"a": "a"}})
	use := everyTool(t, nil, arguments{"repo": repo.String()})
	delivered := func(id int64, want string) {
		t.Helper()
		use("webhook_test", arguments{"id": id}).succeeds(t, "queued")
		eventually(t, "a delivery", func() bool { return len(deliveries) > 0 })
		h := <-deliveries
		if got := fmt.Sprintf("%s signed=%s %s", h.Get("Path"), h.Get("Signed"), h.Get("Authorization")); got != want {
			t.Errorf("delivered %q, want %q", got, want)
		}
	}

	var made struct{ ID int64 }
	noError(t, json.Unmarshal([]byte(use("webhook_create", arguments{"url": target.URL + "/a", "secret": "signing-key"}).succeeds(t)), &made))
	use("webhook_edit", arguments{"id": made.ID, "url": target.URL + "/b"}).succeeds(t)
	delivered(made.ID, "/b signed=true ")

	id := madeID(t, "repos/"+repo.String()+"/hooks", `{"type":"gitea","authorization_header":"Bearer pass",
		"config":{"url":"`+target.URL+`/c","content_type":"json","secret":"signing-key"}}`)
	use("webhook_test", arguments{"id": id}).fails(t, "active=true")
	use("webhook_edit", arguments{"id": id, "active": true, "branches": "release/*"}).succeeds(t)
	use("webhook_edit", arguments{"id": id, "branches": "main"}).succeeds(t)
	delivered(id, "/c signed=true Bearer pass")
}

func TestAnEditedReleaseAndADismissalNameTheCaller(t *testing.T) {
	t.Parallel()
	const footer = `_Created via git-mcp on behalf of @carol_"`
	repo := newTopicRepo(t).String()
	base := "repos/" + repo
	session := serve(t, staticAuth(settings{
		"GITEA_MCP_TRUSTED_PROXIES": "127.0.0.1", "GITEA_MCP_TOOLSETS": "all,admin", "GITEA_MCP_DEFAULT_TOKEN": site.Owner.Token,
	})).connect(t, http.Header{"Authorization": {"Bearer " + staticToken}, "X-Forwarded-User": {"carol"}})

	madeID(t, base+"/releases", `{"tag_name":"v1","target_commitish":"main","body":"Old"}`)
	session.call(t, "release_edit", arguments{"repo": repo, "tag": "v1", "prerelease": true}).succeeds(t)
	wantAll(t, api(t, site.Bot, "GET", base+"/releases/tags/v1", ""), `"body":"Old"`, `"prerelease":true`)
	session.call(t, "release_edit", arguments{"repo": repo, "tag": "v1", "body": "New"}).succeeds(t)
	wantAll(t, api(t, site.Bot, "GET", base+"/releases/tags/v1", ""), `"body":"New\n\n`+footer)

	api(t, site.Alice, "POST", base+"/pulls", `{"title":"Change","head":"topic","base":"main"}`)
	for body, stored := range map[string]string{"Outdated": `Outdated\n\n` + footer, "": footer} {
		review := madeID(t, base+"/pulls/1/reviews", `{"event":"REQUEST_CHANGES","body":"No"}`)
		args := arguments{"repo": repo, "number": 1, "review": review}
		if body != "" {
			args["body"] = body
		}
		session.call(t, "review_dismiss", args).succeeds(t, "dismissed")
		wantAll(t, api(t, site.Bot, "GET", fmt.Sprint(base, "/pulls/1/reviews/", review), ""), `"dismissed":true`)
		wantAll(t, api(t, site.Bot, "GET", base+"/issues/1/timeline", ""), `"body":"`+stored)
	}
}
