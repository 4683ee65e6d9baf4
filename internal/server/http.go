package server

import (
	"net/http"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/signin"
)

// Door says who may come in over HTTP, and as whom the forge sees them.
type Door struct {
	Guard        *chassis.Guard
	JWT          *chassis.Validator // the guard's, for the health routes
	OnlyJWT      bool               // nobody gets in without an issuer
	Metadata     *chassis.Metadata  // nil where clients cannot sign in
	SignIn       http.Handler       // nil where it is off
	ServiceToken func() string
	Origins      []string        // spelled as browsers send them
	PublicURL    string          // this server's address behind a proxy, if it has one
	RateLimit    int             // tool calls a minute for each caller; 0 is no limit
	SSE          bool            // also serve the older transport
	Stopping     <-chan struct{} // closed at shutdown, which ends its streams
}

// Handler returns the routes. A request for MCP passes the checks in the order
// Host, Origin, credential; only then is its body read, and its calls counted.
func (s *Server) Handler(door Door) http.Handler {
	guarded := func(transport http.Handler) http.Handler {
		return checkHost(door.PublicURL,
			checkOrigin(door.Origins,
				door.Guard.Wrap(
					asCaller(door.ServiceToken, transport))))
	}
	mux, limit := http.NewServeMux(), newRateLimit(door.RateLimit)

	streamable := guarded(s.streamable(door, limit))
	mux.Handle("/mcp", streamable)
	mux.Handle("/mcp/{$}", streamable)
	if door.SSE {
		mux.Handle("/sse", guarded(s.sse(door, limit)))
	} else {
		mux.Handle("/sse", notFound("the MCP endpoint is /mcp. For a client that speaks only HTTP+SSE, set GITEA_MCP_SSE."))
	}
	if door.Metadata != nil {
		mux.Handle(chassis.MetadataPath, door.Metadata)
		mux.Handle(chassis.MetadataPath+"/mcp", door.Metadata)
	}
	if door.SignIn != nil {
		for _, path := range []string{signin.MetadataPath, signin.MetadataPath + "/", "/oauth/"} {
			mux.Handle(path, checkHost(door.PublicURL, door.SignIn))
		}
	}
	mux.HandleFunc("GET "+healthPath, door.health)
	mux.HandleFunc("GET /readyz", door.ready)
	mux.Handle("/{$}", notFound("the MCP endpoint is /mcp."))
	return mux
}

func notFound(advice string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Not found: "+advice, http.StatusNotFound) }
}
