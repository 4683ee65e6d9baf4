package chassis

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"sync"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const maxVerified = 4096

// A keySet is an issuer's keys as one fetch found them. A nil set knows and verifies nothing.
type keySet struct {
	keys []jose.JSONWebKey

	// A client sends one token many times, and a large RSA key makes each check slow.
	// What is remembered here goes with the keys that vouched for it.
	mu       sync.Mutex
	verified map[[sha256.Size]byte]bool
}

// newKeySet reads the keys one by one, since one of a kind that is not supported would spoil them all.
func newKeySet(published []json.RawMessage) *keySet {
	s := &keySet{verified: map[[sha256.Size]byte]bool{}}
	for _, text := range published {
		var key jose.JSONWebKey
		if json.Unmarshal(text, &key) == nil && key.IsPublic() && (key.Use == "" || key.Use == "sig") {
			s.keys = append(s.keys, key)
		}
	}
	return s
}

// knows reports whether the set has the key that a token names.
func (s *keySet) knows(signed *jwt.JSONWebToken) bool {
	return s != nil && slices.ContainsFunc(s.keys, func(k jose.JSONWebKey) bool { return k.KeyID == signed.Headers[0].KeyID })
}

func (s *keySet) verify(token string, signed *jwt.JSONWebToken) bool {
	if s == nil {
		return false
	}
	digest, header := sha256.Sum256([]byte(token)), signed.Headers[0]
	s.mu.Lock()
	ok := s.verified[digest]
	s.mu.Unlock()
	if ok {
		return true
	}
	if !slices.ContainsFunc(s.keys, func(k jose.JSONWebKey) bool {
		return (header.KeyID == "" || header.KeyID == k.KeyID) && (k.Algorithm == "" || k.Algorithm == header.Algorithm) && signed.Claims(k.Key) == nil
	}) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.verified) == maxVerified {
		clear(s.verified)
	}
	s.verified[digest] = true
	return true
}
