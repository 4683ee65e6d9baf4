package tour

import (
	"gitea-mcp/internal/forgetest"
)

func (w *walk) repositories() {
	w.use("repo_list", "owner=acme").find("acme/")
	w.use("repo_search", "query="+w.repo.Name).find(w.repo.String())
	w.in("repo_get").find("default_branch=main")
	w.in("repo_status").find("=== commits")
	w.in("repo_tree").find(`tour\.yml`)
	w.in("dir_list").find("NOTES")
	w.in("file_read", "path=NOTES.md").find("# Notes")
	w.in("code_search", "query=make test").find(`tour\.yml:\d+:`)
	w.in("commit_list").find("subject")
	w.in("commit_get", "ref=main").find("author=")
	w.use("repo_create", "repo=acme/$")
	w.use("repo_update", "repo=acme/$", "description=A tour")
	w.use("repo_topics_update", "repo=acme/$", "topics=tour")
	w.use("repo_settings_update", "repo=acme/$", "merge_styles=squash", "default_merge_style=squash")
	w.use("repo_mirror_push", "repo=acme/$", "action=list")
	w.use("create_project_from_template", "template="+w.template, "repo=acme/$_copy")
	w.use("fork_create", "repo="+w.template, "to_repo=other/$")
	w.use("fork_list", "repo="+w.template).find("other/$")
	for _, made := range []string{"acme/$", "acme/$_copy", "other/$"} {
		w.use("repo_delete", "repo="+made, "confirm="+made)
	}
}

func (w *walk) issues() {
	w.in("label_create", "label=$")
	w.in("label_edit", "label=$", "color=#336699")
	w.in("label_list").find("name")
	w.in("milestone_create", "milestone=$")
	w.in("milestone_edit", "milestone=$", "due=2030-01-01")
	w.in("milestone_list").find("$")
	other := w.in("issue_create", "title=Before $").field("number")
	issue := "number=" + w.in("issue_create", "title=About $", "body=It is slow.").field("number")
	w.in("issue_edit", issue, "assignees=alice", "milestone=$")
	w.in("issue_label", issue, "add=$")
	comment := "comment_id=" + w.in("issue_comment", issue, "body=Seen.").field("id")
	w.in("issue_get", issue).find("Seen")
	w.in("issue_list_comments", issue).find("Seen")
	w.in("issue_list").find("About $")
	w.in("issue_due_set", issue, "due=2030-01-01")
	w.in("dependency_add", issue, "on="+other)
	w.in("dependency_list", issue).find("Before $")
	w.in("dependency_remove", issue, "on="+other)
	w.in("reaction_add", issue, "reaction=+1")
	w.in("reaction_list", issue).find("owner")
	w.in("reaction_remove", issue, "reaction=+1")
	entry := w.in("time_add", issue, "time=1h").field("id")
	w.in("time_list", issue).find("1h0m0s")
	w.in("time_delete", issue, "id="+entry)
	w.in("stopwatch_start", issue)
	w.use("stopwatch_list").find(w.repo.String())
	w.in("stopwatch_cancel", issue)
	w.in("stopwatch_start", issue)
	w.in("stopwatch_stop", issue)
	w.in("attachment_add", issue, "file=a.txt", "content=$")
	w.in("attachment_rename", issue, "file=a.txt", "new_name=b.txt")
	w.in("attachment_list", issue).find(`b\.txt`)
	w.in("attachment_read", issue, "file=b.txt").find("$")
	w.in("attachment_delete", issue, "file=b.txt")
	w.in("comment_delete", issue, comment)
	w.in("issue_close", issue)
	w.in("issue_reopen", issue)
	w.in("label_delete", "label=$")
	w.in("milestone_delete", "milestone=$")
	w.use("inbox").find("account=owner")
	w.use("notification_list")
	w.in("notification_mark_read", "all=true")
}

func (w *walk) changes() {
	w.in("branch_create", "branch=$_old")
	w.in("branch_rename", "branch=$_old", "new_name=$")
	w.in("branch_list").find("branch")
	w.in("file_write_branch", "branch=$", "message=Add two files", `files=[{"path":"$.txt","content":"one\n"},{"path":"$.tmp","content":"two\n"}]`)
	w.in("file_delete", "branch=$", "message=Keep one", "path=$.tmp")
	number := w.in("pr_create", "head=$", "title=Add $").field("number")
	pull := "number=" + number
	w.in("pr_edit", pull, "body=One file.")
	w.in("pr_comment", pull, "body=Ready.")
	w.in("pr_list").find("Add $")
	w.in("pr_files_diff", pull).find(`\+one`)
	w.in("pr_review", pull, "verdict=comment", `comments={"path":"$.txt","line":1,"body":"Why one?"}`)
	w.do(func() error {
		_, _, err := w.forge.Alice.API(w.ctx, "POST", "repos/"+w.repo.String()+"/pulls/"+number+"/reviews", `{"event":"REQUEST_CHANGES","body":"No."}`)
		return err
	})
	w.in("review_dismiss", pull, "review="+w.in("pr_get", pull).find(`review=(\d+)\tauthor=alice`))
	w.in("pr_merge", pull).find(`"merged":true`)
	w.in("branch_delete", "branch=$")
	w.in("tbd_ship", "title=Move $", `files={"path":"$.md","from":"$.txt"}`).find(`"merged":true`)
}

