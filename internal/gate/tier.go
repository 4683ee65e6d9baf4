package gate

import (
	"slices"
	"strings"

	"gitea-mcp/internal/policy"
)

const tierPrefix, lowRisk = "risk/", "risk/low"

// isTier reports whether a label says how risky an issue is. Any letter case counts, since a
// person would read it so; only the exact risk/low lets anything through.
func isTier(label string) bool {
	return len(label) >= len(tierPrefix) && strings.EqualFold(label[:len(tierPrefix)], tierPrefix)
}

func tiers(labels []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return !isTier(label) })
}

// above reports whether tier a is certainly higher than b. Every other tier is above low.
func above(a, b string) bool {
	order := []string{lowRisk, "risk/medium", "risk/high", "risk/critical"}
	rank := slices.Index(order, b)
	return rank == 0 && a != b || rank > 0 && slices.Index(order, a) > rank
}

// CheckLabels refuses to remove or lower the tier of an issue that has the labels before.
// Adding a lower one counts, since the forge then drops the higher if the two are exclusive.
func (l Level) CheckLabels(before, added, removed []string) error {
	if l < Risk {
		return nil
	}
	added = tiers(added)
	for _, has := range tiers(before) {
		raised := slices.ContainsFunc(added, func(a string) bool { return above(a, has) })
		lowered := slices.ContainsFunc(added, func(a string) bool { return a != has && !above(a, has) })
		if lowered || slices.Contains(removed, has) && !raised {
			return policy.Refusef("the issue is %s, and at merge gate %s no tool removes or lowers a risk tier; keep that label, or ask a maintainer", has, l)
		}
	}
	return nil
}

// CheckLabelChange refuses to make, rename or delete a label that is or would be a tier, which
// would change the tier of every issue that has it.
func (l Level) CheckLabelChange(names ...string) error {
	if found := tiers(names); l >= Risk && len(found) > 0 {
		return policy.Refusef("at merge gate %s no tool makes, renames, archives or deletes a risk tier (%s); ask a maintainer", l, some(found))
	}
	return nil
}
