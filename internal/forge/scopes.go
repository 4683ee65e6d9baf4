package forge

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	"gitea-mcp/internal/parallel"
)

// Scopes finds out which of the scopes that the default tools use the token has, and which it
// lacks. No route lists them, but the forge checks a scope before it looks for what a request
// names. So the writes among these go to a repository of owner's that does not exist.
func (c *Client) Scopes(ctx context.Context, owner string) (has, lacks []string, _ error) {
	type probe struct{ scope, method, route string }
	nowhere := Repo{owner, "no-such-" + rand.Text()}
	probes := []probe{
		{"read:repository", http.MethodGet, nowhere.route()},
		{"write:repository", http.MethodPatch, nowhere.route()},
		{"read:issue", http.MethodGet, nowhere.route("issues", "1")},
		{"write:issue", http.MethodPatch, nowhere.route("issues", "1")},
		{"read:user", http.MethodGet, api + "/user"},
		{"read:organization", http.MethodGet, api + "/orgs?limit=1"},
		{"read:notification", http.MethodGet, api + "/notifications/new"},
	}
	lacking, err := parallel.Map(probes, func(p probe) (bool, error) {
		err := c.do(ctx, p.method, p.route, nil)
		if e, ok := errors.AsType[*Error](err); ok && (e.Status == http.StatusForbidden || e.Status == http.StatusNotFound) {
			return strings.Contains(e.Message, "scope"), nil
		}
		return false, err
	})
	for i, p := range probes {
		if lacking[i] {
			lacks = append(lacks, p.scope)
		} else {
			has = append(has, p.scope)
		}
	}
	return has, lacks, err
}
