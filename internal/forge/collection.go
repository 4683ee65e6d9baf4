package forge

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"

	gitea "gitea.dev/sdk"
)

// A Holder is a repository, or with no name an organisation. Both have labels, webhooks, secrets
// and variables, for which the SDK has two sets of methods and types.
type Holder Repo

func (h Holder) route(below string) string {
	if h.Name == "" {
		return api + "/orgs/" + url.PathEscape(h.Owner) + "/" + below
	}
	return Repo(h).pathRoute(below)
}

// A Collection is things of one kind that the API lists, makes from a New, and changes by an Edit.
type Collection[T, New, Edit any] struct {
	client *Client
	route  string
}

// LabelsOf are a holder's own labels.
func (c *Client) LabelsOf(h Holder) Collection[*gitea.Label, gitea.CreateLabelOption, gitea.EditLabelOption] {
	return Collection[*gitea.Label, gitea.CreateLabelOption, gitea.EditLabelOption]{c, h.route("labels")}
}

// HooksOf are a holder's webhooks.
func (c *Client) HooksOf(h Holder) Collection[*gitea.Hook, gitea.CreateHookOption, gitea.EditHookOption] {
	return Collection[*gitea.Hook, gitea.CreateHookOption, gitea.EditHookOption]{c, h.route("hooks")}
}

// List lists them.
func (k Collection[T, New, Edit]) List(ctx context.Context) Lister[T] {
	return listOf[T](ctx, k.client, k.route+"?")
}

// Get reads one.
func (k Collection[T, New, Edit]) Get(ctx context.Context, id int64) (T, error) {
	item, _, err := get[T](ctx, k.client, k.item(id))
	return item, err
}

// Create makes one.
func (k Collection[T, New, Edit]) Create(ctx context.Context, options New) (T, error) {
	item, _, err := send[T](ctx, k.client, http.MethodPost, k.route, options)
	return item, err
}

// Edit changes one.
func (k Collection[T, New, Edit]) Edit(ctx context.Context, id int64, options Edit) (T, error) {
	item, _, err := send[T](ctx, k.client, http.MethodPatch, k.item(id), options)
	return item, err
}

// Delete removes one.
func (k Collection[T, New, Edit]) Delete(ctx context.Context, id int64) error {
	return k.client.do(ctx, http.MethodDelete, k.item(id), nil)
}

func (k Collection[T, New, Edit]) item(id int64) string {
	return k.route + "/" + strconv.FormatInt(id, 10)
}

// listOf lists a route, which ends in "?" or "&".
func listOf[T any](ctx context.Context, c *Client, route string) Lister[T] {
	return func(o gitea.ListOptions) ([]T, *gitea.Response, error) {
		reply, resp, err := get[listing[T]](ctx, c, route+pageQuery(o))
		if err == nil && reply.Total != nil {
			resp.Header.Set("X-Total-Count", strconv.FormatInt(*reply.Total, 10))
		}
		return reply.rows, resp, err
	}
}

// A listing is a page, whether it comes bare or, as those of Actions may, in an object with its total.
type listing[T any] struct {
	Total *int64
	rows  []T
}

func (l *listing[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, &l.rows)
	}
	var page struct {
		Total           *int64 `json:"total_count"`
		Runs            []T    `json:"workflow_runs"`
		Jobs, Artifacts []T
	}
	err := json.Unmarshal(data, &page)
	l.Total, l.rows = page.Total, append(append(page.Runs, page.Jobs...), page.Artifacts...)
	return err
}
