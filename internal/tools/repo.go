package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type repoListArgs struct {
	Owner toolkit.Owner `json:"owner,omitempty"`
	toolkit.Paging
}

type repoSearchArgs struct {
	Query string `json:"query"`
	repoListArgs
}

type repoRow struct {
	Repo        string   `json:"repo"`
	Flags       []string `json:"flags,omitempty"`
	Updated     string   `json:"updated"`
	Description string   `json:"description,omitempty"`
}

func repoRowOf(r *gitea.Repository) repoRow {
	return repoRow{r.FullName, repoFlags(r), toolkit.Day(r.Updated), r.Description}
}

func repoFlags(r *gitea.Repository) []string {
	return those(flag{"private", r.Private}, flag{"archived", r.Archived}, flag{"fork", r.Fork},
		flag{"mirror", r.Mirror}, flag{"template", r.Template}, flag{"empty", r.Empty})
}

type flag struct {
	name string
	set  bool
}

// those names the flags that are set.
func those(flags ...flag) (names []string) {
	for _, f := range flags {
		if f.set {
			names = append(names, f.name)
		}
	}
	return names
}

var repoList = toolkit.Read("repo_list", "List repositories.",
	func(ctx context.Context, env toolkit.Env, in repoListArgs) (toolkit.List[repoRow], error) {
		if in.Owner != "" || !env.Owners.All() {
			return searchRepos(ctx, env, repoSearchArgs{repoListArgs: in})
		}
		return toolkit.Paged(in.Paging, func(o gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
			return env.Forge.Repositories.ListMyRepos(ctx, gitea.ListReposOptions{ListOptions: o})
		}, repoRowOf)
	})

var repoSearch = toolkit.Read("repo_search", "Find repositories by name or description.", searchRepos)

func searchRepos(ctx context.Context, env toolkit.Env, in repoSearchArgs) (toolkit.List[repoRow], error) {
	owners := env.Owners.Names()
	if in.Owner != "" {
		owners = []string{string(in.Owner)}
	}
	if len(owners) <= 1 {
		list, err := env.Forge.Repos(ctx, strings.Join(owners, ""), in.Query)
		if err != nil {
			return toolkit.List[repoRow]{}, err
		}
		return toolkit.Paged(in.Paging, list, repoRowOf)
	}
	lists, err := parallel.Map(owners, func(owner string) ([]*gitea.Repository, error) {
		list, err := env.Forge.Repos(ctx, owner, in.Query)
		if forge.NotFound(err) { // allowed, but not yet there or not visible to this account
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		return list.All()
	})
	return toolkit.Sliced(in.Paging, slices.Concat(lists...), repoRowOf), err
}

type repoView struct {
	repoRow
	DefaultBranch string   `json:"default_branch"`
	Topics        []string `json:"topics,omitempty"`
	Website       string   `json:"website,omitempty"`
	ForkOf        string   `json:"fork_of,omitempty"`
	Features      []string `json:"features"`
	MergeStyles   []string `json:"merge_styles,omitempty"`
	Access        string   `json:"access"`
	OpenIssues    int      `json:"open_issues"`
	OpenPRs       int      `json:"open_prs"`
	URL           string   `json:"url"`
}

var repoGet = toolkit.Read("repo_get", "A repository's settings and topics.",
	func(ctx context.Context, env toolkit.Env, in repoArgs) (repoView, error) {
		r, _, err := env.Forge.Repositories.GetRepo(ctx, in.Owner, in.Name)
		if err != nil {
			return repoView{}, err
		}
		may := cmp.Or(r.Permissions, &gitea.Permission{})
		view := repoView{
			repoRow: repoRowOf(r), DefaultBranch: r.DefaultBranch, Topics: r.Topics, Website: r.Website,
			Features: those(flag{"issues", r.HasIssues}, flag{"pulls", r.HasPullRequests}, flag{"wiki", r.HasWiki},
				flag{"releases", r.HasReleases}, flag{"actions", r.HasActions}),
			MergeStyles: those(flag{"merge", r.AllowMerge}, flag{"squash", r.AllowSquash}, flag{"rebase", r.AllowRebase},
				flag{"rebase-merge", r.AllowRebaseMerge}, flag{"fast-forward-only", r.AllowFastForwardOnlyMerge}),
			Access:     those(flag{"admin", may.Admin}, flag{"write", may.Push}, flag{"read", true})[0],
			OpenIssues: r.OpenIssues, OpenPRs: r.OpenPulls, URL: r.HTMLURL,
		}
		if env.Forge.InReach(r.Parent) {
			view.ForkOf = r.Parent.FullName
		}
		return view, nil
	})
