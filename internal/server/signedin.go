package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/signin"
	"gitea-mcp/internal/toolkit"
)

// SignedIn is the way in for the tokens that sign-in has issued.
type SignedIn struct {
	issuer   *signin.Server
	accounts *accounts
}

// NewSignedIn returns a way in that asks me, which is [forge.Client.Me], whether the forge still honours a grant.
func NewSignedIn(issuer *signin.Server, me func(context.Context) (forge.Account, error)) SignedIn {
	return SignedIn{issuer, newAccounts(me)}
}

// Takes implements [chassis.Way].
func (SignedIn) Takes(token string) bool { return signin.Sealed(token) }

// Admit implements [chassis.Way]. The forge sees the person's own token, from inside this one.
func (w SignedIn) Admit(ctx context.Context, token string) (context.Context, chassis.Identity, error) {
	invalid := func(detail string) (context.Context, chassis.Identity, error) {
		return ctx, chassis.Identity{}, &chassis.Refusal{Reason: "signin_invalid", Detail: detail, Advice: "this token is no longer good, or never was; refresh it, or sign in again."}
	}
	grant, err := w.issuer.Open(token)
	if errors.Is(err, signin.ErrExpired) {
		return invalid("expired")
	} else if err != nil {
		return invalid("foreign")
	}
	admitted, id, err := w.accounts.admit(ctx, grant.Forge, "signin")
	if err != nil && !errors.Is(err, chassis.ErrUnavailable) {
		return invalid("revoked")
	}
	if grant.ReadOnly {
		admitted = toolkit.WithOnlyReading(admitted)
	}
	return admitted, id, err
}

// admitScope answers a write under a read-only grant with the challenge that has a client ask for
// more. The registry would refuse it in any case.
func (s *Server) admitScope(w http.ResponseWriter, r *http.Request, body []byte, door Door) bool {
	if !toolkit.OnlyReads(r.Context()) {
		return true
	}
	requests, _ := requestsIn(body) // the SDK will say what is wrong with it
	if !slices.ContainsFunc(requests, func(req *jsonrpc.Request) bool {
		var call struct{ Name string }
		_ = json.Unmarshal(req.Params, &call)
		tool, known := s.tools.Lookup(call.Name)
		return req.Method == "tools/call" && known && !tool.ReadOnly
	}) {
		return true
	}
	w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q, resource_metadata=%q`,
		strings.Join(signin.Scopes(), " "), door.PublicURL+chassis.MetadataPath))
	http.Error(w, "Forbidden: this tool writes, and the sign-in is read-only; sign in again, and allow writing.", http.StatusForbidden)
	return false
}
