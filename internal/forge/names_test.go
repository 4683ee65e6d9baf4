package forge

import "testing"

func TestAnExactNameWinsOverAnotherLetterCase(t *testing.T) {
	known, itself := []string{"Bug", "bug", "UI"}, func(s string) string { return s }
	for name, want := range map[string]string{"bug": "bug", "BUG": "Bug", "ui": "UI"} {
		if got, err := One("label", known, itself, name); got != want || err != nil {
			t.Errorf("%s found %q, %v; want %q", name, got, err, want)
		}
	}
	_, err := Named("label", known, itself, []string{"bug", "bgu"})
	wantWords(t, err, `unknown label "bgu"; known: ["Bug" "bug" "UI"]`)
}
