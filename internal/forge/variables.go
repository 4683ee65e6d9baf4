package forge

import (
	"context"
	"net/http"
	"net/url"

	gitea "gitea.dev/sdk"
)

// Secrets lists the Actions secrets, without their values.
func (c *Client) Secrets(ctx context.Context, h Holder) Lister[*gitea.Secret] {
	return listOf[*gitea.Secret](ctx, c, h.route("actions/secrets")+"?")
}

// SetSecret makes or replaces a secret.
func (c *Client) SetSecret(ctx context.Context, h Holder, name, value string) error {
	return c.do(ctx, http.MethodPut, h.route("actions/secrets")+"/"+url.PathEscape(name), gitea.CreateOrUpdateSecretOption{Data: value})
}

// DeleteSecret removes a secret.
func (c *Client) DeleteSecret(ctx context.Context, h Holder, name string) error {
	return c.do(ctx, http.MethodDelete, h.route("actions/secrets")+"/"+url.PathEscape(name), nil)
}

// Variables lists the Actions variables.
func (c *Client) Variables(ctx context.Context, h Holder) Lister[*gitea.ActionsVariable] {
	return listOf[*gitea.ActionsVariable](ctx, c, h.route("actions/variables")+"?")
}

// SetVariable makes a variable, or changes its value and nothing else.
func (c *Client) SetVariable(ctx context.Context, h Holder, name, value string) error {
	route := h.route("actions/variables") + "/" + url.PathEscape(name)
	old, _, err := get[gitea.ActionsVariable](ctx, c, route)
	switch {
	case NotFound(err):
		return c.do(ctx, http.MethodPost, route, gitea.CreateActionsVariableOption{Value: value})
	case err != nil:
		return err
	}
	return c.do(ctx, http.MethodPut, route, gitea.UpdateActionsVariableOption{Name: old.Name, Value: value, Description: old.Description})
}

// DeleteVariable removes a variable.
func (c *Client) DeleteVariable(ctx context.Context, h Holder, name string) error {
	return c.do(ctx, http.MethodDelete, h.route("actions/variables")+"/"+url.PathEscape(name), nil)
}
