package excerpt_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"gitea-mcp/internal/excerpt"
)

func texts(t *testing.T, log string) []string {
	t.Helper()
	var all []string
	for line, err := range excerpt.Lines(strings.NewReader(log)) {
		if all = append(all, line.Text); err != nil || line.Number != len(all) {
			t.Fatalf("line %d came as number %d, error %v", len(all), line.Number, err)
		}
	}
	return all
}

func TestLinesReadAsATerminalLeavesThem(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 200_000)
	for name, c := range map[string]struct {
		log  string
		want []string
	}{
		"empty log":         {"", nil},
		"line ends":         {"a\r\n\nb", []string{"a", "", "b"}},
		"time stamps":       {stamp + "  a\n" + stamp + "\n" + stamp + stamp + "b", []string{"  a", "", stamp + "b"}},
		"not a time stamp":  {"2026-99-01T10:00:00Z a", []string{"2026-99-01T10:00:00Z a"}},
		"colours":           {"\x1b[1;31mFAIL\x1b(B\x1b[m a\x1b[", []string{"FAIL a"}},
		"links":             {"\x1b]8;;file:///a\x1b\\a.go\x1b]8;;\a:1", []string{"a.go:1"}},
		"progress bar":      {stamp + "10%\r50%\rdone\r\r\n", []string{"done"}},
		"long progress bar": {long + "\rdone\n", []string{"done"}},
		"invalid UTF-8":     {"a\xffé\n", []string{"aé"}},
		"long line":         {long + "\nb\n", []string{long[:2000] + " […]", "b"}},
	} {
		if got := texts(t, c.log); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestABrokenReadIsAnErrorAndNotAShortLog(t *testing.T) {
	t.Parallel()
	for _, log := range []string{"", "a\n", "a\nb"} {
		_, err := excerpt.Cause(io.MultiReader(strings.NewReader(log), iotest.ErrReader(io.ErrUnexpectedEOF)), budget)
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %q: got %v", log, err)
		}
	}
}
