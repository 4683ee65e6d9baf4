package chassis

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"strings"
)

// Fingerprint names a token in logs without giving it away: the first 12 hex
// digits of its SHA-256. No token has no fingerprint.
func Fingerprint(token string) string {
	if token == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:6])
}

// A class says what a request presented, and so which way in it may try.
type class int

const (
	absent class = iota
	malformed
	staticToken
	jwtToken
	opaqueToken
)

type credential struct {
	class class
	token string // empty if absent or malformed
}

func (g *Guard) classify(h http.Header) credential {
	values := h.Values("Authorization")
	if len(values) == 0 {
		return credential{class: absent}
	}
	words := strings.Fields(values[0])
	if len(values) > 1 || len(words) != 2 || !isBearerScheme(words[0]) {
		return credential{class: malformed}
	}
	switch token := words[1]; {
	case g.opts.StaticToken != nil && sameSecret(token, g.opts.StaticToken()):
		return credential{staticToken, token}
	case hasJWTShape(token):
		return credential{jwtToken, token}
	default:
		return credential{opaqueToken, token}
	}
}

// tokenType is the token_type field of a rejection.
func (c credential) tokenType() string {
	switch {
	case c.token == "":
		return ""
	case c.class == jwtToken:
		return "jwt"
	default:
		return "opaque"
	}
}

func isBearerScheme(scheme string) bool {
	return strings.EqualFold(scheme, "Bearer") || strings.EqualFold(scheme, "token")
}

// sameSecret compares digests, so that not even the length shows in the timing.
func sameSecret(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

// hasJWTShape looks for three parts, of which the first is a JSON object: in
// base64, a brace and then a quote or a space begin with "ey" or "ew".
func hasJWTShape(token string) bool {
	return (strings.HasPrefix(token, "ey") || strings.HasPrefix(token, "ew")) && strings.Count(token, ".") == 2
}
