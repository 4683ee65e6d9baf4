package gate

import "time"

// lateness is how long after a push, or after a pull request is opened, the forge may post a status.
const lateness = 2 * time.Second

// A watch tells when the statuses of a commit can be believed. Our clock and the forge's need not
// agree, so each is only ever compared with itself.
type watch struct {
	reported bool      // the commit had a status
	since    time.Time // when we first saw it so
}

// left returns how much later a reading would have had to begin; zero or less if it is settled.
func (w *watch) left(r reading) time.Duration {
	if reported := len(r.CI.Checks) > 0; w.since.IsZero() || reported != w.reported {
		w.reported, w.since = reported, time.Now()
	}
	left := lateness - r.began.Sub(w.since)
	if r.atForge.IsZero() || r.pr.Created == nil {
		return left
	}
	age := min(r.atForge.Sub(*r.pr.Created), r.atForge.Sub(r.CI.Since))
	return min(left, lateness+time.Second-age) // the forge's times are cut to the second
}
