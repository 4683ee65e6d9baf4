package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

// How much of each part orients, without costing what the whole would.
const (
	statusRows   = 5
	statusFiles  = 50
	readmeLength = 1000
)

type statusView struct {
	repoRow
	DefaultBranch string           `json:"default_branch"`
	CIStatus      forge.CIState    `json:"ci_status,omitempty"`
	OpenPRs       int              `json:"open_prs"`
	OpenIssues    int              `json:"open_issues"`
	Unread        []toolkit.Unread `json:"not_read,omitempty"`
	Checks        []checkRow       `json:"checks_not_green,omitempty"`
	Release       *releaseRow      `json:"latest_release,omitempty"`
	Commits       []commitRow      `json:"commits,omitempty"`
	PRs           []issueRow       `json:"prs,omitempty"`
	Issues        []issueRow       `json:"issues,omitempty"`
	Files         []entryRow       `json:"files,omitempty"`
	Readme        *fileView        `json:"readme,omitempty"`
	More          toolkit.More     `json:"-"`

	files int      // at the top level
	off   []string // the parts that the repository has turned off
}

var repoStatus = toolkit.Read("repo_status", "Start here: README, files, CI, recent commits, PRs, issues and release.",
	func(ctx context.Context, env toolkit.Env, in repoArgs) (v statusView, repoErr error) {
		open := func(kind gitea.IssueType, rows *[]issueRow) func() error {
			return func() error {
				list, err := listIssues(ctx, env, kind, issueListArgs{prListArgs: prListArgs{scope: scope{Repo: in.Repo}, State: "open", Paging: toolkit.Paging{Limit: statusRows}}})
				*rows = list.Rows
				return unlessOff(err)
			}
		}
		var ofCode []toolkit.Unread
		unread := toolkit.Gather(
			toolkit.Part("settings", func() error { repoErr = v.describe(ctx, env, in.Repo); return nil }),
			toolkit.Part("code", func() (err error) { ofCode, err = v.readCode(ctx, env, in.Repo); return err }),
			toolkit.Part("prs", open(gitea.IssueTypePull, &v.PRs)),
			toolkit.Part("issues", open(gitea.IssueTypeIssue, &v.Issues)),
			toolkit.Part("latest_release", func() error {
				r, _, err := env.Forge.Releases.GetLatestRelease(ctx, in.Owner, in.Name)
				if err == nil {
					v.Release = new(releaseRowOf(r))
				}
				return unlessOff(err)
			}),
		)
		unread = slices.DeleteFunc(unread, func(u toolkit.Unread) bool { return slices.Contains(v.off, u.Part) })
		v.Unread, v.More = append(unread, ofCode...), v.rest()
		return v, repoErr
	})

// unlessOff drops the 404 of a part that a repository has turned off, or has nothing in.
func unlessOff(err error) error {
	if forge.NotFound(err) {
		return nil
	}
	return err
}

func (v *statusView) describe(ctx context.Context, env toolkit.Env, repo forge.Repo) error {
	r, _, err := env.Forge.Repositories.GetRepo(ctx, repo.Owner, repo.Name)
	if err != nil {
		return err
	}
	v.repoRow, v.DefaultBranch = repoRowOf(r), r.DefaultBranch
	v.off = those(flag{"prs", !r.HasPullRequests}, flag{"issues", !r.HasIssues}, flag{"latest_release", !r.HasReleases})
	// The forge goes on counting what nobody can open any more.
	if r.HasPullRequests {
		v.OpenPRs = r.OpenPulls
	}
	if r.HasIssues {
		v.OpenIssues = r.OpenIssues
	}
	return nil
}

// readCode fills in what follows from the head of the default branch.
func (v *statusView) readCode(ctx context.Context, env toolkit.Env, repo forge.Repo) ([]toolkit.Unread, error) {
	head, err := env.Forge.Resolve(ctx, repo, "")
	if errors.Is(err, forge.ErrEmpty) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return toolkit.Gather(
		toolkit.Part("ci_status", func() error {
			ci, err := env.Forge.CI(ctx, repo, head.Commit)
			v.CIStatus, v.Checks = ci.State, notGreen(ci)
			return err
		}),
		toolkit.Part("commits", func() error {
			history, err := env.Code.History(ctx, head, snapshot.Range{Page: 1, Limit: statusRows})
			v.Commits = forge.Map(history.Commits, commitRowOf)
			return err
		}),
		toolkit.Part("files", func() error { return v.readFiles(ctx, env, head) }),
	), nil
}

func (v *statusView) readFiles(ctx context.Context, env toolkit.Env, head forge.Revision) error {
	snap, err := env.Code.At(ctx, head)
	if err != nil {
		return err
	}
	rows := entryRows(snap.Tree, "", 1, snapshot.Glob{})
	isFolder := func(r entryRow) bool { return strings.HasSuffix(r.Path, "/") }
	rows = append(slices.DeleteFunc(slices.Clone(rows), func(r entryRow) bool { return !isFolder(r) }), slices.DeleteFunc(rows, isFolder)...)
	v.Files, v.files = rows[:min(len(rows), statusFiles)], len(rows)
	readme, ok := findReadme(snap.Tree)
	if !ok {
		return nil
	}
	contents, err := snap.Read(ctx, readme)
	if text, _, _ := snapshot.Decode(contents[readme.ID]); text != "" {
		v.Readme = &fileView{Path: readme.Path}
		err = v.Readme.showLines(text, 1, 0, readmeLength)
		if len(v.Readme.Content) > 2*readmeLength { // one long line
			v.Readme.Content, v.Readme.next = toolkit.Text(fmt.Sprintf("%.*s…", readmeLength, text)), 1
		}
	}
	return err
}

// findReadme prefers the root to the other folders that the forge looks in, and a plain name to a translation's.
func findReadme(tree snapshot.Tree) (snapshot.Entry, bool) {
	for _, dir := range []string{"", "docs", ".gitea", ".github"} {
		found := slices.DeleteFunc(slices.Clone(tree.Under(dir)), func(e snapshot.Entry) bool {
			folder, name := path.Split(e.Path)
			return strings.TrimSuffix(folder, "/") != dir || !e.Mode.Regular() || !strings.HasPrefix(strings.ToLower(name)+".", "readme.")
		})
		if len(found) > 0 {
			return slices.MinFunc(found, func(a, b snapshot.Entry) int { return cmp.Compare(len(a.Path), len(b.Path)) }), true
		}
	}
	return snapshot.Entry{}, false
}

// rest names the calls that give what was cut.
func (v *statusView) rest() toolkit.More {
	calls := those(flag{"commit_list", len(v.Commits) == statusRows}, flag{"pr_list", v.OpenPRs > len(v.PRs)},
		flag{"issue_list", v.OpenIssues > len(v.Issues)}, flag{"repo_tree depth=1", v.files > len(v.Files)})
	if v.Readme != nil && v.Readme.next > 0 {
		calls = append(calls, fmt.Sprint("file_read ", toolkit.Arg("path", v.Readme.Path), " ", toolkit.Arg("start_line", v.Readme.next)))
	}
	return toolkit.More(strings.Join(calls, "; "))
}
