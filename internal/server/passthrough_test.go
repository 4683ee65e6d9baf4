package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/server"
)

// A registrar stands in for the forge's check of a token, on a clock that the test controls.
type registrar struct {
	answer error
	asked  int
}

func (r *registrar) me(context.Context) (forge.Account, error) {
	r.asked++
	return forge.Account{ID: 1, Login: "alice"}, r.answer
}

func admit(t *testing.T, way chassis.Way, token string) error {
	_, _, err := way.Admit(t.Context(), token)
	return err
}

var (
	forgeToken = strings.Repeat("a", 40)
	errRevoked = &forge.Error{Status: http.StatusUnauthorized}
)

func TestARevokedForgeTokenIsRefusedWithinAMinuteAndAnOutageIsNotARefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := new(registrar)
		way := server.NewPassthrough(r.me, false)
		if err := errors.Join(admit(t, way, forgeToken), admit(t, way, forgeToken)); err != nil || r.asked != 1 {
			t.Fatalf("%v after %d checks", err, r.asked)
		}
		r.answer = io.ErrUnexpectedEOF
		time.Sleep(time.Minute)
		if err := admit(t, way, forgeToken); !errors.Is(err, chassis.ErrUnavailable) {
			t.Errorf("during an outage: %v", err)
		}
		r.answer = errRevoked
		if err := admit(t, way, forgeToken); err == nil || errors.Is(err, chassis.ErrUnavailable) {
			t.Errorf("once revoked: %v", err)
		}
	})
}

func TestAFloodOfWrongForgeTokensIsBoundedAndLocksOutNobodyKnown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := new(registrar)
		way := server.NewPassthrough(r.me, false)
		_ = admit(t, way, forgeToken)
		time.Sleep(time.Minute)
		r.answer = errRevoked
		for n := range 1000 {
			if admit(t, way, fmt.Sprintf("%040x", n)) == nil {
				t.Fatal("a wrong token got in")
			}
		}
		r.answer = nil
		if err := admit(t, way, forgeToken); err != nil || r.asked > 25 {
			t.Errorf("%v after %d checks", err, r.asked)
		}
	})
}
