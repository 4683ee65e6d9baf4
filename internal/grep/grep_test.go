package grep

import (
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "3000")
	os.Exit(m.Run())
}

// slowly is what Lines promises.
func slowly(re *regexp.Regexp, text string) (starts []int) {
	at := 0
	for line := range strings.Lines(text) {
		if re.MatchString(strings.TrimSuffix(line, "\n")) {
			starts = append(starts, at)
		}
		at += len(line)
	}
	return starts
}

func joined(t *rapid.T, label string, most int, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most).Draw(t, label), "")
}

func TestLinesAreThoseThatRegexpMatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		query := joined(t, "query", 6, "a", "B", "ab", "Qa", "é", "Ж", "1", " ", "\ufffd", ".", "*", "+", "?", "|", "^", "$",
			`\b`, `\B`, `\w`, `\s`, `\n`, `\z`, "[^a]", "(a|bQ)", "(?i:ab)", "(?s:.)", "{2}", "{0,2}")
		o := Options{rapid.IntRange(0, 3).Draw(t, "regex") > 0, rapid.Bool().Draw(t, "ignore case")}
		p, err := Compile(query, o)
		if err != nil {
			return
		}
		for range 4 {
			text := joined(t, "text", 30, "a", "A", "b", "B", "q", "Q", "é", "É", "ж", "1", " ", ".", "\xff", "\r", "\n", "\n", query)
			text = strings.Repeat(text, rapid.SampledFrom([]int{1, 1, 1, 80}).Draw(t, "times"))
			if got, want := slices.Collect(p.Lines([]byte(text))), slowly(p.exact, text); !slices.Equal(got, want) {
				t.Fatalf("%q in %q: got %v, want %v", p.exact, text, got, want)
			} else if len(want) > 0 && !p.MayMatch(NewSketch([]byte(text))) {
				t.Fatalf("the sketch rules out %q in %q", p.exact, text)
			}
		}
	})
}

func TestAPatternWithMoreStatesThanFitIsStillRight(t *testing.T) {
	p, err := Compile("[a-b][ab]*a[ab]{14}$", Options{Regex: true})
	if err != nil {
		t.Fatal(err)
	}
	p.needles = nil
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 40_000)
	for i := range text {
		text[i] = "abababababababababababababababababababab\n"[random.IntN(41)]
	}
	if got, want := slices.Collect(p.Lines(text)), slowly(p.exact, string(text)); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %d lines, want %d", len(got), len(want))
	}
}

func TestLiteralPartsPickTheLines(t *testing.T) {
	for query, want := range map[string][]string{
		`func \w+Reader\(`: {"Reader("},
		`TODO|FIXME`:       {"TODO", "FIXME"},
		`(?i)ж`:            {"Ж", "ж"},
		`TODO|\d+`:         nil,
		`(TODO)?`:          nil,
	} {
		p, err := Compile(query, Options{Regex: true})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, n := range p.needles {
			got = append(got, string(n.text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestABadPatternSaysWhy(t *testing.T) {
	for query, want := range map[string]string{
		"a(":                         "missing closing )",
		"a(?=b)":                     "look-around",
		"a\nb":                       "one line",
		strings.Repeat("a{900}b", 9): "limit of 5000",
	} {
		if _, err := Compile(query, Options{Regex: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", query, err, want)
		}
	}
}

func TestASketchRulesOutATextWithoutTheLiteral(t *testing.T) {
	sketch := NewSketch([]byte("context deadline exceeded\n"))
	for query, want := range map[string]bool{`(?i)DEADLINE\s+exceeded`: true, `deadline.*cancelled`: false, `timeout|cancelled`: false, `\d+`: true} {
		if p, err := Compile(query, Options{Regex: true}); err != nil || p.MayMatch(sketch) != want {
			t.Errorf("%s: want %v, %v", query, want, err)
		}
	}
}
