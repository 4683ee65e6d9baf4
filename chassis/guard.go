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

	// JWT checks the tokens of trusted issuers.
	JWT *Validator

	// Ways are further ways in. The first that takes a token decides on it.
	Ways []Way

	// Anonymous admits a request that has no Authorization header.
	Anonymous bool

	// ResourceMetadataURL is where a [Metadata] is served. A 401 points there.
	ResourceMetadataURL string

	// TrustedProxies are the peers whose X-Auth-Request-User, X-Forwarded-User
	// and X-Forwarded-For headers are believed.
	TrustedProxies []netip.Prefix

	// TrustedProxiesSetting is what an operator calls TrustedProxies. The
	// warning about an ignored identity header names it.
	TrustedProxiesSetting string

	// Log receives the decisions. The default is [slog.Default].
	Log *slog.Logger
}

// A Guard decides who gets in. It is safe for concurrent use.
type Guard struct {
	opts    Options
	proxies *proxies
}

// New returns a Guard, or an error if opts would let nobody in.
func New(opts Options) (*Guard, error) {
	opts.JWT = cmp.Or(opts.JWT, &Validator{})
	if opts.StaticToken == nil && len(opts.JWT.issuers) == 0 && len(opts.Ways) == 0 && !opts.Anonymous {
		return nil, errors.New("chassis: no way in is configured")
	}
	opts.Log = cmp.Or(opts.Log, slog.Default())
	return &Guard{opts, &proxies{
		trusted: opts.TrustedProxies,
		setting: cmp.Or(opts.TrustedProxiesSetting, "TrustedProxies"),
		log:     opts.Log,
		warned:  map[netip.Addr]bool{},
	}}, nil
}

// Wrap returns a handler that passes admitted requests to next, each with its
// [Identity] in the context, and answers all others itself.
func (g *Guard) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cred, remote := g.classify(r.Header), g.proxies.remote(r)
		ctx, id, err := g.admit(context.WithValue(r.Context(), remoteKey{}, remote), cred)
		if err != nil {
			g.refuse(w, r, cred, remote, refusalOf(err))
			return
		}
		id.Caller, id.Fingerprint, id.Remote = g.proxies.caller(r, id.Caller), Fingerprint(cred.token), remote
		g.opts.Log.LogAttrs(ctx, slog.LevelInfo, "mcp auth accepted",
			slog.String("auth_path", string(id.Path)),
			optional("caller", id.Caller),
			optional("sub", id.Subject),
			optional("token_fp", id.Fingerprint),
			slog.String("remote", id.Remote))
		next.ServeHTTP(w, r.WithContext(context.WithValue(ctx, identityKey{}, id)))
	})
}

// admit tries a credential on the one way in that its class allows.
func (g *Guard) admit(ctx context.Context, cred credential) (context.Context, Identity, error) {
	var refusal Refusal
	switch cred.class {
	case staticToken:
		return ctx, Identity{Path: Static}, nil
	case jwtToken:
		id, err := g.opts.JWT.Validate(ctx, cred.token)
		return ctx, id, err
	case opaqueToken:
		for _, way := range g.opts.Ways {
			if way.Takes(cred.token) {
				return way.Admit(ctx, cred.token)
			}
		}
		refusal = Refusal{Reason: "static_token_mismatch", Advice: "this is not the server's bearer token; ask its operator for it."}
	case absent:
		if g.opts.Anonymous {
			return ctx, Identity{Path: Anonymous}, nil
		}
		refusal = Refusal{Reason: "no_token", Advice: `send the header "Authorization: Bearer TOKEN".`}
	default:
		refusal = Refusal{Reason: "malformed_header", Advice: `send one Authorization header, of the form "Bearer TOKEN".`}
	}
	return ctx, Identity{}, &refusal
}

func (g *Guard) refuse(w http.ResponseWriter, r *http.Request, cred credential, remote string, refusal *Refusal) {
	status := http.StatusUnauthorized
	if errors.Is(refusal, ErrUnavailable) {
		status = http.StatusServiceUnavailable
		w.Header().Set("WWW-Authenticate", `Bearer error="temporarily_unavailable"`)
	} else if g.opts.ResourceMetadataURL != "" {
		// Any challenge is a client's cue to sign in, so there is none where it cannot.
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+g.opts.ResourceMetadataURL+`"`)
	}
	g.opts.Log.LogAttrs(r.Context(), slog.LevelWarn, "mcp auth rejected",
		slog.String("reason", refusal.Reason),
		optional("detail", refusal.Detail),
		optional("token_type", cred.tokenType()),
		optional("token_fp", Fingerprint(cred.token)),
		slog.String("remote", remote),
		slog.Int("status", status))
	http.Error(w, http.StatusText(status)+": "+refusal.Advice, status)
}

// optional leaves an empty field out of the line: handlers drop the zero Attr.
func optional(key, value string) slog.Attr {
	if value == "" {
		return slog.Attr{}
	}
	return slog.String(key, value)
}
