package change

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line still overrides it
	m.Run()
}

func edit(from, to string) []Edit { return []Edit{{Old: from, New: &to}} }

func TestApplyKeepsEveryOtherByte(t *testing.T) {
	padding := strings.Repeat("plain\n", 300)
	for name, c := range map[string]struct{ file, old, new, want string }{
		"CRLF, a BOM, no final newline": {"\ufeffa\r\nb\r\nc", "a\nb\n", "a\nB\nB2\n", "\ufeffa\r\nB\r\nB2\r\nc"},
		"a line after the last":         {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"CRLF typed for an LF file":     {"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		"mixed line ends":               {"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nd", "a\r\nB\nc\r\nd\n"},
		"two changes across mixed ends": {"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\nc\r\nD\n"},
		"a CR that is no line end":      {"a\rb\n", "a\rb", "x\ry", "x\ry\n"},
		"CR alone":                      {"a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r"},
		"CR alone, typed as it is":      {"a\rb\r", "a\rb", "a\rx\rb", "a\rx\rb\r"},
		"only the line end, on purpose": {"a\r\nb\r\n", "a\r\n", "a\n", "a\nb\r\n"},
		"to nothing":                    {"a\n", "a\n", "", ""},
		"runes that share a first byte": {"grün\n", "grün", "grön", "grön\n"},
		"Latin-1":                       {"caf\xe9\nth\xe9\n", "thé", "crème", "caf\xe9\ncr\xe8me\n"},
		"UTF-16, little end":            {"\xff\xfea\x00\r\x00\n\x00", "a\n", "ü\nb\n", "\xff\xfe\xfc\x00\r\x00\n\x00b\x00\r\x00\n\x00"},
		"UTF-16, big end":               {"\xfe\xff\x00a\x00b", "b", "c", "\xfe\xff\x00a\x00c"},
		"UTF-8 with a stray byte":       {"ü\n" + padding + "\xff\n", "ü", "ö", "ö\n" + padding + "\xff\n"},
	} {
		if got, err := Apply([]byte(c.file), edit(c.old, c.new)); string(got) != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestApplyRefusesWhatItCannotDoExactly(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{"a\nb\na\n", "a", "x", "first on line 1, last on line 3"},
		{"aaa", "aa", "x", "more than once"},
		{"a\r\nb a\nb", "a\nb", "x", "more than once"},
		{"a\r\nb\r\n", "a\r", "a", "only in white space"},
		{"a", "b", "x", "not in the file"},
		{"a", "", "x", "old is empty"},
		{"", "", "x", "old is empty"},
		{"if x {\n\treturn\n}\n", "if x {\n    return\n}", "", "line 1 differs from it only in white space"},
		{"a\x00b", "a", "x", "binary"},
		{"caf\xe9\n", "caf", "日本", "windows-1252, lacks"},
		{"\xff\xfea\x00\x00\xd8", "a", "b", "not clean utf-16le"},
		{"version https://git-lfs.github.com/spec/v1\nsize 1\n", "size 1", "size 2", "Git LFS"},
	} {
		if got, err := Apply([]byte(c.file), edit(c.old, c.new)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q in %q: got %q, %v; want an error with %q", c.old, c.file, got, err, c.want)
		}
	}
}

func TestEditsApplyInOrder(t *testing.T) {
	if got, err := Apply([]byte("a"), append(edit("a", "b"), edit("b", "c")...)); string(got) != "c" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEditedLinesTakeTheEncodingAndLineEndsOfTheFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		encoding := rapid.SampledFrom([]string{"utf-8", "utf-16le", "utf-16be", "windows-1252"}).Draw(t, "encoding")
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
		lines := rapid.StringMatching(`[a-cé \t\n]{0,30}`)
		before, from, to, after := "é \n"+lines.Draw(t, "before"), "<"+lines.Draw(t, "old")+">", lines.Draw(t, "new"), lines.Draw(t, "after")
		if encoding != "windows-1252" {
			before = "\ufeff" + before
		}
		file := func(middle string) string {
			data, err := encode(strings.ReplaceAll(before+middle+after, "\n", end), encoding)
			if err != nil {
				t.Fatal(err)
			}
			return string(data)
		}
		if got, err := Apply([]byte(file(from)), edit(from, to)); string(got) != file(to) || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, file(to))
		}
	})
}

func TestChangingLinesKeepsEachOfMixedLineEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file, want, from, to string
		for i, end := range rapid.SliceOfN(rapid.SampledFrom([]string{"\n", "\r\n"}), 1, 8).Draw(t, "line ends") {
			line := fmt.Sprint("line ", i)
			changed := line + rapid.SampledFrom([]string{"", "!"}).Draw(t, "change")
			file, want, from, to = file+line+end, want+changed+end, from+line+"\n", to+changed+"\n"
		}
		if got, err := Apply([]byte(file), edit(from, to)); string(got) != want || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}
