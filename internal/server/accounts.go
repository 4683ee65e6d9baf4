package server

import (
	"context"
	"crypto/sha256"
	"net/http"
	"strconv"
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

// accounts know whose a forge token is, by asking the forge at most once a minute.
type accounts struct {
	me        func(context.Context) (forge.Account, error)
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

func newAccounts(me func(context.Context) (forge.Account, error)) *accounts {
	verdicts := func() *otter.Cache[digest, verdict] {
		return otter.Must(&otter.Options[digest, verdict]{MaximumSize: maxRemembered})
	}
	return &accounts{me: me, good: verdicts(), bad: verdicts(), strangers: newStrangers()}
}

// admit lets in the token's account, with a context whose requests carry the token.
func (a *accounts) admit(ctx context.Context, token string, path chassis.Path) (context.Context, chassis.Identity, error) {
	ctx, key := forge.WithToken(ctx, token), sha256.Sum256([]byte(token))
	v, ok := a.remembered(key)
	if !ok {
		shared, _, _ := a.checks.Do(string(key[:]), func() (any, error) { return a.check(ctx, key), nil })
		v = shared.(verdict)
	}
	return ctx, chassis.Identity{Path: path, Caller: v.account.Login, Subject: strconv.FormatInt(v.account.ID, 10)}, v.refusal
}

func (a *accounts) remembered(key digest) (verdict, bool) {
	v, ok := a.good.GetIfPresent(key)
	if !ok {
		v, ok = a.bad.GetIfPresent(key)
	}
	return v, ok && time.Since(v.asked) < verdictLife
}

// check asks the forge for all who wait on the token, so no one caller's leaving ends it.
func (a *accounts) check(ctx context.Context, key digest) (v verdict) {
	if v, ok := a.remembered(key); ok {
		return v // another check has just ended
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer cancel()
	// A verdict that has run out admits nobody, but shows that the token is no guess.
	if _, seen := a.good.GetIfPresent(key); !seen {
		leave, err := a.strangers.enter(ctx)
		if err != nil {
			return verdict{refusal: err}
		}
		defer func() { leave(v.refusal == nil) }()
	}

	v.asked = time.Now()
	var err error
	switch v.account, err = a.me(ctx); {
	case err == nil:
		a.good.Set(key, v)
		return v
	case forge.HasStatus(err, http.StatusUnauthorized):
		v.refusal = forgeTokenInvalid("", "the forge does not accept this token: it is wrong, expired or revoked.")
	case forge.HasStatus(err, http.StatusForbidden):
		v.refusal = forgeTokenInvalid("forbidden", "the forge will not say whose this token is: its account is blocked, or it needs the scope read:user.")
	default:
		return verdict{refusal: forgeUnavailable("", "the forge cannot check the token right now; try again.")}
	}
	a.bad.Set(key, v)
	a.good.Invalidate(key)
	return v
}

func forgeTokenInvalid(detail, advice string) error {
	return &chassis.Refusal{Reason: "forge_token_invalid", Detail: detail, Advice: advice}
}

func forgeUnavailable(detail, advice string) error {
	return &chassis.Refusal{Reason: "forge_unavailable", Detail: detail, Advice: advice, Err: chassis.ErrUnavailable}
}
