// Package wait paces a call that looks again and again until something happens.
package wait

import (
	"context"
	"time"
)

const shortest, longest = 100 * time.Millisecond, 2 * time.Second

type hurryKey struct{}

// WithHurry returns a context whose waits give up once hurry is closed, as at shutdown.
// Unlike a cancelled call, a hurried one still answers with what it knows.
func WithHurry(ctx context.Context, hurry <-chan struct{}) context.Context {
	return context.WithValue(ctx, hurryKey{}, hurry)
}

// A Wait has a deadline, and pauses that grow.
type Wait struct {
	deadline time.Time
	pause    time.Duration
	progress func(string)
}

// For starts a wait. progress hears what each pause is for.
func For(d time.Duration, progress func(string)) *Wait {
	return &Wait{time.Now().Add(d), shortest, progress}
}

// Again pauses, and reports whether to look again: not once the time is up, or the call is hurried or cancelled.
func (w *Wait) Again(ctx context.Context, what string) bool {
	left := time.Until(w.deadline)
	if left <= 0 {
		return false
	}
	w.progress(what)
	pause := min(w.pause, left)
	w.pause = min(w.pause*3/2, longest)
	return Sleep(ctx, pause)
}

// Sleep reports whether all of d passed before the call was hurried or cancelled.
func Sleep(ctx context.Context, d time.Duration) bool {
	hurry, _ := ctx.Value(hurryKey{}).(<-chan struct{})
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-hurry:
	case <-ctx.Done():
	}
	return false
}
