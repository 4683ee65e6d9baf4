package tools

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type hookRow struct {
	ID       int64    `json:"id"`
	Type     string   `json:"type"`
	Host     string   `json:"host"` // the rest of an address is often its secret
	Active   bool     `json:"active"`
	Events   []string `json:"events"`
	Branches string   `json:"branches,omitempty"`
}

var webhookList = toolkit.Read("webhook_list", "List the webhooks of a repo or an organisation.",
	func(ctx context.Context, env toolkit.Env, in holderListArgs) (toolkit.List[hookRow], error) {
		return toolkit.Paged(in.Paging, env.Forge.HooksOf(in.holder()).List(ctx), func(h *gitea.Hook) hookRow {
			address, _ := url.Parse(h.Config["url"])
			return hookRow{h.ID, h.Type, cmp.Or(address, &url.URL{}).Host, h.Active, slices.Sorted(slices.Values(h.Events)), h.BranchFilter}
		})
	})

type hookFields struct {
	Events   []toolkit.Name `json:"events,omitempty" doc:"such as push, pull_request, issues, release"`
	Branches *string        `json:"branches,omitempty" doc:"a glob"`
	Active   *bool          `json:"active,omitempty"`
}

// receipt names the events that the forge does not know, and drops without a word.
func (f hookFields) receipt(h *gitea.Hook, err error) (toolkit.Receipt, error) {
	if err != nil {
		return toolkit.Receipt{}, err
	}
	receipt := toolkit.Receipt{ID: h.ID}
	if dropped := slices.DeleteFunc(toolkit.Strings(f.Events), func(e string) bool { return containsFold(h.Events, e) }); len(dropped) > 0 {
		receipt.Note = "the forge dropped the events " + strings.Join(dropped, ", ")
	}
	return receipt, nil
}

func checkHookURL(address string) error {
	if !isWebAddress(address) {
		return errors.New("url: give an HTTP(S) address")
	}
	return nil
}

type hookCreateArgs struct {
	holderArgs
	URL    string `json:"url"`
	Secret string `json:"secret,omitempty"`
	hookFields
}

var webhookCreate = toolkit.Write("webhook_create", "Have the forge post events, by default pushes, to url as JSON.",
	func(ctx context.Context, env toolkit.Env, in hookCreateArgs) (toolkit.Receipt, error) {
		if err := checkHookURL(in.URL); err != nil {
			return toolkit.Receipt{}, err
		}
		return in.receipt(env.Forge.HooksOf(in.holder()).Create(ctx, gitea.CreateHookOption{
			Type: gitea.HookTypeGitea, Config: map[string]string{"url": in.URL, "content_type": "json", "secret": in.Secret},
			Events: toolkit.Strings(in.Events), BranchFilter: orElse(in.Branches, ""), Active: orElse(in.Active, true),
		}))
	})

type hookArgs struct {
	holderArgs
	ID int64 `json:"id"`
}

type hookEditArgs struct {
	hookArgs
	URL string `json:"url,omitempty"`
	hookFields
}

var webhookEdit = toolkit.Destroy("webhook_edit", "Change a webhook. For a new secret, make a new one.",
	func(ctx context.Context, env toolkit.Env, in hookEditArgs) (toolkit.Receipt, error) {
		if in.URL == "" && in.Events == nil && in.Branches == nil && in.Active == nil {
			return toolkit.Receipt{}, errNoChange
		}
		if in.Events != nil && len(in.Events) == 0 { // the forge would take that for pushes
			return toolkit.Receipt{}, errors.New("events: give at least one, or active=false")
		}
		hooks := env.Forge.HooksOf(in.holder())
		old, err := hooks.Get(ctx, in.ID) // the forge clears what is not sent
		if err != nil {
			return toolkit.Receipt{}, err
		}
		options := gitea.EditHookOption{Events: forge.Map(old.Events, onlyEvent), BranchFilter: orElse(in.Branches, old.BranchFilter), Active: in.Active, AuthorizationHeader: old.AuthorizationHeader}
		if in.Events != nil {
			options.Events = toolkit.Strings(in.Events)
		}
		if in.URL != "" {
			if options.Config, err = map[string]string{"url": in.URL}, checkHookURL(in.URL); err != nil {
				return toolkit.Receipt{}, err
			}
			if old.AuthorizationHeader != "" {
				return toolkit.Receipt{}, errors.New("url: the webhook has an Authorization header, which would go to the new address; make a new webhook")
			}
		}
		return in.receipt(hooks.Edit(ctx, in.ID, options))
	})

// onlyEvent asks for an event that the forge has listed, and no more: in a request, these two
// names stand for their whole families.
func onlyEvent(event string) string {
	if event == "issues" || event == "pull_request" {
		return event + "_only"
	}
	return event
}

var webhookDelete = toolkit.Destroy("webhook_delete", "Delete a webhook.",
	func(ctx context.Context, env toolkit.Env, in hookArgs) (toolkit.Receipt, error) {
		return toolkit.Receipt{ID: in.ID, Deleted: true}, env.Forge.HooksOf(in.holder()).Delete(ctx, in.ID)
	})

var webhookTest = toolkit.Write("webhook_test", "Have the forge send a repo's webhook a sample push.",
	func(ctx context.Context, env toolkit.Env, in idArgs) (toolkit.Receipt, error) {
		hook, err := env.Forge.HooksOf(forge.Holder(in.Repo)).Get(ctx, in.ID)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		if !hook.Active || !slices.Contains(hook.Events, "push") { // the forge would accept, and send nothing
			return toolkit.Receipt{}, errors.New("the forge tests only a webhook that has active=true and the event push")
		}
		return toolkit.Receipt{ID: in.ID, State: "queued"}, failed(env.Forge.Hooks.TestWebhook(ctx, in.Owner, in.Name, in.ID, ""))
	})
