package excerpt_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer"
	"pgregory.net/rapid"

	"gitea-mcp/internal/excerpt"
)

const (
	budget    = 1400
	maxTokens = 510
	stamp     = "2026-03-01T10:00:00.1234567Z "
)

// passing is n lines of tests that pass while their names and logs speak of errors.
func passing(n int) string {
	var log strings.Builder
	for i := range n / 4 {
		name := fmt.Sprintf("TestError_%c%c", 'a'+i%26, 'a'+i/26%26)
		fmt.Fprintf(&log, "=== RUN   %[1]s\n    db_test.go:%[2]d: error: %[1]s failed\n--- PASS: %[1]s (0.00s)\n  ✓ throws TypeError: %[1]s\n", name, i)
	}
	return log.String()
}

func cleanUp(n int) string {
	var log strings.Builder
	for i := range n {
		fmt.Fprintf(&log, "Removing build/error_%d.o\n", i)
	}
	return log.String()
}

// answer is the cause as a caller prints it, checked against the limit on tokens.
func answer(t *testing.T, codec tokenizer.Codec, log string) string {
	t.Helper()
	lines, err := excerpt.Cause(strings.NewReader(stamp+strings.ReplaceAll(log, "\n", "\n"+stamp)), budget)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%d: %s\n", line.Number, line.Text)
	}
	if n, err := codec.Count(text.String()); err != nil || n > maxTokens {
		t.Errorf("%d tokens, error %v:\n%s", n, err, &text)
	}
	return text.String()
}

func o200k(t *testing.T) tokenizer.Codec {
	t.Helper()
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	if err != nil {
		t.Fatal(err)
	}
	return codec
}

