package main

import (
	"context"
	"fmt"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forgetest"
)

const (
	issueCount   = 24
	commentCount = 8
	pullCount    = 5
	threadNumber = 1
	pullNumber   = issueCount + 1

	issueBody  = "Under load the call blocks past its deadline, and the connection is never returned to the pool. It happens about once in a thousand requests, on Linux only."
	pullBody   = "Says in each file which deadline applies, so that callers need not read the poller to find out."
	reviewBody = "The rules read well, but one of them is in the wrong place."
)

func (f *fixture) describe(ctx context.Context, forge *forgetest.Forge) error {
	_, _, err := forge.Owner.Client.Repositories.EditRepo(ctx, f.repo.Owner, f.repo.Name, gitea.EditRepoOption{Description: new(repoDescription)})
	return err
}

func (f *fixture) openIssues(ctx context.Context, forge *forgetest.Forge) error {
	var labels []int64
	for _, name := range []string{"bug", "docs", "performance"} {
		label, _, err := forge.Owner.Client.Repositories.CreateLabel(ctx, f.repo.Owner, f.repo.Name, gitea.CreateLabelOption{Name: name, Color: "#336699"})
		if err != nil {
			return fmt.Errorf("label %s: %w", name, err)
		}
		labels = append(labels, label.ID)
	}
	people := []*forgetest.Account{forge.Alice, forge.Owner}
	for i := range issueCount {
		issue := gitea.CreateIssueOption{Title: "A deadline is missed in " + f.goFile(i*5), Body: issueBody, Labels: []int64{labels[i%len(labels)]}}
		if _, _, err := people[i%2].Client.Issues.CreateIssue(ctx, f.repo.Owner, f.repo.Name, issue); err != nil {
			return fmt.Errorf("issue %d: %w", i+1, err)
		}
		f.issues = append(f.issues, issue.Title)
	}
	f.thread = []string{f.issues[threadNumber-1], issueBody}
	for i := range commentCount {
		body := fmt.Sprintf("I tried again with %d connections, and the trace ends in %s.", 8<<i, f.goFile(i*3))
		if _, _, err := people[i%2].Client.Issues.CreateIssueComment(ctx, f.repo.Owner, f.repo.Name, int64(f.backlog+threadNumber), gitea.CreateIssueCommentOption{Body: body}); err != nil {
			return fmt.Errorf("comment %d: %w", i+1, err)
		}
		f.thread = append(f.thread, body)
	}
	return nil
}

func (f *fixture) openPulls(ctx context.Context, forge *forgetest.Forge) error {
	for _, branch := range f.branches[:pullCount] {
		pull := gitea.CreatePullRequestOption{Head: branch, Base: mainBranch, Title: "Document the deadlines of " + branch, Body: pullBody}
		if _, _, err := forge.Alice.Client.PullRequests.CreatePullRequest(ctx, f.repo.Owner, f.repo.Name, pull); err != nil {
			return fmt.Errorf("pull request from %s: %w", branch, err)
		}
		f.pulls = append(f.pulls, pull.Title)
	}
	review, _, err := forge.Owner.Client.PullRequests.CreatePullReview(ctx, f.repo.Owner, f.repo.Name, int64(f.backlog+pullNumber), gitea.CreatePullReviewOptions{
		State:    gitea.ReviewStateComment,
		Body:     reviewBody,
		Comments: []gitea.CreatePullReviewComment{{Path: f.pullFiles[0], NewLineNum: 1, Body: "This rule belongs at the top."}},
	})
	if err != nil {
		return fmt.Errorf("review: %w", err)
	}
	status := gitea.CreateStatusOption{State: gitea.StatusSuccess, Context: "ci/test"}
	_, _, err = forge.Owner.Client.Repositories.CreateStatus(ctx, f.repo.Owner, f.repo.Name, review.CommitID, status)
	return err
}

func (f *fixture) publishReleases(ctx context.Context, forge *forgetest.Forge) error {
	for i, tag := range f.tags {
		release := gitea.CreateReleaseOption{TagName: tag, Title: "Release " + tag}
		for _, subject := range f.commits[i*releaseEvery:][:releaseEvery] {
			release.Note += "- " + subject + "\n"
		}
		if _, _, err := forge.Owner.Client.Releases.CreateRelease(ctx, f.repo.Owner, f.repo.Name, release); err != nil {
			return fmt.Errorf("release %s: %w", tag, err)
		}
	}
	return nil
}
