// Package chassis authenticates the callers of an MCP server that speaks HTTP.
//
// Make a [Guard], put it in front of the MCP handler with [Guard.Wrap], and ask
// [FromContext] who is calling. The package knows nothing of what the server
// does, and never reads the environment.
//
// It promises that:
//
//   - A credential is classified once and tried on one way in only. A request
//     that names an identity never falls back to another.
//   - A refusal is answered before the request's body is read.
//   - Each decision is one log line, "mcp auth accepted" or "mcp auth rejected",
//     which holds the credential's [Fingerprint] and never the credential.
//   - Identity and forwarding headers count only when they come from one of
//     [Options.TrustedProxies].
package chassis

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
)

// Options configure a [Guard]. At least one way in must be set.
type Options struct {
	// StaticToken returns the bearer that service-to-service callers present.
	// It is asked on every request, so the token may change.
	StaticToken func() string

	// TrustedProxies are the peers whose X-Auth-Request-User, X-Forwarded-User
	// and X-Forwarded-For headers are believed.
	TrustedProxies []netip.Prefix

	// TrustedProxiesSetting is what an operator calls TrustedProxies. The
	// warning about an ignored identity header names it.
	TrustedProxiesSetting string

	// Log receives the decisions. The default is [slog.Default].
	Log *slog.Logger
}

// A Way is a means of getting in, logged as auth_path.
type Way string

// Static is the way of a caller that presents [Options.StaticToken].
const Static Way = "static"

// An Identity is what is known of an admitted request.
type Identity struct {
	Way         Way
	Caller      string // empty where neither the credential nor a trusted proxy names anyone
	Fingerprint string // of the credential
	Remote      string // the client's IP address, as far as trusted proxies tell
}

type identityKey struct{}

// FromContext returns the identity of a request that a [Guard] let in.
func FromContext(ctx context.Context) (Identity, bool) {
	id, ok := ctx.Value(identityKey{}).(Identity)
	return id, ok
}

// A Guard decides who gets in. It is safe for concurrent use.
type Guard struct {
	staticToken func() string
	proxies     *proxies
	log         *slog.Logger
}

// New returns a Guard, or an error if opts would let nobody in.
func New(opts Options) (*Guard, error) {
	if opts.StaticToken == nil {
		return nil, errors.New("chassis: no way in is configured: set Options.StaticToken")
	}
	log := cmp.Or(opts.Log, slog.Default())
	return &Guard{
		staticToken: opts.StaticToken,
		proxies: &proxies{
			trusted: opts.TrustedProxies,
			setting: cmp.Or(opts.TrustedProxiesSetting, "TrustedProxies"),
			log:     log,
			warned:  map[netip.Addr]bool{},
		},
		log: log,
	}, nil
}

// Wrap returns a handler that passes admitted requests to next, each with its
// [Identity] in the context, and answers all others itself.
func (g *Guard) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cred := g.classify(r.Header)
		remote := g.proxies.remote(r)

		id, refused := admit(cred)
		if refused != nil {
			g.log.LogAttrs(r.Context(), slog.LevelWarn, "mcp auth rejected",
				slog.String("reason", refused.reason),
				optional("token_type", cred.tokenType()),
				optional("token_fp", Fingerprint(cred.token)),
				slog.String("remote", remote),
				slog.Int("status", http.StatusUnauthorized))
			// No WWW-Authenticate: MCP clients take it as the cue for an OAuth
			// sign-in, which a static token cannot offer.
			http.Error(w, "Unauthorized: "+refused.advice, http.StatusUnauthorized)
			return
		}

		id.Caller, id.Fingerprint, id.Remote = g.proxies.caller(r), Fingerprint(cred.token), remote
		g.log.LogAttrs(r.Context(), slog.LevelInfo, "mcp auth accepted",
			slog.String("auth_path", string(id.Way)),
			optional("caller", id.Caller),
			optional("token_fp", id.Fingerprint),
			slog.String("remote", id.Remote))
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), identityKey{}, id)))
	})
}

// A refusal has a reason for the operator, which says what was presented, and
// advice for the client.
type refusal struct{ reason, advice string }

// admit tries a credential on the one way in that its class allows.
func admit(cred credential) (Identity, *refusal) {
	switch cred.class {
	case staticToken:
		return Identity{Way: Static}, nil
	case absent:
		return Identity{}, &refusal{"no_token", `send the header "Authorization: Bearer TOKEN".`}
	case malformed:
		return Identity{}, &refusal{"malformed_header", `send one Authorization header, of the form "Bearer TOKEN".`}
	case jwtToken:
		return Identity{}, &refusal{"jwt_auth_not_configured", "this server takes no JWT; ask its operator for its bearer token."}
	default:
		return Identity{}, &refusal{"static_token_mismatch", "this is not the server's bearer token; ask its operator for it."}
	}
}

// optional leaves an empty field out of the line: handlers drop the zero Attr.
func optional(key, value string) slog.Attr {
	if value == "" {
		return slog.Attr{}
	}
	return slog.String(key, value)
}
