package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type releaseListArgs struct {
	listArgs
	Tag toolkit.Ref `json:"tag,omitempty"`
}

type releaseRow struct {
	Tag   string   `json:"tag"`
	Title string   `json:"title,omitempty"` // where it is more than the tag
	Date  string   `json:"date"`
	Flags []string `json:"flags,omitempty"`
}

func releaseRowOf(r *gitea.Release) releaseRow {
	row := releaseRow{Tag: r.TagName, Date: toolkit.Day(r.CreatedAt), Flags: those(flag{"draft", r.IsDraft}, flag{"prerelease", r.IsPrerelease})}
	if r.Title != r.TagName {
		row.Title = r.Title
	}
	return row
}

type releaseNotes struct {
	Assets []string      `json:"assets,omitempty"`
	URL    string        `json:"url"`
	Body   toolkit.Prose `json:"body"`
}

type releasesView struct {
	Releases []releaseRow  `json:"releases"`
	Notes    *releaseNotes `json:"notes,omitempty"`
	More     toolkit.More  `json:"-"`
}

var releaseList = toolkit.Read("release_list", "List releases, newest first; with tag, that one's notes.",
	func(ctx context.Context, env toolkit.Env, in releaseListArgs) (releasesView, error) {
		if in.Tag == "" {
			list, err := toolkit.Paged(in.Paging, releasesOf(ctx, env, in.Repo), releaseRowOf)
			return releasesView{Releases: list.Rows, More: list.More}, err
		}
		r, err := releaseByTag(ctx, env, in.Repo, in.Tag)
		if err != nil {
			return releasesView{}, err
		}
		assets := forge.Map(r.Attachments, func(a *gitea.Attachment) string { return a.Name })
		return releasesView{Releases: []releaseRow{releaseRowOf(r)}, Notes: &releaseNotes{assets, r.HTMLURL, toolkit.Prose(r.Note)}}, nil
	})

func releaseByTag(ctx context.Context, env toolkit.Env, repo forge.Repo, tag toolkit.Ref) (*gitea.Release, error) {
	r, _, err := env.Forge.Releases.GetReleaseByTag(ctx, repo.Owner, repo.Name, string(tag))
	if forge.NotFound(err) {
		err = fmt.Errorf("there is no release of that tag; release_list without tag lists all: %w", err)
	}
	return r, err
}

func releasesOf(ctx context.Context, env toolkit.Env, repo forge.Repo) forge.Lister[*gitea.Release] {
	return func(o gitea.ListOptions) ([]*gitea.Release, *gitea.Response, error) {
		return env.Forge.Releases.ListReleases(ctx, repo.Owner, repo.Name, gitea.ListReleasesOptions{ListOptions: o})
	}
}

type tagArgs struct {
	forge.Repo `json:"repo"`
	Tag        toolkit.NewRef `json:"tag"`
	Target     toolkit.Ref    `json:"target,omitempty"`
}

// commit is what the tag will name. Where the tag exists the forge would ignore target, so the two must agree.
func (in tagArgs) commit(ctx context.Context, env toolkit.Env) (forge.Revision, error) {
	var target forge.Revision
	var tag *gitea.Tag
	err := parallel.Run(func() (err error) {
		target, err = env.Forge.ResolveFresh(ctx, in.Repo, string(in.Target))
		return err
	}, func() error {
		found, _, err := env.Forge.Repositories.GetTag(ctx, in.Owner, in.Name, string(in.Tag))
		if err == nil {
			tag = found
		} else if forge.NotFound(err) {
			return nil
		}
		return err
	})
	switch {
	case err != nil:
		return target, err
	case tag == nil:
	case in.Target != "" && tag.Commit.SHA != target.Commit:
		return target, fmt.Errorf("the tag %s exists at %s, not at target %s", in.Tag, forge.Short(tag.Commit.SHA), in.Target)
	default:
		target = forge.Revision{Repo: in.Repo, Commit: tag.Commit.SHA}
	}
	return target, env.Gate.CheckTag(ctx, target)
}

type releaseCreateArgs struct {
	tagArgs
	Title      toolkit.Title `json:"title,omitempty"`
	Body       toolkit.Body  `json:"body,omitempty"`
	Draft      bool          `json:"draft,omitempty"`
	Prerelease bool          `json:"prerelease,omitempty"`
}

var releaseCreate = toolkit.Write("release_create", "Publish a release; makes the tag at target if new.",
	func(ctx context.Context, env toolkit.Env, in releaseCreateArgs) (toolkit.Receipt, error) {
		target, err := in.commit(ctx, env)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		r, _, err := env.Forge.Releases.CreateRelease(ctx, in.Owner, in.Name, gitea.CreateReleaseOption{
			TagName: string(in.Tag), Target: target.Commit, Title: cmp.Or(string(in.Title), string(in.Tag)), Note: string(in.Body),
			IsDraft: in.Draft, IsPrerelease: in.Prerelease,
		})
		if forge.HasStatus(err, http.StatusConflict) {
			return toolkit.Receipt{}, errors.New("the tag already has a release; release_list with tag shows it")
		}
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Tag: r.TagName, SHA: target.Commit, URL: r.HTMLURL}, nil
	})

type tagRow struct {
	Tag  string `json:"tag"`
	SHA  string `json:"sha"`
	Date string `json:"date"`
}

var tagList = toolkit.Read("tag_list", "List tags.",
	func(ctx context.Context, env toolkit.Env, in listArgs) (toolkit.List[tagRow], error) {
		return toolkit.Paged(in.Paging, func(o gitea.ListOptions) ([]*gitea.Tag, *gitea.Response, error) {
			return env.Forge.Repositories.ListRepoTags(ctx, in.Owner, in.Name, gitea.ListRepoTagsOptions{ListOptions: o})
		}, func(t *gitea.Tag) tagRow {
			return tagRow{t.Name, forge.Short(t.Commit.SHA), toolkit.Day(t.Commit.Created)}
		})
	})

type tagCreateArgs struct {
	tagArgs
	Message toolkit.Message `json:"message,omitempty"`
}

var tagCreate = toolkit.Write("tag_create", "Create a tag.",
	func(ctx context.Context, env toolkit.Env, in tagCreateArgs) (toolkit.Receipt, error) {
		target, err := in.commit(ctx, env)
		if err == nil {
			_, _, err = env.Forge.Repositories.CreateTag(ctx, in.Owner, in.Name,
				gitea.CreateTagOption{TagName: string(in.Tag), Target: target.Commit, Message: string(in.Message)})
		}
		return toolkit.Receipt{Tag: string(in.Tag), SHA: target.Commit}, err
	})
