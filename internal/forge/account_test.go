package forge

import (
	"net/http"
	"testing"
	"time"
)

func TestAnActionsJobIsNoAccount(t *testing.T) {
	m := newMockForge(t, time.Minute, answering(http.StatusOK, `{"sub":"-2","preferred_username":"gitea-actions"}`))
	if me, err := m.Me(WithToken(t.Context(), "job")); !HasStatus(err, http.StatusUnauthorized) {
		t.Errorf("got %v, %v; want a 401", me, err)
	}
}
