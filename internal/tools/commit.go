package tools

import (
	"context"
	"errors"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

type commitListArgs struct {
	dirArgs
	Base toolkit.Ref `json:"base,omitempty"`
	toolkit.Paging
}

type commitRow struct {
	SHA     string `json:"sha"`
	Date    string `json:"date"`
	Author  string `json:"author"`
	Subject string `json:"subject"`
}

func commitRowOf(c snapshot.Commit) commitRow {
	subject, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
	return commitRow{forge.Short(c.ID), toolkit.Day(c.Authored), c.Author, strings.TrimSpace(subject)}
}

type mergedRow struct {
	Number int64    `json:"number"`
	Title  string   `json:"title"`
	Author string   `json:"author"`
	Labels []string `json:"labels,omitempty"`
}

type commitsView struct {
	Commits []commitRow  `json:"commits"`
	Merged  []mergedRow  `json:"merged_prs,omitempty"`
	More    toolkit.More `json:"-"`
}

var commitList = toolkit.Read("commit_list", "List commits. With base (say, the last tag): only those since, and the PRs merged.",
	func(ctx context.Context, env toolkit.Env, in commitListArgs) (out commitsView, _ error) {
		refs := []toolkit.Ref{in.Ref}
		if in.Base != "" {
			refs = append(refs, in.Base)
		}
		revs, err := parallel.Map(refs, func(ref toolkit.Ref) (forge.Revision, error) { return env.Forge.Resolve(ctx, in.Repo, string(ref)) })
		if errors.Is(err, forge.ErrEmpty) {
			return out, nil
		}
		if err != nil {
			return out, err
		}
		span := snapshot.Range{Path: string(in.Path)}
		if span.Page, span.Limit = in.Bounds(); in.Base != "" {
			span.Not = revs[1].Commit
		}
		history, err := env.Code.History(ctx, revs[0], span)
		out = commitsView{Commits: forge.Map(history.Commits, commitRowOf), More: in.Next(history.More)}
		if err != nil || in.Base == "" || len(history.Commits) == 0 {
			return out, err
		}
		oldest := slices.MinFunc(history.Commits, func(a, b snapshot.Commit) int { return a.Committed.Compare(b.Committed) })
		merged, err := env.Forge.MergedAs(ctx, in.Repo, forge.Map(history.Commits, func(c snapshot.Commit) string { return c.ID }), oldest.Committed)
		out.Merged = forge.Map(merged, func(pr *gitea.PullRequest) mergedRow {
			return mergedRow{pr.Index, pr.Title, forge.Login(pr.Poster), labelNames(pr.Labels)}
		})
		return out, err
	})

type commitGetArgs struct {
	forge.Repo `json:"repo"`
	Ref        toolkit.Ref    `json:"ref,omitempty"`
	Paths      []toolkit.Path `json:"paths,omitempty"`
}

type commitView struct {
	SHA     string       `json:"sha"`
	Author  string       `json:"author"`
	Date    string       `json:"date"`
	Parents []string     `json:"parents,omitempty"`
	PR      int64        `json:"pr,omitempty"`
	Message toolkit.Text `json:"message"`
	Files   []diffView   `json:"files"`
}

var commitGet = toolkit.Read("commit_get", "A commit, its diff and its PR.",
	func(ctx context.Context, env toolkit.Env, in commitGetArgs) (commitView, error) {
		rev, err := env.Forge.Resolve(ctx, in.Repo, string(in.Ref))
		if err != nil {
			return commitView{}, err
		}
		var (
			c    snapshot.Commit
			diff snapshot.Diff
			pr   int64
		)
		if err := parallel.Run(
			func() (err error) { c, err = env.Code.Commit(ctx, rev); return err },
			func() (err error) { diff, err = env.Code.Diff(ctx, rev); return err },
			func() error {
				found, _, err := env.Forge.PullRequests.GetCommitPullRequest(ctx, in.Owner, in.Name, rev.Commit)
				if err == nil {
					pr = found.Index
				} else if forge.NotFound(err) {
					return nil
				}
				return err
			},
		); err != nil {
			return commitView{}, err
		}
		files, err := diffViews(diff, in.Paths)
		return commitView{c.ID, c.Author, toolkit.Minute(c.Authored), forge.Map(c.Parents, forge.Short), pr, toolkit.Text(c.Message), files}, err
	}).Long()
