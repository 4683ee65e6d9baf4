package server

import (
	"encoding/json"
	"net/http"

	"gitea-mcp/chassis"
)

const healthPath = "/healthz"

// health says that the process is alive. Neither it nor ready asks the forge,
// whose outage no restart and no other replica would cure.
func (d Door) health(w http.ResponseWriter, r *http.Request) {
	writeHealth(w, true, d.JWT.Health(r.Context()))
}

// ready says whether anyone can get in. During shutdown, [Serve] answers in its place.
func (d Door) ready(w http.ResponseWriter, r *http.Request) {
	jwt := d.JWT.Health(r.Context())
	writeHealth(w, jwt.Usable || !d.OnlyJWT, jwt)
}

func writeHealth(w http.ResponseWriter, ok bool, jwt chassis.Health) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	if !ok {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(struct { // fails only if the client has left
		OK  bool           `json:"ok"`
		JWT chassis.Health `json:"jwt"`
	}{ok, jwt})
}
