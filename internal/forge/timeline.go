package forge

import (
	"context"
	"strconv"

	gitea "gitea.dev/sdk"
)

// Labeller returns the id of the account that last put a label on an issue, or 0.
func (c *Client) Labeller(ctx context.Context, repo Repo, number int64, label string) (id int64, _ error) {
	// With no page the timeline comes whole. With one, its total counts only that page.
	events, _, err := get[[]*gitea.TimelineComment](ctx, c, repo.route("issues", strconv.FormatInt(number, 10), "timeline"))
	for _, e := range events {
		if added := e.Type == "label" && e.Body == "1"; added && e.Label != nil && e.Label.Name == label && e.Poster != nil {
			id = e.Poster.ID
		}
	}
	return id, err
}
