package snapshot

import (
	"context"
	"fmt"
	"strings"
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
		list := forge.List(func(o gitea.ListOptions) ([]*gitea.Commit, *gitea.Response, error) {
			return s.forge.Repositories.ListRepoCommits(ctx, rev.Repo.Owner, rev.Repo.Name,
				gitea.ListCommitOptions{ListOptions: o, SHA: rev.Commit, Path: literal(r.Path), Not: r.Not})
		})
		if r.Path == "" {
			commits, more, err := list.Page(r.Page, r.Limit)
			return History{forge.Map(commits, commitOf), more}, err
		}
		// For a path the forge ignores the limit, and answers 404 where no commit touches it.
		commits, more, err := list.PageWhere(r.Page, r.Limit, func(*gitea.Commit) bool { return true })
		switch {
		case forge.NotFound(err) && r.Not != "":
			_, err = s.History(ctx, rev, Range{Path: r.Path, Page: 1, Limit: 1})
		case forge.NotFound(err):
			err = fmt.Errorf("path %q not found in the history of %s at %s; repo_tree lists the files", r.Path, rev.Repo, rev.Name())
		}
		return History{forge.Map(commits, commitOf), more}, err
	})
}

// literal keeps git from reading a path such as "pages/[id].tsx" as a pattern.
func literal(path string) string {
	if strings.ContainsAny(path, `*?[\:`) {
		return ":(literal)" + path
	}
	return path
}

// Commits returns all that lead to a revision but not to the commit not, newest first.
func (s *Store) Commits(ctx context.Context, rev forge.Revision, not string) (commits []Commit, _ error) {
	const mostPages = 100
	for page := 1; page <= mostPages; page++ {
		h, err := s.History(ctx, rev, Range{Not: not, Page: page, Limit: forge.PageSize})
		if commits = append(commits, h.Commits...); err != nil || !h.More {
			return commits, err
		}
	}
	return nil, fmt.Errorf("the branch is over the limit of %d commits", mostPages*forge.PageSize)
}
