package server

import (
	"context"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"gitea-mcp/chassis"
)

// Failed checks are allowed so many at once, and then so many a second.
const (
	addressBurst, addressRate = 20, 1
	totalBurst, totalRate     = 200, 10
	strangersAtOnce           = 4
)

// strangers bounds the checks of tokens that the forge has never accepted.
// Only a check that fails is charged, so any number of right tokens get in.
type strangers struct {
	turns     *semaphore.Weighted // bounds the checks that have begun but are not charged yet
	total     *rate.Limiter
	byAddress buckets[string]
}

func newStrangers() *strangers {
	return &strangers{semaphore.NewWeighted(strangersAtOnce), rate.NewLimiter(totalRate, totalBurst), newBuckets[string](addressRate, addressBurst)}
}

// enter waits for the turn of one check. Call leave when it has ended.
func (s *strangers) enter(ctx context.Context) (leave func(passed bool), _ error) {
	if s.turns.Acquire(ctx, 1) != nil {
		return nil, forgeUnavailable("", "the forge is slow to check tokens; try again.")
	}
	address := s.byAddress.of(chassis.RemoteFrom(ctx))
	if address.Tokens() < 1 || s.total.Tokens() < 1 {
		s.turns.Release(1)
		return nil, forgeUnavailable("too_many_failures", "too many tokens have failed their check just now; try again.")
	}
	return func(passed bool) {
		if !passed {
			address.Reserve()
			s.total.Reserve()
		}
		s.turns.Release(1)
	}, nil
}