// The files in testdata are parts of what the real tools printed for small broken projects.
func TestTheCauseIsFoundWhereverItStands(t *testing.T) {
	t.Parallel()
	codec := o200k(t)
	places := map[string]struct{ before, after string }{
		"start":             {"", passing(5000)},
		"middle":            {passing(2500), passing(2500)},
		"end":               {passing(5000), ""},
		"before clean-up":   {passing(1000), cleanUp(4000)},
		"after a huge line": {passing(5000) + strings.Repeat("x", 1<<20) + "\n", cleanUp(100)},
	}
	for run, wants := range map[string][]string{
		"cargo-build":   {"mismatched types", "src/lib.rs:42"},
		"cargo-syntax":  {"expected `;`", "src/lib.rs:2"},
		"cargo-test":    {"adds_tax", "left: 90", "right: 100"},
		"gcc":           {"cart.c:802:12: error: ‘discount’ undeclared"},
		"gcc-link":      {"undefined reference to `tax'"},
		"go-build":      {"undefined: discount"},
		"go-panic":      {"index out of range", "cart.go:3"},
		"go-subtests":   {"TestShip/abroad", "postage is 5, should be 12"},
		"go-test":       {"TestTotal", "Total() = 90, want 100"},
		"go-timeout":    {"test timed out after 2s", "TestDrain"},
		"java-throw":    {"NumberFormatException", "Cart.java:2"},
		"javac":         {"cannot find symbol", "variable discount"},
		"jest-diff":     {"builds the address", "Oslo", "Bergen"},
		"mocha":         {"adds tax", "90 !== 100"},
		"node-test":     {"adds tax", "90 !== 100"},
		"npm":           {`Missing script: "build"`},
		"npm-notfound":  {"rollupp: not found"},
		"pytest":        {"test_total", "assert 90 == 100"},
		"pytest-import": {"No module named 'ledger'"},
		"tsc":           {"cart.ts(1,7): error TS2322"},
		"tsc-many":      {"Property 'price' does not exist"},
		"vitest":        {"adds tax", "expected 90 to be 100"},
	} {
		output, err := os.ReadFile("testdata/" + run + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for place, pad := range places {
			got := answer(t, codec, pad.before+string(output)+pad.after)
			for _, want := range wants {
				if !strings.Contains(got, want) || strings.Contains(got, "db_test.go") {
					t.Errorf("%s, %s: want %q and no passing test's log in:\n%s", run, place, want, got)
				}
			}
		}
	}
}

func TestALogWithNoSignOfFailureGivesItsLastLines(t *testing.T) {
	t.Parallel()
	got := answer(t, o200k(t), passing(4000)+cleanUp(1000))
	if n := strings.Count(got, "\n"); n < 10 || strings.Count(got, "Removing") != n || !strings.HasSuffix(got, "5000: Removing build/error_999.o\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestDenseTextStaysWithinTheTokenLimit(t *testing.T) {
	t.Parallel()
	codec, random := o200k(t), rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{
		"0123456789abcdef", "0123456789 ", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0189+/",
		`a{}[]\|;:"<>`, "錯誤測試失敗鬱", "a🧪🧨🪲", "a\x00\x01\x02", "a \t",
	} {
		letters := []rune(alphabet)
		for _, width := range []int{2, 40, 400} {
			var log strings.Builder
			for range 1200 {
				for range width {
					log.WriteRune(letters[random.IntN(len(letters))])
				}
				log.WriteByte('\n')
			}
			if answer(t, codec, log.String()) == "" {
				t.Errorf("no lines for %q at width %d", alphabet, width)
			}
		}
	}
}

func TestAnyBytesGiveLinesOfTheLogInOrderAndWithinBudget(t *testing.T) {
	t.Parallel()
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{"\n", "\n", "\n", "\r", " ", stamp, "\x1b[", "\x1b]", "error: ", "FAIL ", "ok ", "=== RUN a", "a.go:1:2: ", "--> ", strings.Repeat("é", 1100)}),
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }),
	)
	rapid.Check(t, func(r *rapid.T) {
		log, left := strings.Join(rapid.SliceOfN(piece, 20, 200).Draw(r, "log"), ""), rapid.IntRange(0, 2000).Draw(r, "budget")
		lines, err := excerpt.Cause(strings.NewReader(log), left)
		if err != nil {
			r.Fatal(err)
		}
		all, previous := texts(t, log), 0
		for _, line := range lines {
			whole := strings.TrimSpace(all[line.Number-1])
			start, cut := strings.CutSuffix(line.Text, " […]")
			genuine := line.Text == whole || cut && strings.HasPrefix(whole, start)
			if left -= len(line.Text); left < 0 || line.Number <= previous || !genuine || !utf8.ValidString(line.Text) {
				r.Fatalf("%+v after line %d with %d bytes left; the log has %q", line, previous, left, whole)
			}
			previous = line.Number
		}
	})
}

// A gauge reads as nothing and notes the most heap that was live when the reading passed it.
type gauge struct{ peak uint64 }

func (g *gauge) Read([]byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	g.peak = max(g.peak, stats.HeapAlloc)
	return 0, io.EOF
}

// It runs alone because it measures the heap of the whole process.
func TestAHundredMegabytesCostLittleMemory(t *testing.T) {
	var failures strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&failures, "error: %c%c %s\n", 'a'+i%26, 'a'+i/26%26, strings.Repeat("x", 1000))
	}
	for name, block := range map[string]string{"many lines": passing(2000) + failures.String(), "one line": strings.Repeat("x", 1<<20)} {
		var before, during gauge
		parts := []io.Reader{&before}
		for size := 0; size < 100<<20; size += len(block) {
			parts = append(parts, strings.NewReader(block), &during)
		}
		lines, err := excerpt.Cause(io.MultiReader(append(parts, strings.NewReader("\na.go:1:2: undefined: tax\n"))...), budget)
		if err != nil || !strings.Contains(fmt.Sprint(lines), "undefined: tax") {
			t.Errorf("%s: got %v, error %v", name, lines, err)
		}
		if during.peak > before.peak+8<<20 {
			t.Errorf("%s: the heap grew by %d bytes", name, during.peak-before.peak)
		}
	}
}
