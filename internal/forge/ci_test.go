package forge

import (
	"slices"
	"strings"
	"testing"
	"time"

	gitea "gitea.dev/sdk"
)

func TestTheWorstOfEachContextsLatestStatusDecides(t *testing.T) {
	for posted, want := range map[string]CIState{
		"":                              CINone,
		"a=skipped":                     CINone,
		"a=success b=skipped":           CISuccess,
		"a=failure a=success":           CISuccess,
		"a=success a=pending":           CIPending,
		"a=success b=whatever":          CIPending,
		"a=success b=warning":           CIFailure,
		"a=pending b=error c=success":   CIFailure,
		"a=success b=success a=failure": CIFailure,
	} {
		var history []*gitea.Status
		for i, status := range strings.Fields(posted) {
			context, state, _ := strings.Cut(status, "=")
			history = append(history, &gitea.Status{ID: int64(i), Context: context, State: gitea.StatusState(state), Created: time.Unix(int64(i), 0)})
		}
		for range 2 {
			if ci := Combine(history); ci.State != want || len(history) > 0 && ci.Since.Unix() != 0 {
				t.Errorf("%q: %s since %v, want %s since the first", posted, ci.State, ci.Since, want)
			}
			slices.Reverse(history)
		}
	}
}
