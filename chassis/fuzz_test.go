package chassis_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"gitea-mcp/chassis"
)

// spy is a way in that takes every token it is offered, and admits none.
type spy struct{ offered []string }

func (*spy) Takes(string) bool { return true }

func (s *spy) Admit(ctx context.Context, token string) (context.Context, chassis.Identity, error) {
	s.offered = append(s.offered, token)
	return ctx, chassis.Identity{}, &chassis.Refusal{Reason: "spied"}
}

func FuzzAHeaderIsTriedOnOnePathAndNeverFallsBack(f *testing.F) {
	for _, seed := range []string{"", secret, "bearer " + secret, "TOKEN\t" + secret + " ", "Bearer " + aJWT, "Bearer ey..", "Basic x", "Bearer a\r\nb", "Bearer " + strings.Repeat("a", 40)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		way := new(spy)
		// Anonymous requests get in, so a fallback would show. The issuer is off, and is never asked.
		d := openDoor(t, chassis.Options{StaticToken: static, Anonymous: true, Ways: []chassis.Way{way}},
			chassis.ValidatorOptions{Issuers: []chassis.Issuer{{URL: "x", Off: "for the test"}}})
		id, w := d.knock(otherPeer, "Authorization: "+header)

		words := strings.Fields(header)
		right := len(words) == 2 && words[1] == secret && (strings.EqualFold(words[0], "bearer") || strings.EqualFold(words[0], "token"))
		if right != (id != nil) || right && id.Path != chassis.Static || !right && w.Code != http.StatusUnauthorized {
			t.Errorf("identity %+v, status %d", id, w.Code)
		}
		if tried := len(way.offered) + strings.Count(d.log.String(), "token_type=jwt") + strings.Count(d.log.String(), "accepted"); tried > 1 {
			t.Errorf("tried on %d paths", tried)
		}
		d.wantLog(t, "\n", 2) // the issuer, and the decision
		d.wantLog(t, secret, 0)
	})
}
