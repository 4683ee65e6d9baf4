package forgetest

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	gitea "gitea.dev/sdk"
)

// An Issue is an open issue that a repository starts with.
type Issue struct {
	Title   string    `json:"title"`
	Body    string    `json:"content"`
	Created time.Time `json:"created"`
}

// RestoreRepo is [Forge.NewRepo] for a repository with many issues, which are numbered from 1.
// Gitea's own restore-repo stores them in batches, far quicker than its API does.
func (f *Forge) RestoreRepo(ctx context.Context, fullName string, issues []Issue, commits ...Commit) (*Repo, error) {
	dump, err := os.MkdirTemp(f.dir, "dump-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dump)
	type dumped struct {
		Issue
		Number int    `json:"number"`
		Poster string `json:"poster_name"`
		State  string `json:"state"`
	}
	rows := make([]dumped, len(issues))
	for i, issue := range issues {
		rows[i] = dumped{issue, i + 1, f.Alice.Name, "open"}
	}
	tracker, err := json.Marshal(rows) // JSON is YAML
	if err := errors.Join(err,
		os.WriteFile(filepath.Join(dump, "issue.yml"), tracker, 0o600),
		os.WriteFile(filepath.Join(dump, "repo.yml"), []byte(`{"default_branch":"main","service_type":"1"}`), 0o600),
	); err != nil {
		return nil, err
	}
	if _, err := f.git(ctx, dump, nil, "init", "--bare", "--template=", "--initial-branch=main", "git"); err != nil {
		return nil, err
	}
	if _, err := f.git(ctx, filepath.Join(dump, "git"), fastImport(commits, nil), "fast-import", "--quiet"); err != nil {
		return nil, err
	}
	r := f.Repo(fullName)
	if _, err := output(f.gitea(ctx, "restore-repo", "--repo_dir", dump, "--owner_name", r.Owner, "--repo_name", r.Name, "--units", "issues")); err != nil {
		return nil, err
	}
	_, _, err = f.Admin.Client.Repositories.EditRepo(ctx, r.Owner, r.Name, gitea.EditRepoOption{Private: new(true)})
	return r, err
}
