// Package signin lets people sign in with their forge account. It is the OAuth 2.1 authorization
// server that MCP clients see, and the forge does the logging in:
//
//	client ─ /oauth/authorize ─ consent ─ the forge's login ─ /oauth/callback ─ client ─ /oauth/token
//
// Nothing is stored. Whatever a later step needs travels sealed, so any replica serves any step,
// and the client never sees the forge's tokens. A code is good once because it holds the forge's
// own, still unredeemed.
package signin

import (
	"cmp"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"gitea-mcp/internal/forge"
)

// MetadataPath is where clients look for the endpoints.
const MetadataPath = "/.well-known/oauth-authorization-server"

const callbackPath = "/oauth/callback"

// Options configure a [Server].
type Options struct {
	URL         string // this server's public address, with no final slash: the issuer
	Forge       *forge.Client
	Application forge.Application
	Keys        func() []Key // the first seals, and any opens
	Log         *slog.Logger
}

// A Server serves [MetadataPath] and all below /oauth/.
type Server struct {
	Options
	http.Handler
	documents *documents
}

// New returns a server. It makes no request.
func New(o Options) *Server {
	o.Log = cmp.Or(o.Log, slog.Default())
	s := &Server{Options: o, documents: newDocuments(nil)}
	mux := http.NewServeMux()
	for _, path := range []string{MetadataPath, MetadataPath + "/"} { // an issuer with a path has it after this one
		mux.Handle(path, s.endpoint(http.MethodGet, s.metadata))
	}
	mux.Handle("/oauth/register", s.endpoint(http.MethodPost, s.register))
	mux.Handle("/oauth/token", s.endpoint(http.MethodPost, s.token))
	mux.Handle("GET /oauth/authorize", s.step(s.authorize))
	mux.Handle("POST /oauth/consent", http.NewCrossOriginProtection().Handler(s.step(s.consent)))
	mux.Handle("GET "+callbackPath, s.step(s.callback))
	s.Handler = http.MaxBytesHandler(mux, 32<<10)
	return s
}

// Application is the forge's OAuth application for a server at a public address.
func Application(publicURL, id string, secret func() string) forge.Application {
	return forge.Application{ID: id, Secret: secret, Redirect: publicURL + callbackPath}
}

// The scopes that a client may be granted.
const (
	readScope  = "read"
	writeScope = "write"
)

// Scopes are those that a client should ask for.
func Scopes() []string { return []string{readScope, writeScope} }

// asksOnlyToRead reads a request's scope. Clients add scopes of other servers, which grant nothing here.
func asksOnlyToRead(scope string) bool {
	words := strings.Fields(scope)
	return slices.Contains(words, readScope) && !slices.Contains(words, writeScope)
}

func (s *Server) metadata(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, struct {
		Issuer        string   `json:"issuer"`
		Authorization string   `json:"authorization_endpoint"`
		Token         string   `json:"token_endpoint"`
		Registration  string   `json:"registration_endpoint"`
		Scopes        []string `json:"scopes_supported"`
		Responses     []string `json:"response_types_supported"`
		Modes         []string `json:"response_modes_supported"`
		Grants        []string `json:"grant_types_supported"`
		AuthMethods   []string `json:"token_endpoint_auth_methods_supported"`
		Challenges    []string `json:"code_challenge_methods_supported"`
		Documents     bool     `json:"client_id_metadata_document_supported"`
		NamesIssuer   bool     `json:"authorization_response_iss_parameter_supported"`
	}{
		s.URL, s.URL + "/oauth/authorize", s.URL + "/oauth/token", s.URL + "/oauth/register",
		Scopes(), []string{"code"}, []string{"query"}, grantTypes(), []string{"none"}, []string{"S256"}, true, true,
	})
}

// checkResource takes this server's address with or without /mcp. Some clients send none.
func (s *Server) checkResource(resources []string) error {
	for _, resource := range resources {
		if !strings.EqualFold(strings.TrimSuffix(strings.TrimSuffix(resource, "/"), "/mcp"), s.URL) {
			return problem{"invalid_target", "this server issues tokens only for " + s.URL + "/mcp"}
		}
	}
	return nil
}

// checkSingle refuses a parameter that is given twice, which two readers could take differently.
func checkSingle(form url.Values) error {
	for name, values := range form {
		if len(values) > 1 && name != "resource" {
			return problem{"invalid_request", "a parameter is given twice"}
		}
	}
	return nil
}

// A problem is an OAuth error. It holds nothing that a caller sent.
type problem struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (p problem) Error() string { return p.Code + ": " + p.Description }

func (p problem) status() int {
	switch p.Code {
	case "invalid_client":
		return http.StatusUnauthorized
	case "server_error":
		return http.StatusInternalServerError
	case "temporarily_unavailable":
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

// problemOf logs a failure, and words it for the client.
func (s *Server) problemOf(r *http.Request, err error) problem {
	p, known := errors.AsType[problem](err)
	if _, ofForge := errors.AsType[*forge.Error](err); !known && ofForge {
		p = problem{"temporarily_unavailable", "the forge does not answer as it should; try again"}
	} else if !known {
		p = problem{"server_error", "sign-in is not set up rightly; its operator can run gitea-mcp doctor"}
	}
	s.Log.WarnContext(r.Context(), "mcp signin failed", "path", r.URL.Path, "error", p.Code, "detail", forge.Words(err))
	return p
}

type handler func(http.ResponseWriter, *http.Request) error

// endpoint is a route that programs call. It uses no cookie, so the pages of any origin may too.
func (s *Server) endpoint(method string, serve handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		switch r.Method {
		case method:
			if err := serve(w, r); err != nil {
				p := s.problemOf(r, err)
				_ = writeJSON(w, p.status(), p)
			}
		case http.MethodOptions:
			w.Header().Set("Access-Control-Allow-Headers", "*, Authorization")
			w.WriteHeader(http.StatusNoContent)
		default:
			w.Header().Set("Allow", method)
			_ = writeJSON(w, http.StatusMethodNotAllowed, problem{"invalid_request", "use " + method})
		}
	})
}

func writeJSON[T any](w http.ResponseWriter, status int, document T) error {
	text, err := json.Marshal(document)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
		_, _ = w.Write(text) // fails only if the client has left
	}
	return err
}
