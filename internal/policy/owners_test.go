package policy

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func owners(t *testing.T, names ...string) Owners {
	t.Helper()
	o, err := ParseOwners(names)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestAllowlistIgnoresLetterCaseAndNothingElse(t *testing.T) {
	o := owners(t, "Kit", "acme", "ACME")
	if !slices.Equal(o.Names(), []string{"acme", "kit"}) {
		t.Errorf("Names() = %q", o.Names())
	}
	for name, want := range map[string]bool{
		"acme": true, "KIT": true, "acme2": false, "\u212ait": false, "k\u0130t": false, "acme\n": false, "acme/x": false, "": false,
	} {
		if o.Allows(name) != want || (o.Check(name) == nil) != want {
			t.Errorf("%q: allowed %t, Check: %v", name, o.Allows(name), o.Check(name))
		}
	}
	if err := o.Check("other"); !refused(err) || !strings.Contains(err.Error(), "GITEA_MCP_ALLOWED_OWNERS") {
		t.Errorf("the refusal does not name the setting: %v", err)
	}
}

func TestStarAllowsEveryValidNameAndOnlyAlone(t *testing.T) {
	for name, want := range map[string]bool{"a.b-c_D9": true, ".": false, "..": false, "a?": false, "%2e": false, strings.Repeat("a", 101): false} {
		if got := owners(t, "*").Allows(name); got != want {
			t.Errorf("Allows(%q) = %t", name, got)
		}
	}
	if _, err := ParseOwners([]string{"acme", "*"}); err == nil {
		t.Error("* passed beside a name")
	}
}

func TestClosingReferenceOutOfReachIsRefused(t *testing.T) {
	o := owners(t, "acme")
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "part") }
		text := pick("", "Tidy.\n\n", "(", "**", "fixes acme/app#2, ") +
			pick("close", "Closes", "closed", "fix", "FIXES", "fixed", "resolve", "resolves", "resolved", "reopen", "reopens", "reopened") +
			pick(" ", ": ", "\n", "** ", "&#32;", " [") +
			pick("OWNER/app#1", "OWNER/a.b!12", "https://git.example.com/OWNER/app/issues/1", "http://h:3000/sub/OWNER/app/pulls/1")
		if err := o.CheckReferences(strings.Replace(text, "OWNER", "other", 1)); !refused(err) {
			t.Fatalf("%q passes for other: %v", text, err)
		}
		if err := o.CheckReferences(strings.Replace(text, "OWNER", "Acme", 1)); err != nil {
			t.Fatalf("%q fails for acme: %v", text, err)
		}
	})
}

func TestMereMentionPasses(t *testing.T) {
	for _, text := range []string{"see other/app#1", "closes #1, like other/app#1", "prefixes other/app#1", "fix cmd/main.go"} {
		if err := owners(t, "acme").CheckReferences(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}
