package parallel

import (
	"context"
	"sync"
)

// shuttles is how many runs for one key may be under way before callers wait to share the next.
const shuttles = 4

// A Shuttle lets a crowd that asks the same question share the work of answering it. Unlike with
// singleflight, nobody joins work that began before they asked, so no answer is older than its question.
// The zero value is ready.
type Shuttle[K comparable, V any] struct {
	mu    sync.Mutex
	lines map[K]*line[V]
}

type line[V any] struct {
	running int
	next    *ride[V] // not yet begun
}

type ride[V any] struct {
	work  func() (V, error)
	done  chan struct{}
	value V
	err   error
}

// Do returns the result of work, or of that of another caller with the same key.
// The work goes on if ctx ends, since others may be waiting for it.
func (s *Shuttle[K, V]) Do(ctx context.Context, key K, work func(context.Context) (V, error)) (none V, _ error) {
	s.mu.Lock()
	if s.lines == nil {
		s.lines = map[K]*line[V]{}
	}
	if s.lines[key] == nil {
		s.lines[key] = &line[V]{}
	}
	l := s.lines[key]
	if l.next == nil {
		l.next = &ride[V]{work: func() (V, error) { return work(context.WithoutCancel(ctx)) }, done: make(chan struct{})}
	}
	r := l.next
	s.dispatch(key, l)
	s.mu.Unlock()

	select {
	case <-r.done:
		return r.value, r.err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// dispatch begins the next ride if there is room, and forgets a line that is idle.
func (s *Shuttle[K, V]) dispatch(key K, l *line[V]) {
	r := l.next
	if r == nil && l.running == 0 {
		delete(s.lines, key)
	}
	if r == nil || l.running == shuttles {
		return
	}
	l.next, l.running = nil, l.running+1
	go func() {
		r.err = Safely(func() (err error) {
			r.value, err = r.work()
			return err
		})
		close(r.done)
		s.mu.Lock()
		defer s.mu.Unlock()
		l.running--
		s.dispatch(key, l)
	}()
}
