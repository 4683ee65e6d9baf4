package chassis

import (
	"context"
	"log/slog"
	"regexp"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	fetchTimeout = 10 * time.Second
	patience     = 2 * time.Second // how long after its start a fetch is waited for
)

// An issuer keeps the keys of an [Issuer] fresh, and spares it needless requests.
type issuer struct {
	Issuer
	subjects       *regexp.Regexp
	refresh, retry time.Duration
	log            *slog.Logger

	mu       sync.Mutex
	state    state
	fetching *fetch
	doubted  time.Time // when a token last made us fetch keys that were still fresh
}

// state is what the last fetches left.
type state struct {
	discovery
	keys    *keySet // nil until a fetch succeeds
	failure string  // of the last fetch, if it failed
	at      time.Time
}

type fetch struct {
	began time.Time
	done  chan struct{}
}

// verify checks a token's signature.
func (i *issuer) verify(ctx context.Context, token string, signed *jwt.JSONWebToken) error {
	s := i.current(ctx, false)
	if s.keys.verify(token, signed) {
		return nil
	}
	// The issuer may have rotated its key, even under the same id.
	seen := s.keys
	if s = i.current(ctx, seen != nil); s.keys != seen && s.keys.verify(token, signed) {
		return nil
	}
	switch {
	case s.keys.knows(signed):
		return invalid("signature")
	case s.keys != nil && s.failure == "":
		return invalid("unknown_key")
	}
	return &Refusal{Reason: "jwt_dex_unavailable", Advice: "the token's issuer cannot be reached; try again.", Err: ErrUnavailable}
}

// current returns the state, after any fetch that is due or under way. With doubt, one is due
// even though the keys are fresh; without, fresh keys wait for nothing.
func (i *issuer) current(ctx context.Context, doubt bool) state {
	s, f := i.update(doubt)
	if f == nil || !doubt && s.keys != nil && s.failure == "" && time.Since(s.at) < i.refresh {
		return s
	}
	select {
	case <-f.done:
		i.mu.Lock()
		defer i.mu.Unlock()
		return i.state
	case <-time.After(time.Until(f.began.Add(patience))):
	case <-ctx.Done():
	}
	if s.failure == "" {
		s.failure = "the issuer is slow to answer"
	}
	return s
}

// update starts a fetch if one is due, and returns the one that is under way.
func (i *issuer) update(doubt bool) (state, *fetch) {
	i.mu.Lock()
	defer i.mu.Unlock()
	age := time.Since(i.state.at)
	switch {
	case i.Off != "" || i.fetching != nil:
	case i.state.failure != "":
		if age >= i.retry {
			i.begin()
		}
	case i.state.keys == nil || age >= i.refresh:
		i.begin()
	case doubt && time.Since(i.doubted) >= i.retry: // anyone can make up a key id
		i.doubted = time.Now()
		i.begin()
	}
	return i.state, i.fetching
}

// begin fetches for everyone, so no caller's context bounds it.
func (i *issuer) begin() {
	f, before := &fetch{time.Now(), make(chan struct{})}, i.state
	i.fetching = f
	go func() {
		defer close(f.done)
		ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
		defer cancel()
		found, keys, err := i.fetchKeys(ctx, before.discovery)
		after := state{discovery: found, keys: keys, at: time.Now()}
		if err != nil {
			after.keys, after.failure = before.keys, err.summary
			i.log.Warn("jwt issuer unavailable", "issuer", i.URL, "error", err.Error(), "retry", i.retry.String())
		} else if before.keys == nil || before.failure != "" {
			i.log.Info("jwt issuer resolved", "issuer", found.Issuer, "keys", len(keys.keys), "refresh", i.refresh.String())
		}
		i.mu.Lock()
		defer i.mu.Unlock()
		i.state, i.fetching = after, nil
	}()
}
