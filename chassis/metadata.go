package chassis

import (
	"context"
	"encoding/json"
	"net/http"
)

// MetadataPath is where clients look for a [Metadata]: first with the MCP endpoint's path after it,
// then by itself. Serve both.
const MetadataPath = "/.well-known/oauth-protected-resource"

// Metadata serves the protected resource document of RFC 9728, which tells a client where to sign in.
type Metadata struct {
	// Resource is the public URL of the MCP endpoint.
	Resource string

	// AuthorizationServers lists issuers, each as it spells itself: see [Validator.Spelling].
	AuthorizationServers func(context.Context) []string

	// Scopes are those that a client should ask for.
	Scopes []string
}

// ServeHTTP answers the pages of any origin too: the document is public.
func (m Metadata) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	switch r.Method {
	case http.MethodOptions:
		w.Header().Set("Access-Control-Allow-Headers", "*")
		w.WriteHeader(http.StatusNoContent)
	case http.MethodGet, http.MethodHead:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(struct { // fails only if the client has left
			Resource string   `json:"resource"`
			Servers  []string `json:"authorization_servers"`
			Scopes   []string `json:"scopes_supported,omitempty"`
			Methods  []string `json:"bearer_methods_supported"`
		}{m.Resource, m.AuthorizationServers(r.Context()), m.Scopes, []string{"header"}})
	default:
		w.Header().Set("Allow", "GET, HEAD, OPTIONS")
		http.Error(w, http.StatusText(http.StatusMethodNotAllowed), http.StatusMethodNotAllowed)
	}
}
