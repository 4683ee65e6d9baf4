package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

// asCaller turns the identity that the guard admitted into what tools need: a
// caller to name, and a credential for the forge. Only the paths named here are
// lent the service token. Any other brings its own, or reaches no forge.
func asCaller(serviceToken func() string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		id, _ := chassis.FromContext(ctx)
		caller := toolkit.Caller{Name: id.Caller, Fingerprint: id.Fingerprint}
		switch id.Path {
		case chassis.Static, chassis.JWT, chassis.Anonymous:
			ctx, caller.Service = forge.WithToken(ctx, serviceToken()), true
		}
		next.ServeHTTP(w, r.WithContext(toolkit.WithCaller(ctx, caller)))
	})
}

// A digest stands for a secret, or for a text of any length, as the key of a map.
type digest [sha256.Size]byte

// whoIs tells callers apart. One caller may hold several tokens, and two may go by one name.
func whoIs(ctx context.Context) digest {
	id, _ := chassis.FromContext(ctx)
	var name, address string
	switch {
	case id.Subject != "":
	case id.Caller != "": // from a trusted proxy
		name = id.Caller
	case id.Path == chassis.Anonymous:
		address = id.Remote
	}
	return sha256.Sum256(fmt.Appendf(nil, "%q", []string{string(id.Path), id.Issuer, id.Subject, name, address}))
}
