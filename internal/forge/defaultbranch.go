package forge

import (
	"context"
	"time"
)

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
