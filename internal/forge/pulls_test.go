package forge

import (
	"slices"
	"testing"

	gitea "gitea.dev/sdk"
)

func TestATitleIsMarkedAsADraftOnce(t *testing.T) {
	for _, c := range []struct{ title, draft, ready string }{
		{"Fix", "WIP: Fix", "Fix"},
		{"wip: Fix", "wip: Fix", "Fix"},
		{"[WIP] WIP: Fix", "[WIP] WIP: Fix", "Fix"},
		{"Wipe the cache", "WIP: Wipe the cache", "Wipe the cache"},
	} {
		if draft, ready := DraftTitle(c.title, true), DraftTitle(c.title, false); draft != c.draft || ready != c.ready {
			t.Errorf("%q became %q and %q, want %q and %q", c.title, draft, ready, c.draft, c.ready)
		}
	}
}

func TestAReviewIsAwaitedUntilItIsSubmitted(t *testing.T) {
	by := func(name string, state gitea.ReviewStateType) *gitea.PullReview {
		return &gitea.PullReview{Reviewer: &gitea.User{UserName: name}, State: state}
	}
	got := Awaited([]*gitea.PullReview{
		by("answered", gitea.ReviewStateRequestReview), by("answered", gitea.ReviewStateComment),
		by("drafting", gitea.ReviewStateRequestReview), by("drafting", gitea.ReviewStatePending),
		by("again", gitea.ReviewStateApproved), by("again", gitea.ReviewStateRequestReview),
		{ReviewerTeam: &gitea.Team{Name: "writers"}, State: gitea.ReviewStateRequestReview},
	})
	if want := []string{"drafting", "again", "team:writers"}; !slices.Equal(got, want) {
		t.Errorf("awaited %q, want %q", got, want)
	}
}
