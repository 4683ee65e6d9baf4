package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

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

var objectID = regexp.MustCompile(`^(?i:[0-9a-f]{40}|[0-9a-f]{64})$`)

// IsObjectID reports whether name has the shape of a full git object id. A branch or tag of
// that shape shadows the commit on several of the forge's routes.
func IsObjectID(name string) bool { return objectID.MatchString(name) }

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
	refs, _, err := get[references](ctx, c, repo.pathRoute("git/refs/"+prefix))
	if HasStatus(err, http.StatusNotFound, http.StatusConflict) {
		return nil, nil
	}
	return refs, err
}

// DefaultBranch asks the forge for the name of the default branch.
func (c *Client) DefaultBranch(ctx context.Context, repo Repo) (string, error) {
	r, _, err := c.Repositories.GetRepo(ctx, repo.Owner, repo.Name)
	if err != nil {
		return "", err
	}
	c.defaultBranches.Set(repo.Key(), remembered{r.DefaultBranch, time.Now()})
	return r.DefaultBranch, nil
}

// RecentDefaultBranch may answer from memory, and so proves no access and serves no write.
func (c *Client) RecentDefaultBranch(ctx context.Context, repo Repo) (string, error) {
	if name, ok := c.rememberedDefault(repo); ok {
		return name, nil
	}
	return c.DefaultBranch(ctx, repo)
}

// Forget drops what is remembered of a repository that was just made, changed or deleted.
func (c *Client) Forget(repo Repo) { c.defaultBranches.Invalidate(repo.Key()) }

type remembered struct {
	name string
	at   time.Time
}

func (c *Client) rememberedDefault(repo Repo) (string, bool) {
	r, ok := c.defaultBranches.GetIfPresent(repo.Key())
	return r.name, ok && time.Since(r.at) < time.Minute
}

// references is a list that the forge sends as a bare object when the prefix is one whole ref.
type references []*gitea.Reference

func (r *references) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]*gitea.Reference)(r))
}

var badRef = regexp.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[/.-]|/\.|[/.]$|\.lock(/|$)|^@$`)

// CheckRef refuses a name that git allows for no branch or tag.
func CheckRef(name string) error {
	if badRef.MatchString(name) {
		return fmt.Errorf(`%q is not the name of a branch, tag or commit: git allows no space, "..", or any of ~^:?*[\ in one`, name)
	}
	return nil
}

// Name is the branch, or else the commit's short id.
func (r Revision) Name() string { return cmp.Or(r.Branch, Short(r.Commit)) }

// Short is as much of an object's id as a result shows. Every argument takes it for the whole.
func Short(id string) string { return id[:min(len(id), 10)] }

// Abbreviates reports whether prefix, of four digits or more, stands for id.
func Abbreviates(prefix, id string) bool {
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	return len(prefix) >= 4 && strings.HasPrefix(id, prefix)
}

// ResolveFresh is [Client.Resolve] for a write, which may not rely on a remembered default branch.
func (c *Client) ResolveFresh(ctx context.Context, repo Repo, ref string) (Revision, error) {
	if ref == "" || ref == "HEAD" {
		c.Forget(repo)
	}
	return c.Resolve(ctx, repo, ref)
}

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

func (c *Client) refNames(ctx context.Context, repo Repo, prefixes ...string) (names []string, _ error) {
	for _, prefix := range prefixes {
		refs, err := c.refs(ctx, repo, prefix)
		if err != nil {
			return nil, err
		}
		names = append(names, Map(refs, func(r *gitea.Reference) string { return r.Ref })...)
	}
	return names, nil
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
