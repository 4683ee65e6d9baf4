package forge

import (
	"context"
	"io"
	"net/http"
	"strconv"

	gitea "gitea.dev/sdk"
)

// Artifacts lists those of a run, or with 0 of the whole repository.
func (c *Client) Artifacts(ctx context.Context, repo Repo, run int64) Lister[*gitea.ActionsArtifact] {
	route := repo.route("actions", "artifacts")
	if run != 0 {
		route = repo.runRoute(run, "artifacts")
	}
	list := listOf[*gitea.ActionsArtifact](ctx, c, route+"?")
	return func(o gitea.ListOptions) ([]*gitea.ActionsArtifact, *gitea.Response, error) {
		artifacts, resp, err := list(o)
		return artifacts, resp, c.orLacking(ctx, err, artifactsAPI)
	}
}

func (r Repo) artifactRoute(id int64) string {
	return r.route("actions", "artifacts", strconv.FormatInt(id, 10))
}

// Artifact describes one.
func (c *Client) Artifact(ctx context.Context, repo Repo, id int64) (gitea.ActionsArtifact, error) {
	artifact, _, err := get[gitea.ActionsArtifact](ctx, c, repo.artifactRoute(id))
	return artifact, c.orLacking(ctx, err, artifactsAPI)
}

// OpenArtifact streams one, as a zip archive.
func (c *Client) OpenArtifact(ctx context.Context, repo Repo, id int64) (io.ReadCloser, error) {
	return c.open(ctx, repo.artifactRoute(id)+"/zip")
}

// DeleteArtifact removes one.
func (c *Client) DeleteArtifact(ctx context.Context, repo Repo, id int64) error {
	return c.orLacking(ctx, c.do(ctx, http.MethodDelete, repo.artifactRoute(id), nil), artifactsAPI)
}
