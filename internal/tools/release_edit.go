package tools

import (
	"cmp"
	"context"
	"errors"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type releaseArgs struct {
	forge.Repo `json:"repo"`
	Tag        toolkit.Ref `json:"tag"`
}

type releaseEditArgs struct {
	releaseArgs
	Title      *toolkit.Title `json:"title,omitempty"`
	Body       *toolkit.Body  `json:"body,omitempty"`
	Draft      *bool          `json:"draft,omitempty"`
	Prerelease *bool          `json:"prerelease,omitempty"`
}

var releaseEdit = toolkit.Destroy("release_edit", "Change a release; draft=false publishes it.",
	func(ctx context.Context, env toolkit.Env, in releaseEditArgs) (toolkit.Receipt, error) {
		switch {
		case in == releaseEditArgs{releaseArgs: in.releaseArgs}:
			return toolkit.Receipt{}, errNoChange
		case orElse(in.Title, "-") == "" || orElse(in.Body, "-") == "":
			return toolkit.Receipt{}, errors.New("the forge cannot clear a release's title or body; give some text")
		}
		r, err := releaseByTag(ctx, env, in.Repo, in.Tag)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		options := gitea.EditReleaseOption{Title: string(orElse(in.Title, "")), Note: string(orElse(in.Body, "")), IsDraft: in.Draft, IsPrerelease: in.Prerelease}
		if r.IsDraft && !orElse(in.Draft, true) { // that makes the tag, if there is none
			target, err := in.published(ctx, env, r)
			if err != nil {
				return toolkit.Receipt{}, err
			}
			options.Target = target.Commit
		}
		if r, _, err = env.Forge.Releases.EditRelease(ctx, in.Owner, in.Name, r.ID, options); err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Tag: r.TagName, URL: r.HTMLURL}, nil
	})

// published is the commit that a draft will stand for, if the gate allows that.
func (in releaseArgs) published(ctx context.Context, env toolkit.Env, draft *gitea.Release) (forge.Revision, error) {
	target, err := env.Forge.Resolve(ctx, in.Repo, "refs/tags/"+draft.TagName)
	if _, untagged := errors.AsType[forge.UnknownRef](err); untagged {
		target, err = env.Forge.ResolveFresh(ctx, in.Repo, draft.Target)
	}
	if err != nil {
		return target, err
	}
	return target, env.Gate.CheckTag(ctx, target)
}

var releaseDelete = toolkit.Destroy("release_delete", "Delete a release and its attachments; its tag stays.",
	func(ctx context.Context, env toolkit.Env, in releaseArgs) (toolkit.Receipt, error) {
		r, err := releaseByTag(ctx, env, in.Repo, in.Tag)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Tag: r.TagName, Deleted: true}, failed(env.Forge.Releases.DeleteRelease(ctx, in.Owner, in.Name, r.ID))
	})

var tagDelete = toolkit.Destroy("tag_delete", "Delete a tag that has no release.",
	func(ctx context.Context, env toolkit.Env, in releaseArgs) (toolkit.Receipt, error) {
		tag, _, err := env.Forge.Repositories.GetTag(ctx, in.Owner, in.Name, string(in.Tag))
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Tag: tag.Name, SHA: cmp.Or(tag.Commit, &gitea.CommitMeta{}).SHA, Deleted: true},
			failed(env.Forge.Repositories.DeleteTag(ctx, in.Owner, in.Name, tag.Name))
	})
