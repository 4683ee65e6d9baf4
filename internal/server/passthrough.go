package server

import (
	"context"
	"strings"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/forge"
)

// Passthrough is the way in for callers who bring their own forge token.
type Passthrough struct {
	accounts *accounts
	anyShape bool
}

// NewPassthrough returns a way in that asks me, which is [forge.Client.Me], whose a token is.
// Set anyShape if there is no static token, so that a mangled forge token is not taken for one.
func NewPassthrough(me func(context.Context) (forge.Account, error), anyShape bool) *Passthrough {
	return &Passthrough{newAccounts(me), anyShape}
}

// Takes implements [chassis.Way].
func (p *Passthrough) Takes(token string) bool { return p.anyShape || hasForgeShape(token) }

// Admit implements [chassis.Way]. The forge sees this same token in every request of the call.
func (p *Passthrough) Admit(ctx context.Context, token string) (context.Context, chassis.Identity, error) {
	if !hasForgeShape(token) {
		return ctx, chassis.Identity{}, forgeTokenInvalid("malformed", "a forge's access token is 40 hex digits, and this is not.")
	}
	return p.accounts.admit(ctx, token, "passthrough")
}

func hasForgeShape(token string) bool {
	return len(token) == 40 && strings.Trim(token, "0123456789abcdefABCDEF") == ""
}

// PassthroughOff stands in for [Passthrough], to say why a forge token is refused.
type PassthroughOff struct{}

// Takes implements [chassis.Way].
func (PassthroughOff) Takes(token string) bool { return hasForgeShape(token) }

// Admit implements [chassis.Way], and admits nobody.
func (PassthroughOff) Admit(ctx context.Context, _ string) (context.Context, chassis.Identity, error) {
	return ctx, chassis.Identity{}, &chassis.Refusal{
		Reason: "static_token_mismatch", Detail: "passthrough_off",
		Advice: "this looks like a forge token, which the server takes only with GITEA_MCP_PASSTHROUGH on.",
	}
}
