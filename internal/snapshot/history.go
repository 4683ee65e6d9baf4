package snapshot

import (
	"context"
	"fmt"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
)

// A Commit is what git itself records of one, and so cannot change.
type Commit struct {
	ID, Author, Message string
	Authored, Committed time.Time
	Parents             []string
}

func (c Commit) size() int { return len(c.Author) + len(c.Message) + 64*len(c.Parents) + 200 }

func commitOf(c *gitea.Commit) Commit {
	authored, _ := time.Parse(time.RFC3339, c.RepoCommit.Author.Date) // an odd date is shown as none
	committed, _ := time.Parse(time.RFC3339, c.RepoCommit.Committer.Date)
	return Commit{
		ID: c.SHA, Author: c.RepoCommit.Author.Name, Message: c.RepoCommit.Message,
		Authored: authored, Committed: committed,
		Parents: forge.Map(c.Parents, func(p *gitea.CommitMeta) string { return p.SHA }),
	}
}

// Commit describes a revision's commit.
func (s *Store) Commit(ctx context.Context, rev forge.Revision) (Commit, error) {
	return remember(ctx, s, keyOf(rev.Repo, "commit", rev.Commit), func(ctx context.Context) (Commit, error) {
		c, err := s.forge.Commit(ctx, rev.Repo, rev.Commit)
		if err != nil {
			return Commit{}, err
		}
		return commitOf(c), nil
	})
}

// A Range picks a page of the commits that lead to a revision.
type Range struct {
	Not         string // a commit whose own history is left out
	Path        string
	Page, Limit int
}

// A History is a page of commits, newest first.
type History struct {
	Commits []Commit
	More    bool
}

func (h History) size() (n int) {
	for _, c := range h.Commits {
		n += c.size()
	}
	return n
}

// History lists commits.
func (s *Store) History(ctx context.Context, rev forge.Revision, r Range) (History, error) {
	k := keyOf(rev.Repo, "history", fmt.Sprintf("%s %#v", rev.Commit, r))
	return remember(ctx, s, k, func(ctx context.Context) (History, error) {
		commits, more, err := forge.List(func(o gitea.ListOptions) ([]*gitea.Commit, *gitea.Response, error) {
			return s.forge.Repositories.ListRepoCommits(ctx, rev.Repo.Owner, rev.Repo.Name,
				gitea.ListCommitOptions{ListOptions: o, SHA: rev.Commit, Path: r.Path, Not: r.Not})
		}).Page(r.Page, r.Limit)
		if r.Path != "" && forge.NotFound(err) {
			return History{}, fmt.Errorf("path %q not found in those commits of %s", r.Path, rev.Repo)
		}
		return History{forge.Map(commits, commitOf), more}, err
	})
}
