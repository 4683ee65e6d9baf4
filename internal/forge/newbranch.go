package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/parallel"
)

// CheckNewBranch refuses a name that another ref stands in the way of. Asked to commit to such a
// branch, the forge fails without a word, or makes one that hides a tag.
func (c *Client) CheckNewBranch(ctx context.Context, repo Repo, name string) error {
	first, _, _ := strings.Cut(name, "/")
	refs, err := c.refNames(ctx, repo, "heads/"+first, "tags/"+name)
	for _, ref := range refs {
		switch other, isBranch := strings.CutPrefix(ref, "refs/heads/"); {
		case ref == "refs/tags/"+name:
			return fmt.Errorf("%q is a tag; give the branch another name, and the tag as base", name)
		case isBranch && (strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/")):
			return fmt.Errorf("git cannot have a branch %q beside the branch %q; choose another name", name, other)
		}
	}
	return err
}

func (c *Client) refNames(ctx context.Context, repo Repo, prefixes ...string) ([]string, error) {
	lists, err := parallel.Map(prefixes, func(prefix string) ([]*gitea.Reference, error) { return c.refs(ctx, repo, prefix) })
	return Map(slices.Concat(lists...), func(r *gitea.Reference) string { return r.Ref }), err
}

// CreateBranch makes a branch at a revision.
func (c *Client) CreateBranch(ctx context.Context, at Revision, name string) error {
	if err := c.CheckNewBranch(ctx, at.Repo, name); err != nil {
		return err
	}
	names, err := c.refNames(ctx, at.Repo, "heads/"+at.Commit, "tags/"+at.Commit)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(names, func(ref string) bool { return ref == "refs/heads/"+at.Commit || ref == "refs/tags/"+at.Commit }); i >= 0 {
		return fmt.Errorf("%s is named like the commit to start from, and the forge would take it instead; delete it first", names[i])
	}
	_, _, err = c.Repositories.CreateBranch(ctx, at.Repo.Owner, at.Repo.Name, gitea.CreateBranchOption{BranchName: name, OldRefName: at.Commit})
	return err
}
