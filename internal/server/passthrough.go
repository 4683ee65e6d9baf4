package server

import (
	"context"
	"crypto/sha256"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/forge"
)

const (
	verdictLife  = time.Minute
	checkTimeout = 10 * time.Second
)

// Passthrough is the way in for callers who bring their own forge token.
type Passthrough struct {
	me        func(context.Context) (forge.Account, error)
	anyShape  bool
	good, bad *otter.Cache[digest, verdict] // apart, so that wrong tokens crowd out no right one
	checks    singleflight.Group
	strangers *strangers
}

// A verdict is what the forge said of a token.
type verdict struct {
	account forge.Account
	refusal error
	asked   time.Time
}

// NewPassthrough returns a way in that asks me, which is [forge.Client.Me], whose a token is.
// Set anyShape if there is no static token, so that a mangled forge token is not taken for one.
func NewPassthrough(me func(context.Context) (forge.Account, error), anyShape bool) *Passthrough {
	verdicts := func() *otter.Cache[digest, verdict] {
		return otter.Must(&otter.Options[digest, verdict]{MaximumSize: maxRemembered})
	}
	return &Passthrough{me: me, anyShape: anyShape, good: verdicts(), bad: verdicts(), strangers: newStrangers()}
}

// Takes implements [chassis.Way].
func (p *Passthrough) Takes(token string) bool { return p.anyShape || hasForgeShape(token) }

// Admit implements [chassis.Way]. The forge sees this same token in every request of the call.
func (p *Passthrough) Admit(ctx context.Context, token string) (context.Context, chassis.Identity, error) {
	if !hasForgeShape(token) {
		return ctx, chassis.Identity{}, forgeTokenInvalid("malformed", "a forge's access token is 40 hex digits, and this is not.")
	}
	ctx, key := forge.WithToken(ctx, token), sha256.Sum256([]byte(token))
	v, ok := p.remembered(key)
	if !ok {
		shared, _, _ := p.checks.Do(string(key[:]), func() (any, error) { return p.check(ctx, key), nil })
		v = shared.(verdict)
	}
	return ctx, chassis.Identity{Path: "passthrough", Caller: v.account.Login, Subject: strconv.FormatInt(v.account.ID, 10)}, v.refusal
}

func (p *Passthrough) remembered(key digest) (verdict, bool) {
	v, ok := p.good.GetIfPresent(key)
	if !ok {
		v, ok = p.bad.GetIfPresent(key)
	}
	return v, ok && time.Since(v.asked) < verdictLife
}

// check asks the forge for all who wait on the token, so no one caller's leaving ends it.
func (p *Passthrough) check(ctx context.Context, key digest) (v verdict) {
	if v, ok := p.remembered(key); ok {
		return v // another check has just ended
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer cancel()
	// A verdict that has run out admits nobody, but shows that the token is no guess.
	if _, seen := p.good.GetIfPresent(key); !seen {
		leave, err := p.strangers.enter(ctx)
		if err != nil {
			return verdict{refusal: err}
		}
		defer func() { leave(v.refusal == nil) }()
	}

	v.asked = time.Now()
	var err error
	switch v.account, err = p.me(ctx); {
	case err == nil:
		p.good.Set(key, v)
		return v
	case forge.HasStatus(err, http.StatusUnauthorized):
		v.refusal = forgeTokenInvalid("", "the forge does not accept this token: it is wrong, expired or revoked.")
	case forge.HasStatus(err, http.StatusForbidden):
		v.refusal = forgeTokenInvalid("forbidden", "the forge will not say whose this token is: its account is blocked, or it needs the scope read:user.")
	default:
		return verdict{refusal: forgeUnavailable("", "the forge cannot check the token right now; try again.")}
	}
	p.bad.Set(key, v)
	p.good.Invalidate(key)
	return v
}

func forgeTokenInvalid(detail, advice string) error {
	return &chassis.Refusal{Reason: "forge_token_invalid", Detail: detail, Advice: advice}
}

func forgeUnavailable(detail, advice string) error {
	return &chassis.Refusal{Reason: "forge_unavailable", Detail: detail, Advice: advice, Err: chassis.ErrUnavailable}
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
