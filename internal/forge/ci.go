package forge

import (
	"cmp"
	"context"
	"slices"
	"time"

	gitea "gitea.dev/sdk"
)

// A CIState sums up the checks of a commit.
type CIState string

// The states of a commit's CI.
const (
	CISuccess CIState = "success" // every check succeeded or was skipped, and one succeeded
	CIPending CIState = "pending"
	CIFailure CIState = "failure"
	CINone    CIState = "none"    // no check, or only skipped ones
	CIUnknown CIState = "unknown" // the checks could not be read
)

// CI is the one reading of a commit's statuses that every tool shares.
type CI struct {
	State  CIState
	Checks []*gitea.Status // the latest of each context, by name
	Since  time.Time       // when the first status was posted
}

// CI reads every status of a commit, given by its full id. The forge's own combined status is of
// no use: it sums up one page only, counts a warning as success, and prefers a branch to the commit.
func (c *Client) CI(ctx context.Context, repo Repo, commit string) (CI, error) {
	history, err := List(func(o gitea.ListOptions) ([]*gitea.Status, *gitea.Response, error) {
		// Despite its name this order is oldest first, so that a new status shifts no page.
		return get[[]*gitea.Status](ctx, c, repo.route("statuses", commit)+"?sort=highestindex&"+pageQuery(o))
	}).All()
	if err != nil {
		return CI{State: CIUnknown}, err
	}
	return Combine(history), nil
}

// Combine sums up a history of statuses, in any order.
func Combine(history []*gitea.Status) CI {
	ci := CI{State: CINone}
	for _, s := range history {
		if ci.Since.IsZero() || s.Created.Before(ci.Since) {
			ci.Since = s.Created
		}
	}
	newestFirst := slices.SortedFunc(slices.Values(history), func(a, b *gitea.Status) int {
		return cmp.Or(cmp.Compare(a.Context, b.Context), cmp.Compare(b.ID, a.ID))
	})
	ci.Checks = slices.CompactFunc(newestFirst, func(a, b *gitea.Status) bool { return a.Context == b.Context })
	for _, state := range []CIState{CISuccess, CIPending, CIFailure} { // the worst wins
		if len(ci.In(state)) > 0 {
			ci.State = state
		}
	}
	return ci
}

// In returns the checks that are in a state.
func (ci CI) In(state CIState) []*gitea.Status {
	return slices.DeleteFunc(slices.Clone(ci.Checks), func(s *gitea.Status) bool { return StateOf(s) != state })
}

// StateOf is what one check adds to the whole. The forge accepts any word as a state.
func StateOf(s *gitea.Status) CIState {
	switch s.State {
	case gitea.StatusSuccess:
		return CISuccess
	case "skipped":
		return CINone
	case gitea.StatusFailure, gitea.StatusError, gitea.StatusWarning:
		return CIFailure
	}
	return CIPending
}
