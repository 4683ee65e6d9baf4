package chassis

import (
	"context"
	"errors"
	"strings"
)

// A Path is the way in that a request took, logged as auth_path.
type Path string

// The paths that are built in.
const (
	Static    Path = "static"
	JWT       Path = "jwt"
	Anonymous Path = "anonymous"
)

// An Identity is what is known of an admitted request.
type Identity struct {
	Path        Path
	Caller      string // empty where neither the credential nor a trusted proxy names anyone
	Subject     string // who the caller is to Issuer; unlike a name, it does not change
	Issuer      string
	Fingerprint string // of the credential
	Remote      string // the client's IP address, as far as trusted proxies tell
}

type (
	identityKey struct{}
	remoteKey   struct{}
)

// FromContext returns the identity of a request that a [Guard] let in.
func FromContext(ctx context.Context) (Identity, bool) {
	id, ok := ctx.Value(identityKey{}).(Identity)
	return id, ok
}

// RemoteFrom returns [Identity.Remote] to a [Way], which decides before there is an identity.
func RemoteFrom(ctx context.Context) string {
	remote, _ := ctx.Value(remoteKey{}).(string)
	return remote
}

// A Way is a further way in, for tokens that are neither the static one nor shaped like a JWT.
type Way interface {
	// Takes reports whether the token is of this way's kind, by its shape alone.
	Takes(token string) bool

	// Admit says who the token stands for, or returns a [*Refusal]; any other error counts as
	// [ErrUnavailable]. The context that it returns, derived from ctx, serves the request.
	Admit(ctx context.Context, token string) (context.Context, Identity, error)
}

// ErrUnavailable means that a credential could be judged neither good nor bad.
var ErrUnavailable = errors.New("cannot be checked right now")

// A Refusal is why a credential did not get in. None of its fields may hold the credential.
type Refusal struct {
	Reason string // for the log: what was presented, such as jwt_invalid
	Detail string // for the log: what was wrong with it, such as expired
	Advice string // for the client
	Err    error  // [ErrUnavailable] makes the answer 503
}

func (r *Refusal) Error() string { return strings.TrimSuffix(r.Reason+": "+r.Detail, ": ") }

func (r *Refusal) Unwrap() error { return r.Err }

func refusalOf(err error) *Refusal {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return r
	}
	return &Refusal{Reason: "unavailable", Advice: "the token cannot be checked right now; try again.", Err: ErrUnavailable}
}
