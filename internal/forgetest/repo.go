package forgetest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"
)

// A Repo is a repository in the forge.
type Repo struct {
	Owner, Name string

	forge *Forge
}

// String returns "owner/name".
func (r *Repo) String() string { return r.Owner + "/" + r.Name }

// Repo returns a handle on a repository that exists, named "owner/name".
func (f *Forge) Repo(fullName string) *Repo {
	owner, name, _ := strings.Cut(fullName, "/")
	return &Repo{Owner: owner, Name: name, forge: f}
}

// NewRepo makes the private repository "owner/name", which holds the commits
// and is ready for use on return. With no commits it is empty.
//
// The history is written on Gitea's disk and adopted, at a fraction of the cost
// of a push. So no workflow runs for it: use [Repo.Push] for that.
func (f *Forge) NewRepo(ctx context.Context, fullName string, commits ...Commit) (*Repo, error) {
	r := f.Repo(fullName)
	if err := r.create(ctx, commits); err != nil {
		return nil, fmt.Errorf("create %s: %w", r, err)
	}
	return r, nil
}

func (r *Repo) create(ctx context.Context, commits []Commit) error {
	f := r.forge
	if len(commits) == 0 {
		_, _, err := f.Admin.Client.Admin.CreateRepo(ctx, r.Owner, gitea.CreateRepoOption{Name: r.Name, Private: true})
		return err
	}
	if _, err := os.Stat(r.dir()); err == nil {
		return os.ErrExist
	}
	if _, err := f.git(ctx, f.dir, nil, "init", "--bare", "--template=", "--initial-branch=main", r.dir()); err != nil {
		return err
	}
	if _, err := f.git(ctx, r.dir(), fastImport(commits, nil), "fast-import", "--quiet"); err != nil {
		return err
	}
	status, reply, err := f.Admin.API(ctx, http.MethodPost, "admin/unadopted/"+r.String(), "")
	if err == nil && status != http.StatusNoContent {
		err = fmt.Errorf("status %d: %s", status, reply)
	}
	return err
}

// Git runs git in the forge's own copy of the repository, to see what is really
// stored: r.Git(ctx, "rev-parse", "main"). Space around the output is trimmed.
func (r *Repo) Git(ctx context.Context, args ...string) (string, error) {
	return r.forge.git(ctx, r.dir(), nil, args...)
}

// Push sends the commits in one real git push by the site's admin, and returns
// once Gitea has processed it, which can take two seconds. Workflows start and
// pull requests are updated, though perhaps a moment later still.
func (r *Repo) Push(ctx context.Context, commits ...Commit) error {
	if err := r.push(ctx, commits); err != nil {
		return fmt.Errorf("push to %s: %w", r, err)
	}
	return nil
}

func (r *Repo) push(ctx context.Context, commits []Commit) error {
	f := r.forge
	clone, err := os.MkdirTemp(f.dir, "clone-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(clone)
	if _, err := f.git(ctx, f.dir, nil, "clone", "--bare", "--shared", "--template=", r.dir(), clone); err != nil {
		return err
	}
	before, err := f.refs(ctx, clone)
	if err != nil {
		return err
	}
	if _, err := f.git(ctx, clone, fastImport(commits, before), "fast-import", "--quiet"); err != nil {
		return err
	}
	after, err := f.refs(ctx, clone)
	if err != nil {
		return err
	}
	args := []string{"-c", "http.extraHeader=Authorization: token " + f.Admin.Token, "push", f.URL + "/" + r.String() + ".git"}
	for ref, sha := range after {
		if before[ref] == sha {
			delete(after, ref)
		} else {
			args = append(args, ref)
		}
	}
	if _, err := f.git(ctx, clone, nil, args...); err != nil {
		return err
	}
	return r.awaitActivity(ctx, after)
}

// awaitActivity waits until the feed shows each ref at its SHA. Gitea handles a
// push in a queue, and writes the feed from there.
func (r *Repo) awaitActivity(ctx context.Context, refs map[string]string) error {
	type activity struct {
		Ref     string `json:"ref_name"`
		Content string `json:"content"`
	}
	return Poll(ctx, "Gitea to process it", func(ctx context.Context) (bool, error) {
		var feed []activity
		for page, more := 1, true; more; page++ {
			path := fmt.Sprintf("repos/%s/activities/feeds?limit=50&page=%d", r, page)
			_, reply, err := r.forge.Admin.API(ctx, http.MethodGet, path, "")
			if err != nil {
				return false, err
			}
			var rows []activity
			if err := json.Unmarshal([]byte(reply), &rows); err != nil {
				return false, fmt.Errorf("%w: %s", err, reply)
			}
			feed, more = append(feed, rows...), len(rows) == 50
		}
		for ref, sha := range refs {
			if !slices.ContainsFunc(feed, func(a activity) bool {
				return a.Ref == ref && (strings.HasPrefix(ref, "refs/tags/") || strings.Contains(a.Content, sha))
			}) {
				return false, nil
			}
		}
		return true, nil
	})
}

func (r *Repo) dir() string {
	return filepath.Join(r.forge.dir, "repositories", strings.ToLower(r.String())+".git")
}

// refs returns the SHA of each ref in a repository.
func (f *Forge) refs(ctx context.Context, dir string) (map[string]string, error) {
	list, err := f.git(ctx, dir, nil, "for-each-ref", "--format=%(refname) %(objectname)")
	refs := map[string]string{}
	for line := range strings.Lines(list) {
		ref, sha, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[ref] = sha
	}
	return refs, err
}

func (f *Forge) git(ctx context.Context, dir string, stdin io.Reader, args ...string) (string, error) {
	cmd := f.command(ctx, "git", append([]string{"-c", "core.fsync=none"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, stdin
	return output(cmd)
}
