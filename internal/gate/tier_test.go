package gate

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gitea-mcp/internal/policy"
)

func TestFromRiskUpATierMayOnlyBeGivenOrRaised(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, before, added, removed string
		refused                      bool
	}{
		{"classify", "bug", "risk/low", "", false},
		{"other labels", "risk/high bug", "risky low", "bug", false},
		{"the same again", "risk/high", "risk/high", "", false},
		{"remove a tier that is not there", "risk/high", "", "risk/low", false},
		{"add a higher", "risk/low", "risk/medium", "", false},
		{"swap for a higher", "risk/high", "risk/critical", "risk/high", false},
		{"anything is above low", "risk/low", "risk/legal", "risk/low", false},
		{"swap two for one above both", "risk/low risk/medium", "risk/high", "risk/low risk/medium", false},

		{"remove", "risk/high", "", "risk/high", true},
		{"remove low", "risk/low", "", "risk/low", true},
		{"remove one of two", "risk/low risk/high", "", "risk/high", true},
		{"remove in other letters", "RISK/High", "", "RISK/High", true},
		{"swap for no tier", "risk/low", "bug", "risk/low", true},
		{"swap for a lower", "risk/high", "risk/medium", "risk/high", true},
		{"add a lower", "risk/high", "risk/low", "", true},
		{"add a lower behind a higher", "risk/high", "risk/critical risk/low", "", true},
		{"add the lower of two again", "risk/low risk/high", "risk/low", "", true},
		{"to a tier of no known rank", "risk/medium", "risk/legal", "", true},
		{"from a tier of no known rank", "risk/legal", "risk/critical", "risk/legal", true},
	} {
		for level := Off; level <= Strict; level++ {
			err := level.CheckLabels(strings.Fields(c.before), strings.Fields(c.added), strings.Fields(c.removed))
			if _, refused := errors.AsType[policy.Refusal](err); refused != (c.refused && level >= Risk) {
				t.Errorf("%s, at %s: %v", c.name, level, err)
			}
		}
	}
}

// relabelled is what the forge makes of a change: an exclusive label pushes out the others of its scope.
func relabelled(before, added, removed, exclusive []string) []string {
	scope := func(label string) string { return label[:strings.LastIndex(label, "/")+1] }
	after := slices.DeleteFunc(slices.Clone(before), func(label string) bool { return slices.Contains(removed, label) })
	for _, label := range added {
		if scope(label) != "" && slices.Contains(exclusive, label) {
			after = slices.DeleteFunc(after, func(old string) bool { return slices.Contains(exclusive, old) && scope(old) == scope(label) })
		}
		after = append(after, label)
	}
	return after
}

func TestNoAcceptedChangeLowersOrRemovesATier(t *testing.T) {
	t.Parallel()
	unranked := []string{"risk/legal", "Risk/Low"}
	noLowerThan := map[string][]string{
		"risk/low":      append([]string{"risk/low", "risk/medium", "risk/high", "risk/critical"}, unranked...),
		"risk/medium":   {"risk/medium", "risk/high", "risk/critical"},
		"risk/high":     {"risk/high", "risk/critical"},
		"risk/critical": {"risk/critical"},
		"risk/legal":    {"risk/legal"},
		"Risk/Low":      {"Risk/Low"},
	}
	all := slices.Concat(noLowerThan["risk/low"], []string{"bug", "size/s"})
	few := rapid.SliceOfNDistinct(rapid.SampledFrom(all), 0, 3, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		before, added, removed := few.Draw(t, "before"), few.Draw(t, "added"), few.Draw(t, "removed")
		if Risk.CheckLabels(before, added, removed) != nil {
			return
		}
		for _, exclusive := range [][]string{nil, all, few.Draw(t, "exclusive")} {
			after := relabelled(before, added, removed, exclusive)
			for _, had := range before {
				if enough, isTier := noLowerThan[had]; isTier && !slices.ContainsFunc(after, func(l string) bool { return slices.Contains(enough, l) }) {
					t.Fatalf("%s is lost: %q became %q, with %q exclusive", had, before, after, exclusive)
				}
			}
		}
	})
}
