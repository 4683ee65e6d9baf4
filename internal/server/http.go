package server

import (
	"io"
	"net/http"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

// Door says who may come in over HTTP, and as whom the forge sees them.
type Door struct {
	Guard        *chassis.Guard
	ServiceToken func() string
	Origins      []string // spelled as browsers send them
	PublicURL    string   // this server's address behind a proxy, if it has one
}

// Handler returns the routes. A request to /mcp passes the checks in the order
// Host, Origin, credential, and only then is its body read.
func (s *Server) Handler(door Door) http.Handler {
	endpoint := checkHost(door.PublicURL,
		checkOrigin(door.Origins,
			door.Guard.Wrap(
				asCaller(door.ServiceToken, s.streamable()))))

	mux := http.NewServeMux()
	mux.Handle("/mcp", endpoint)
	mux.Handle("/mcp/{$}", endpoint)
	mux.HandleFunc("GET /healthz", health)
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Not found: the MCP endpoint is /mcp.", http.StatusNotFound)
	})
	return mux
}

// asCaller turns the identity that the guard admitted into what tools need: a
// caller to name, and a credential for the forge.
func asCaller(serviceToken func() string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, _ := chassis.FromContext(r.Context())
		ctx := toolkit.WithCaller(r.Context(), toolkit.Caller{Name: id.Caller, Fingerprint: id.Fingerprint, Service: true})
		next.ServeHTTP(w, r.WithContext(forge.WithToken(ctx, serviceToken())))
	})
}

// health says that the process is alive. It does not ask the forge, whose
// outage a restart of this server would not cure.
func health(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, `{"ok":true,"jwt":{"status":"disabled"}}`+"\n")
}
