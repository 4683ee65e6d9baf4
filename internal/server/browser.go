package server

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// checkHost stops DNS rebinding, by which a web page reaches a loopback port
// under a name of its own. A proxy on the same machine looks just the same, so
// the public name passes.
func checkHost(publicURL string, next http.Handler) http.Handler {
	var public string
	if u, err := url.Parse(publicURL); err == nil {
		public = u.Hostname()
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
		if local != nil && local.IP.IsLoopback() && !namesThisMachine(host) && host != public {
			http.Error(w, fmt.Sprintf("Forbidden: the Host %q is not a name of this server. "+
				"Behind a proxy, set MCP_RESOURCE_URL to the public address.", r.Host), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func namesThisMachine(host string) bool {
	ip := net.ParseIP(host)
	return host == "localhost" || ip.IsLoopback() || ip.IsUnspecified()
}

// checkOrigin lets in the pages of the listed origins, and whatever is not a
// browser. It answers their preflights, which never carry a credential.
func checkOrigin(allowed []string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Add("Vary", "Origin")
		origin := r.Header.Get("Origin")
		if origin == "" {
			next.ServeHTTP(w, r)
			return
		}
		if !slices.Contains(allowed, strings.ToLower(origin)) {
			http.Error(w, fmt.Sprintf("Forbidden: the Origin %q is not in GITEA_MCP_ORIGIN_ALLOWLIST.", origin), http.StatusForbidden)
			return
		}
		h.Set("Access-Control-Allow-Origin", origin)
		if r.Method != http.MethodOptions {
			h.Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
			next.ServeHTTP(w, r)
			return
		}
		// Clients try GET and DELETE too, and must be able to read the 405.
		h.Set("Access-Control-Allow-Methods", "POST, GET, DELETE")
		// MCP's headers are an open set (Mcp-Param-*), and "*" would not cover Authorization.
		h.Set("Access-Control-Allow-Headers", strings.Join(r.Header.Values("Access-Control-Request-Headers"), ", "))
		h.Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	})
}
