package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"
)

// ErrEmpty is returned for a repository that has no commit yet.
var ErrEmpty = errors.New("the repository is empty")

// An UnknownRef names nothing in a repository that the caller may read.
type UnknownRef struct {
	Repo Repo
	Ref  string
}

func (u UnknownRef) Error() string {
	return fmt.Sprintf("ref %q not found in %s: no branch, tag or commit has that name", u.Ref, u.Repo)
}

// A Revision is a commit that the caller has just been allowed to read.
type Revision struct {
	Repo   Repo
	Commit string // the full id
	Branch string // where the ref was a branch
}

// Resolve asks the forge, with the caller's credential, which commit ref is now; no ref means the
// default branch. That proves access to the code and freshness at once, and for a branch it costs
// the cheapest request that does. A branch wins over a tag of its name, and a full id over both.
func (c *Client) Resolve(ctx context.Context, repo Repo, ref string) (Revision, error) {
	if ref == "" || ref == "HEAD" {
		return c.resolveDefault(ctx, repo)
	}
	if !IsObjectID(ref) && !strings.HasPrefix(ref, "refs/tags/") {
		if rev, found, err := c.Branch(ctx, repo, strings.TrimPrefix(ref, "refs/heads/")); found || err != nil {
			return rev, err
		}
	}
	id, err := c.commitID(ctx, repo, ref)
	if HasStatus(err, http.StatusNotFound, http.StatusConflict, http.StatusUnprocessableEntity) {
		err = c.whyMissing(ctx, repo, ref)
	}
	return Revision{Repo: repo, Commit: id}, err
}

func (c *Client) commitID(ctx context.Context, repo Repo, ref string) (string, error) {
	if strings.HasSuffix(ref, ".diff") || strings.HasSuffix(ref, ".patch") { // the commit route would send just that
		tag, _, err := c.Repositories.GetTag(ctx, repo.Owner, repo.Name, strings.TrimPrefix(ref, "refs/tags/"))
		if err != nil {
			return "", err
		}
		return tag.Commit.SHA, nil
	}
	commit, err := c.Commit(ctx, repo, ref)
	if err != nil {
		return "", err
	}
	return commit.SHA, nil
}

// Commit reads a commit without the statistics that make the SDK's request slow.
func (c *Client) Commit(ctx context.Context, repo Repo, ref string) (*gitea.Commit, error) {
	commit, _, err := get[*gitea.Commit](ctx, c, repo.route("git", "commits", ref)+"?stat=false&files=false&verification=false")
	return commit, err
}

func (c *Client) resolveDefault(ctx context.Context, repo Repo) (Revision, error) {
	if name, ok := c.rememberedDefault(repo); ok {
		if rev, found, err := c.Branch(ctx, repo, name); found || err != nil {
			return rev, err
		}
	}
	name, err := c.DefaultBranch(ctx, repo)
	if err != nil {
		return Revision{}, err
	}
	rev, found, err := c.Branch(ctx, repo, name)
	if !found && err == nil {
		err = c.whyMissing(ctx, repo, name)
	}
	return rev, err
}

func (c *Client) whyMissing(ctx context.Context, repo Repo, ref string) error {
	r, _, err := c.Repositories.GetRepo(ctx, repo.Owner, repo.Name)
	switch {
	case err != nil:
		return err
	case r.Empty:
		return fmt.Errorf("%s: %w; file_write_branch makes the first commit", repo, ErrEmpty)
	}
	return UnknownRef{repo, ref}
}

// Branch resolves exactly the branch of that name. A missing repository has no branch either.
func (c *Client) Branch(ctx context.Context, repo Repo, name string) (_ Revision, found bool, _ error) {
	refs, err := c.refs(ctx, repo, "heads/"+name) // matches by prefix
	for _, ref := range refs {
		if ref.Ref == "refs/heads/"+name {
			return Revision{repo, ref.Object.SHA, name}, true, nil
		}
	}
	return Revision{}, false, err
}

// Branches lists every branch, by a route that costs a third of the one that describes them.
func (c *Client) Branches(ctx context.Context, repo Repo) ([]Revision, error) {
	refs, err := c.refs(ctx, repo, "heads")
	if len(refs) == 0 && err == nil {
		_, _, err = c.Repositories.GetRepo(ctx, repo.Owner, repo.Name) // empty, or missing
	}
	var branches []Revision
	for _, ref := range refs {
		branches = append(branches, Revision{repo, ref.Object.SHA, strings.TrimPrefix(ref.Ref, "refs/heads/")})
	}
	return branches, err
}

func (c *Client) refs(ctx context.Context, repo Repo, prefix string) ([]*gitea.Reference, error) {
	// Every read starts here, and the forge runs git for it, so a burst from one token shares requests.
	asked := question{tokenIn(ctx), repo.pathRoute("git/refs/" + prefix)}
	refs, err := c.resolving.Do(ctx, asked, func(ctx context.Context) (references, error) {
		refs, _, err := get[references](ctx, c, asked.route)
		return refs, err
	})
	if HasStatus(err, http.StatusNotFound, http.StatusConflict) {
		return nil, nil
	}
	return refs, err
}

type question struct{ token, route string }

// references is a list that the forge sends as a bare object when the prefix is one whole ref.
type references []*gitea.Reference

func (r *references) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]*gitea.Reference)(r))
}

// Name is the branch, or else the commit's short id.
func (r Revision) Name() string { return cmp.Or(r.Branch, Short(r.Commit)) }

// ResolveFresh is [Client.Resolve] for a write, which may not rely on a remembered default branch.
func (c *Client) ResolveFresh(ctx context.Context, repo Repo, ref string) (Revision, error) {
	if ref == "" || ref == "HEAD" {
		c.Forget(repo)
	}
	return c.Resolve(ctx, repo, ref)
}
