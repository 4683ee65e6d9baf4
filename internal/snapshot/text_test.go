package snapshot

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestDecodeNamesTheEncoding(t *testing.T) {
	padding := strings.Repeat(" ", 2000)
	for _, c := range []struct{ data, text, encoding string }{
		{"", "", UTF8},
		{"\ufeffü\r\n", "\ufeffü\r\n", UTF8},
		{`<meta charset="latin1">ü`, `<meta charset="latin1">ü`, UTF8},
		{"caf\xe9 \x80", "café €", "windows-1252"},
		{padding + "caf\xe9", padding + "café", "windows-1252"},
		{"<meta charset=shift_jis>\x93\xfa", "<meta charset=shift_jis>日", "shift_jis"},
		{"\xff\xfe\xfc\x00", "\ufeffü", "utf-16le"},
		{"\xfe\xff\x00\xfc", "\ufeffü", "utf-16be"},
		{"ü" + padding + "\xff", "ü" + padding + "\ufffd", UTF8},
		{"a\x00b", "", ""},
		{"\x89PNG\r\n\x1a\n\x00", "", ""},
		{"\xff\xfe\x00\x00a\x00\x00\x00", "", ""}, // UTF-32
	} {
		if text, encoding, ok := Decode([]byte(c.data)); text != c.text || encoding != c.encoding || ok != (encoding != "") {
			t.Errorf("%.40q: got %.40q in %q, %v", c.data, text, encoding, ok)
		}
	}
}

func TestDecodedTextIsAlwaysUTF8(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "ü", "\xff", "\xfe", "\x00", "\xc3", "\ufeff", strings.Repeat(" ", 1024)})
	rapid.Check(t, func(t *rapid.T) {
		if text, _, _ := Decode([]byte(strings.Join(rapid.SliceOf(pieces).Draw(t, "file"), ""))); !utf8.ValidString(text) {
			t.Fatalf("%q", text)
		}
	})
}
