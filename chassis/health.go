package chassis

import (
	"cmp"
	"context"
	"time"
)

// healthWait is below a second, which is all that Kubernetes gives a probe by default.
const healthWait = 500 * time.Millisecond

// Health is the state of the issuers, fit to be shown to anyone.
type Health struct {
	Status    string `json:"status"`               // disabled, enabled or degraded
	LastError string `json:"last_error,omitempty"` // holds no address; the log has the rest
	Usable    bool   `json:"-"`                    // the tokens of at least one issuer can be checked
}

// Health tries the issuers that are due, and waits for them only briefly.
// The status is degraded until every issuer has given its keys once.
func (v *Validator) Health(ctx context.Context) Health {
	if len(v.issuers) == 0 {
		return Health{Status: "disabled"}
	}
	ctx, cancel := context.WithTimeout(ctx, healthWait)
	defer cancel()
	for _, i := range v.issuers {
		i.update(false) // all at once
	}
	h := Health{Status: "enabled"}
	for _, i := range v.issuers {
		s := i.current(ctx, false)
		if h.LastError = cmp.Or(h.LastError, i.Off, s.failure); s.keys == nil {
			h.Status = "degraded"
		} else {
			h.Usable = true
		}
	}
	if h.Status == "degraded" {
		h.LastError = cmp.Or(h.LastError, "an issuer has not answered yet")
	}
	return h
}

// Ready reports whether every issuer has resolved, as [Validator.Health] finds. With none, it is true.
func (v *Validator) Ready(ctx context.Context) bool { return v.Health(ctx).Status != "degraded" }

// Spelling returns an issuer's URL as the issuer itself writes it, which clients compare byte for byte.
// Until it has answered, that is the URL as given.
func (v *Validator) Spelling(ctx context.Context, url string) string {
	if i := v.find(url); i != nil {
		return cmp.Or(i.current(ctx, false).Issuer, url)
	}
	return url
}
