package parallel

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestMapRunsTogetherAndKeepsOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got, err := Map([]time.Duration{3, 1, 2}, func(d time.Duration) (int, error) { time.Sleep(d); return int(d), nil })
		if err != nil || !slices.Equal(got, []int{3, 1, 2}) || time.Since(start) != 3 {
			t.Errorf("got %v, %v after %v", got, err, time.Since(start))
		}
	})
}

func TestFirstFailureInTheListWinsEvenAPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := Run(func() error { return nil }, func() error { time.Sleep(time.Second); panic("late") }, func() error { return io.EOF })
		if p, ok := errors.AsType[*Panic](err); !ok || p.Value != "late" {
			t.Errorf("got %v", err)
		}
	})
}

func TestKeyHasOneHolderAndWaitingEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turns Turns[string]
		start := time.Now()
		_, err := Map([]string{"a", "a", "b", "a"}, func(key string) (string, error) {
			done, err := turns.Take(t.Context(), key)
			if err == nil {
				time.Sleep(time.Second)
				done()
			}
			return key, err
		})
		if err != nil || time.Since(start) != 3*time.Second {
			t.Errorf("three turns took %v: %v", time.Since(start), err)
		}
		done, _ := turns.Take(t.Context(), "a")
		defer done()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := turns.Take(ctx, "a"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("waiting for a held key: %v", err)
		}
	})
}
