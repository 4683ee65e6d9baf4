package main

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"gitea-mcp/internal/forgetest"
)

// distance is what a request to a hosted forge takes beyond the forge's own work.
const distance = 20 * time.Millisecond

// A wire stands between a server and the forge. It delays each request, and counts them.
type wire struct {
	*forgetest.Proxy

	mu    sync.Mutex
	spans []span
}

type span struct{ start, end time.Time }

func newWire(forge *forgetest.Forge) *wire {
	w := &wire{Proxy: forge.NewProxy()}
	w.SetHook(func(out http.ResponseWriter, r *http.Request, forge http.Handler) {
		start := time.Now()
		time.Sleep(distance)
		// Until the reply has begun, nothing can have been sent because of it.
		w.mu.Lock()
		w.spans = append(w.spans, span{start, time.Now()})
		w.mu.Unlock()
		forge.ServeHTTP(out, r)
	})
	return w
}

// traffic is what a call asked of the forge.
type traffic struct{ requests, roundTrips int }

// take counts since the last time. Round trips are the longest chain of requests of which each began
// at least the delay after the one before.
func (w *wire) take() traffic {
	w.Take()
	w.mu.Lock()
	spans := w.spans
	w.spans = nil
	w.mu.Unlock()
	slices.SortFunc(spans, func(a, b span) int { return a.end.Compare(b.end) })
	t := traffic{requests: len(spans)}
	var free time.Time
	for _, s := range spans {
		if !s.start.Before(free) {
			t.roundTrips, free = t.roundTrips+1, s.end
		}
	}
	return t
}
