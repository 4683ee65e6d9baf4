package parallel

import (
	"context"
	"sync"
)

// Turns lets one caller at a time work on each key. The zero value is ready, and keeps nothing
// for a key that nobody holds.
type Turns[K comparable] struct{ held sync.Map }

// Take waits for the key's turn, which lasts until done is called.
func (t *Turns[K]) Take(ctx context.Context, key K) (done func(), _ error) {
	mine := make(chan struct{})
	for {
		theirs, taken := t.held.LoadOrStore(key, mine)
		if !taken {
			return func() {
				t.held.Delete(key)
				close(mine)
			}, nil
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
