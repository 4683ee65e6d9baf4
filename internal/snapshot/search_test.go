package snapshot

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gitea-mcp/internal/grep"
)

func queryFor(t *testing.T, literal string) Query {
	pattern, err := grep.Compile(literal, grep.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return Query{Pattern: pattern}
}

func TestPagesGiveEachMatchOnceWithTheLinesAroundIt(t *testing.T) {
	q := queryFor(t, "x")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"x", "x\n", "a\n", "b\n", "ü", "\n", "\r\n"}), 0, 60).Draw(t, "text"), "")
		around, limit := rapid.IntRange(0, 4).Draw(t, "around"), rapid.IntRange(1, 5).Draw(t, "limit")
		var all []Line
		var matches []int // indexes of all
		for line := range strings.Lines(text) {
			if strings.Contains(line, "x") {
				matches = append(matches, len(all))
			}
			all = append(all, Line{"f", len(all) + 1, strings.TrimRight(line, "\r\n"), strings.Contains(line, "x")})
		}
		// The first page may have begun in an earlier file.
		for from := -rapid.IntRange(0, limit-1).Draw(t, "earlier"); from < len(matches); from += limit {
			onPage := matches[max(from, 0):min(from+limit, len(matches))]
			var want []Line
			for i, line := range all {
				if slices.ContainsFunc(onPage, func(m int) bool {
					return max(i-m, m-i) <= around && !slices.ContainsFunc(matches, func(other int) bool {
						return other != m && min(i, m) <= other && other <= max(i, m)
					})
				}) {
					want = append(want, line)
				}
			}
			if got := q.lines("f", []byte(text), from, from+limit, around); !slices.Equal(got, want) {
				t.Fatalf("from %d:\n got %v\nwant %v", from, got, want)
			}
		}
	})
}

func TestAMinifiedLineIsCutVisiblyAroundTheMatch(t *testing.T) {
	q, filler := queryFor(t, "needle"), rapid.SampledFrom([]string{"f();", "ü", "日", "🙂"})
	rapid.Check(t, func(t *rapid.T) {
		side := func(name string) string {
			return strings.Repeat(filler.Draw(t, name), rapid.IntRange(0, 500).Draw(t, name+" length"))
		}
		line := side("before") + "needle" + side("after")
		got := q.lines("f", []byte(line+"\n"), 0, 1, 0)[0].Text
		kept, before, after := got, 0, 0
		if _, err := fmt.Sscanf(got, "(%d bytes)…", &before); err == nil {
			_, kept, _ = strings.Cut(kept, "…")
		}
		kept, rest, _ := strings.Cut(kept, "…")
		_, _ = fmt.Sscanf(rest, "(%d more bytes)", &after) // none leaves 0
		if kept != line[before:len(line)-after] || !strings.Contains(kept, "needle") || len(kept) > maxShown || len(line) <= maxShown && got != line {
			t.Fatalf("a line of %d bytes shows as %q", len(line), got)
		}
	})
}
