package signin

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"golang.org/x/crypto/chacha20poly1305"
)

// Format 1 is this prefix and, in base64url, a random nonce and the XChaCha20-Poly1305 box of an
// [envelope] as JSON. Clients keep these for months: a change of any sealed struct that old ones
// do not survive needs a new prefix, and a reader for this one.
const prefix = "gmcp1_"

// A Key seals and opens.
type Key = [chacha20poly1305.KeySize]byte

// Sealed reports whether a token has the shape of one of ours.
func Sealed(token string) bool { return strings.HasPrefix(token, prefix) }

// A purpose is a kind of sealed text, with what it holds and how long it lasts.
type purpose[T any] struct {
	name string
	life time.Duration
}

const day = 24 * time.Hour

var (
	clientIDs     = purpose[client]{"client", 400 * day}
	consentForms  = purpose[request]{"consent", 15 * time.Minute}
	states        = purpose[request]{"state", 15 * time.Minute}
	codes         = purpose[code]{"code", 5 * time.Minute}
	accessTokens  = purpose[Grant]{"access", time.Hour}
	refreshTokens = purpose[Grant]{"refresh", 90 * day} // or as long as the forge's, by default a month
)

type envelope[T any] struct {
	Expires int64 `json:"exp"`
	Body    T     `json:"body"`
}

// Why a text does not open.
var (
	ErrForeign = errors.New("it is not this server's, or not meant for this")
	ErrExpired = errors.New("it has expired")
)

// binding is what a text must be opened with again.
func (p purpose[T]) binding(s *Server) []byte {
	return []byte(prefix + "\x00" + p.name + "\x00" + s.URL)
}

func (p purpose[T]) seal(s *Server, body T) (string, error) {
	keys := s.Keys()
	if len(keys) == 0 {
		return "", errors.New("there is no usable GITEA_MCP_SIGNIN_KEY")
	}
	plain, err := json.Marshal(envelope[T]{time.Now().Add(p.life).Unix(), body})
	if err != nil {
		return "", err
	}
	box, _ := chacha20poly1305.NewX(keys[0][:]) // the size is right by its type
	nonce := make([]byte, box.NonceSize())
	rand.Read(nonce)
	return prefix + base64.RawURLEncoding.EncodeToString(box.Seal(nonce, nonce, plain, p.binding(s))), nil
}

func (p purpose[T]) open(s *Server, text string) (none T, _ error) {
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(strings.TrimPrefix(text, prefix))
	if err != nil || !Sealed(text) || len(sealed) < chacha20poly1305.NonceSizeX {
		return none, ErrForeign
	}
	for _, key := range s.Keys() {
		box, _ := chacha20poly1305.NewX(key[:])
		var e envelope[T]
		switch plain, err := box.Open(nil, sealed[:box.NonceSize()], sealed[box.NonceSize():], p.binding(s)); {
		case err != nil || json.Unmarshal(plain, &e) != nil:
		case time.Now().Unix() >= e.Expires:
			return none, ErrExpired
		default:
			return e.Body, nil
		}
	}
	return none, ErrForeign
}

// digest stands for a client's id or a cookie inside a sealed text. It is also PKCE's S256.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
