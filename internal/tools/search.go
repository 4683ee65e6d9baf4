package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/grep"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

// widePatience is how long a search of all an owner's repositories waits, before it answers with those that it has.
const widePatience = 20 * time.Second

const notLoaded = "not loaded yet; call again, or give it as repo"

type searchArgs struct {
	scope
	Query      string      `json:"query" max:"1000"`
	Regex      bool        `json:"regex,omitempty"`
	IgnoreCase bool        `json:"ignore_case,omitempty"`
	Ref        toolkit.Ref `json:"ref,omitempty"`
	Glob       string      `json:"glob,omitempty" max:"1000"`
	Context    int         `json:"context,omitempty" max:"100"`
	toolkit.Paging
}

type searchView struct {
	Matches  int          `json:"matches"`
	Files    int          `json:"in_files"`
	Searched int          `json:"files_searched"`
	Binary   int          `json:"binary_skipped,omitempty"`
	Skipped  []skippedRow `json:"not_searched,omitempty"`
	Lines    []matchRow   `json:"lines,omitempty"`
	More     toolkit.More `json:"-"`
}

type skippedRow struct {
	What string `json:"what"`
	Why  string `json:"why"`
}

type matchRow struct {
	Repo    string `json:"repo,omitempty"`
	Path    string `json:"path"`
	Number  int    `json:"line"`
	Text    string `json:"text"`
	Context bool   `json:"context,omitempty"`
}

// Line is the row as grep prints it.
func (r matchRow) Line() string {
	form := "%s%s:%d:%s"
	if r.Context {
		form = "%s%s-%d-%s"
	}
	return fmt.Sprintf(form, repoPrefix(r.Repo), r.Path, r.Number, r.Text)
}

func repoPrefix(repo string) string {
	if repo == "" {
		return ""
	}
	return repo + ":"
}

// A searched is the outcome for one repository, which is named only if there are several.
type searched struct {
	snapshot.Findings
	repo    string
	skipped string
}

var codeSearch = toolkit.Read("code_search", "Grep a repo, or all of an owner's. Literal by default.",
	func(ctx context.Context, env toolkit.Env, in searchArgs) (view searchView, _ error) {
		all, err := in.search(ctx, env)
		if err != nil {
			return view, err
		}
		page, limit := in.Bounds()
		for _, s := range all {
			lines, err := s.Lines(ctx, (page-1)*limit-view.Matches, page*limit-view.Matches, in.Context)
			if err != nil {
				return view, err
			}
			view.add(s, lines)
		}
		view.More = in.Next(view.Matches > page*limit)
		if slices.ContainsFunc(all, func(s searched) bool { return s.skipped == notLoaded }) {
			view.More = toolkit.Arg("page", page) // their matches will shift the pages
		}
		return view, nil
	})

func (v *searchView) add(s searched, lines []snapshot.Line) {
	v.Matches, v.Files, v.Searched, v.Binary = v.Matches+s.Total(), v.Files+len(s.Hits), v.Searched+s.Searched, v.Binary+s.Binary
	for _, l := range lines {
		v.Lines = append(v.Lines, matchRow{s.repo, l.Path, l.Number, l.Text, !l.Matches})
	}
	for _, path := range s.Oversized {
		v.Skipped = append(v.Skipped, skippedRow{repoPrefix(s.repo) + path, fmt.Sprintf("over %d MiB", snapshot.MaxFile>>20)})
	}
	if s.skipped != "" {
		v.Skipped = append(v.Skipped, skippedRow{s.repo, s.skipped})
	}
}

func (in searchArgs) search(ctx context.Context, env toolkit.Env) (_ []searched, err error) {
	q := snapshot.Query{Progress: env.Progress}
	if q.Pattern, err = grep.Compile(in.Query, grep.Options{Regex: in.Regex, IgnoreCase: in.IgnoreCase}); err != nil {
		return nil, fmt.Errorf("query: %w", err)
	}
	if q.Glob, err = snapshot.ParseGlob(in.Glob); err != nil {
		return nil, fmt.Errorf("glob: %w", err)
	}
	owner, err := in.wide(env)
	if err != nil {
		return nil, err
	}
	if owner != "" {
		return in.searchOwner(ctx, env, owner, q)
	}
	found, err := searchRepo(ctx, env, in.Repo, string(in.Ref), q)
	if errors.Is(err, forge.ErrEmpty) {
		return []searched{{repo: in.Repo.String(), skipped: "it is empty"}}, nil
	}
	return []searched{{Findings: found}}, err
}

func searchRepo(ctx context.Context, env toolkit.Env, repo forge.Repo, ref string, q snapshot.Query) (snapshot.Findings, error) {
	snap, err := env.Code.Open(ctx, repo, ref)
	if err != nil {
		return snapshot.Findings{}, err
	}
	return snap.Search(ctx, q)
}

func (in searchArgs) searchOwner(ctx context.Context, env toolkit.Env, owner string, q snapshot.Query) ([]searched, error) {
	list, err := env.Forge.Repos(ctx, owner, "")
	if err != nil {
		return nil, err
	}
	repos, err := list.All()
	if err != nil {
		return nil, err
	}
	patience, cancel := context.WithTimeout(ctx, widePatience)
	defer cancel()
	return parallel.Map(slices.DeleteFunc(repos, func(r *gitea.Repository) bool { return r.Empty }), func(r *gitea.Repository) (searched, error) {
		found, err := searchRepo(patience, env, forge.RepoOf(r), cmp.Or(string(in.Ref), r.DefaultBranch), q)
		s := searched{Findings: found, repo: r.FullName}
		if _, unknown := errors.AsType[forge.UnknownRef](err); unknown {
			s.skipped = "no such ref"
		} else if err != nil && patience.Err() != nil {
			s.skipped = notLoaded
		} else if err != nil {
			s.skipped = forge.Words(err)
		}
		return s, ctx.Err()
	})
}