func (w *walk) releases() {
	w.in("tag_create", "tag=$")
	w.in("tag_list").find("tag")
	w.in("release_create", "tag=$", "body=First.")
	w.in("release_edit", "tag=$", "title=The tour")
	w.in("release_list").find("The tour")
	w.in("release_delete", "tag=$")
	w.in("tag_delete", "tag=$")
	w.do(func() error { return w.forge.Owner.Publish(w.ctx, "acme", w.name, "1.0") })
	w.use("package_list", "owner=acme").find("$")
	for _, tool := range []string{"package_get", "package_delete"} {
		w.use(tool, "owner=acme", "type=generic", "package=$", "version=1.0")
	}
}

func (w *walk) actions() {
	w.in("workflow_list").find(`tour\.yml`)
	run := "run=" + w.in("workflow_run_trigger", "workflow=tour.yml").field("run")
	w.do(func() error {
		task, err := w.runner.Take(w.ctx)
		if err != nil {
			return err
		}
		if err := task.Upload(w.ctx, "report", forgetest.Files{"report.txt": "1 failed\n"}); err != nil {
			return err
		}
		return task.Finish(w.ctx, false, "make test\nerror: it broke\n")
	})
	w.in("workflow_run_list").find(`tour\.yml`)
	w.in("workflow_run_status", run).find("failure")
	w.in("workflow_run_log", run).find("it broke")
	w.in("ci_diagnose", run).find("it broke")
	artifact := "id=" + w.in("artifact_list", run).find(`(\d+)\treport`)
	w.in("artifact_read", artifact, "path=report.txt").find("1 failed")
	w.in("artifact_delete", artifact)
	w.try("workflow_run_rerun", run)
	w.try("workflow_run_cancel", run)
}

func (w *walk) wiki() {
	w.in("wiki_write", "title=$", "content=A page.")
	w.in("wiki_list").find("$")
	w.in("wiki_read", "title=$").find("A page")
	w.in("wiki_history", "title=$").find("Write a page")
	w.in("wiki_delete", "title=$")
}

func (w *walk) organisations() {
	w.use("account_get").find("user=owner")
	w.use("user_search", "query=ali").find("alice")
	w.use("org_create", "owner=$")
	w.use("org_edit", "owner=$", "description=A tour")
	w.use("org_get", "owner=$").find("A tour")
	w.use("org_list").find("acme")
	w.use("org_label_list", "owner=$")
	w.use("team_create", "owner=$", "team=guests")
	w.use("team_edit", "owner=$", "team=guests", "access=write")
	w.use("team_member_add", "owner=$", "team=guests", "user=alice")
	w.use("team_member_add", "owner=$", "team=guests", "user=mallory")
	w.use("team_list", "owner=$").find("guests")
	w.use("team_get", "owner=$", "team=guests").find("alice")
	w.use("org_member_list", "owner=$").find("alice")
	w.use("team_member_remove", "owner=$", "team=guests", "user=alice")
	w.use("org_member_remove", "owner=$", "user=mallory")
	w.use("org_delete", "owner=$", "confirm=$")
	w.use("team_create", "owner=acme", "team=$")
	w.in("team_repo_add", "team=$")
	w.in("team_repo_remove", "team=$")
	w.use("team_delete", "owner=acme", "team=$")
}

func (w *walk) settings() {
	w.in("branch_protection_set", "rule=$/*", "approvals=1")
	w.in("branch_protection_list").find("$")
	w.in("branch_protection_get", "branch=main").find("protected=")
	w.in("branch_protection_delete", "rule=$/*")
	hook := "id=" + w.in("webhook_create", "url="+w.forge.URL+"/api/healthz").field("id")
	w.in("webhook_edit", hook, `events=["push","release"]`)
	w.in("webhook_list").find("release")
	w.in("webhook_test", hook)
	w.in("webhook_delete", hook)
	for _, kind := range []string{"secret", "variable"} {
		w.in(kind+"_set", "key=$", "value=1")
		w.in(kind + "_list").find("(?i)$")
		w.in(kind+"_delete", "key=$")
	}
}
