package parallel

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestACrowdSharesWorkButNoAnswerIsOlderThanItsQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Shuttle[string, time.Time]
		var runs atomic.Int64
		var callers sync.WaitGroup
		for range 100 {
			time.Sleep(time.Millisecond)
			callers.Go(func() {
				asked := time.Now()
				began, err := s.Do(t.Context(), "key", func(context.Context) (time.Time, error) {
					runs.Add(1)
					defer time.Sleep(40 * time.Millisecond)
					return time.Now(), nil
				})
				if err != nil || began.Before(asked) {
					t.Errorf("asked at %v, answered as of %v: %v", asked, began, err)
				}
			})
		}
		callers.Wait()
		synctest.Wait()
		if runs.Load() > 20 || len(s.lines) > 0 {
			t.Errorf("%d runs for 100 callers, %d lines left", runs.Load(), len(s.lines))
		}
	})
}
