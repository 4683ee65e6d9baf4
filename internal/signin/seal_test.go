package signin

import (
	"errors"
	"flag"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func holding(address string, keys ...Key) *Server {
	return &Server{Options: Options{URL: address, Keys: func() []Key { return keys }}}
}

func TestATokenOpensOnlyForItsPurposeKeyServerAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := holding(home, Key{1})
		token, _ := accessTokens.seal(s, Grant{Forge: "x"})
		refresh, _ := refreshTokens.seal(s, Grant{Forge: "x"})
		open := func(s *Server, token string, want error) {
			t.Helper()
			if _, err := s.Open(token); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		open(holding(home, Key{2}, Key{1}), token, nil)
		open(holding(home, Key{2}), token, ErrForeign)
		open(holding(home), token, ErrForeign)
		open(holding(home+"/other", Key{1}), token, ErrForeign)
		open(s, refresh, ErrForeign)
		time.Sleep(time.Hour)
		open(s, token, ErrExpired)
	})
}

func TestAnyChangeToATokenSpoilsIt(t *testing.T) {
	s := holding(home, Key{1})
	rapid.Check(t, func(t *rapid.T) {
		grant := Grant{Forge: rapid.String().Draw(t, "forge"), ReadOnly: true}
		token, _ := accessTokens.seal(s, grant)
		if got, err := s.Open(token); err != nil || got != grant {
			t.Fatalf("got %+v, %v", got, err)
		}
		at := rapid.IntRange(0, len(token)-1).Draw(t, "at")
		spoilt := token[:at] + rapid.StringMatching(`[\w-]{0,2}`).Draw(t, "with") + token[at+1:]
		if _, err := s.Open(spoilt); err == nil && spoilt != token {
			t.Fatalf("%s opens", spoilt)
		}
	})
}

// These were sealed by the first release, and every later one must open them.
func TestFormat1Opens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // in which it is the year 2000, so that they have not expired
		s, want := holding(home, Key{1}), Grant{"digest", "token", true}
		if c, err := clientIDs.open(s, "gmcp1_WJzw99FSqmWPRdc5e_ob7ZyPxR7f0Remlq_WEFReyFYp2rv2P9hZKwb0PJwxfARMgSOJYnTHyXUgij16l5SPsx9rxgurQG9hQwSIh71VWRgkqdlGwKN0BO0TbqPBvw-mTbprtIPetWYdPRuuFff17v_dCMR4ZuA-VEGo0UAJAh0VSALEJcyDPuzpk5B1Slyp2w"); err != nil || c.Name != "Ann" || !c.registered(redirect) {
			t.Errorf("client: %+v, %v", c, err)
		}
		if g, err := accessTokens.open(s, "gmcp1_FCx-fGIiURJTVJFcSk7JL5A0GUPkWVgYba6xdjERPxvO1NbWFz959OKCUZ9s9qyue29PQO_XD7Jb7gZNpsV1rja0pSqaeUc9IehRDXLxbN-EmZbbM7IiUAO8WKMiS1G49uOSbnPQ_gN8gBeHR1Zmrbpm59jhMA"); err != nil || g != want {
			t.Errorf("access: %+v, %v", g, err)
		}
		if g, err := refreshTokens.open(s, "gmcp1_uXoGo319hjYjSmQW_SPIlUTrNNed1bJ5-osi61mjlzMP_GnuDTXxFhUP3z8SJKFTD5C-F8Z-jcC-Sa-cA7rImX96zT4LpK_7AMUSOUwkjPSvcehZCkyTuax6VvGJcfp8tO8qqVStMOEwi7Xlv4Mqp_fTPL3j1g"); err != nil || g != want {
			t.Errorf("refresh: %+v, %v", g, err)
		}
	})
}
