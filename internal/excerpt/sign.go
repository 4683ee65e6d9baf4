package excerpt

import (
	"strings"
	"unicode"
)

// A sign is what a line, read alone, says about the job. Later signs outrank earlier ones.
type sign int

const (
	plain     sign = iota
	detail         // a place in the source, or a value that was compared
	trouble        // prose about something going wrong
	alarm          // a message labelled as an error, by a tool or by the code under test
	diagnosis      // an error at a place in the source, as compilers report them
	failed         // the verdict that a test or a step failed
	warning        // a warning or a note, which fails nothing
	foreign        // a stack frame in somebody else's code
	started        // the start of a test
	passed         // the verdict that a test passed or was skipped
)

// weight is what a line with this sign is worth without its neighbours.
func (s sign) weight() float64 {
	return [passed + 1]float64{detail: 3, trouble: 3, alarm: 6, diagnosis: 10, failed: 8}[s]
}

// signOf reads a line that has no space around it.
func signOf(text string) sign {
	if s := verdict(text); s != plain {
		return s
	}
	s, position, located := plain, 0, false
	if len(text) > 1 && strings.ContainsRune("-+>", rune(text[0])) && text[1] == ' ' { // a difference, or a marked line
		s = detail
	} else if strings.HasSuffix(text, " not found") {
		s = alarm
	}
	for field := range strings.FieldsSeq(text) {
		said, depth := signOfWord(field, position < 2 || located && position == 2), placeDepth(field)
		switch {
		case said == warning && position < 2:
			return warning
		case s < alarm && isForeign(field):
			return foreign
		case said == alarm && strings.HasPrefix(field, "error["), // with a compiler's code
			said == alarm && strings.HasPrefix(field, "error") && located && position <= 2,
			depth > 1 && position == 0 && strings.HasSuffix(field, ":"):
			s = diagnosis
		case depth > 0:
			s, located = max(s, detail), true
		case said != warning:
			s = max(s, said)
		}
		position++
	}
	return s
}

// verdict looks where test runners put one: at either end of the line, never in the test's name.
func verdict(text string) sign {
	first, rest, _ := strings.Cut(strings.TrimLeft(text, "-=# "), " ")
	first, _, _ = strings.Cut(first, "\t")
	switch strings.TrimSuffix(first, ":") {
	case "ok", "PASS", "PASSED", "SKIP", "SKIPPED", "XFAIL", "✓", "✔", "√", "✅", "○", "↓":
		return passed
	case "RUN", "CONT", "NAME", "PAUSE", "Subtest":
		return started
	case "FAIL", "FAILED", "FAILURES", "failures", "✕", "✖", "✗", "×", "❌", "●":
		return failed
	case "not":
		if strings.HasPrefix(rest, "ok") {
			return failed
		}
	}
	switch {
	case strings.HasSuffix(text, "... ok"), strings.HasSuffix(text, "... ignored"), strings.Contains(text, " PASSED"):
		return passed
	case strings.Contains(text, " FAILED"), strings.HasSuffix(text, " failing"):
		return failed
	}
	return plain
}

// signOfWord takes "error" for a label only where it leads the line or a colon follows.
func signOfWord(field string, leads bool) sign {
	end := strings.IndexFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && r != '.' })
	if end < 0 {
		end = len(field)
	}
	word, labels := strings.TrimRight(field[:end], "."), end < len(field) && strings.ContainsRune(":[!", rune(field[end]))
	switch word {
	case "warning", "Warning", "WARNING", "warn", "WARN", "note":
		return warning
	case "panicked", "Traceback", "Segmentation", "Killed", "Aborted", "ERR", "FATAL":
		return alarm
	case "error", "Error", "ERROR", "Exception", "fatal", "panic", "failed", "Failed", "cannot", "Cannot", "undefined",
		"denied", "refused", "missing", "Missing", "timed":
		if labels || leads && word == "error" {
			return alarm
		}
		return trouble
	case "expected", "Expected", "actual", "Actual", "Received", "got", "want", "left", "right", "assert", "assertion", "E":
		return detail
	}
	if strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception") {
		return alarm
	}
	return plain
}

// placeDepth is 1 for a place such as cart.go:12, 2 when it has a column too, and 0 for other text.
func placeDepth(field string) int {
	_, rest, _ := strings.Cut(field[strings.LastIndexByte(field, '/')+1:], ".")
	rest, depth := strings.TrimLeft(rest, ".abcdefghijklmnopqrstuvwxyz"), 0
	for len(rest) > 1 && strings.ContainsRune(":(,", rune(rest[0])) && unicode.IsDigit(rune(rest[1])) {
		rest, depth = strings.TrimLeft(rest[1:], "0123456789"), depth+1
	}
	return depth
}

func isForeign(place string) bool {
	if !strings.Contains(place, "/") {
		return false
	}
	for _, dir := range [...]string{"node:internal/", "node_modules/", "site-packages/", "dist-packages/", "/rustc/", "/src/runtime/", "/src/testing/"} {
		if strings.Contains(place, dir) {
			return true
		}
	}
	return false
}
