package snapshot

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// UTF8 is the encoding of text that needs no decoding.
const UTF8 = "utf-8"

// Binary is git's own test: a NUL among the first 8,000 bytes.
func Binary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 }

// LFSPointer reports whether data stands for a file that Git LFS keeps elsewhere.
func LFSPointer(data []byte) bool {
	return len(data) < 1024 && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/v1\n"))
}

// Decode returns a file as text, and the name of its encoding. ok is false for a binary file.
func Decode(data []byte) (text, encoding string, ok bool) {
	if utf8.Valid(data) && !Binary(data) {
		return string(data), UTF8, true
	}
	decoder, name, marked := charset.DetermineEncoding(data, "")
	if Binary(data) && !marked {
		return "", "", false
	}
	decoded, err := decoder.NewDecoder().Bytes(data)
	if err != nil || Binary(decoded) {
		return "", "", false
	}
	return strings.ToValidUTF8(string(decoded), "\ufffd"), name, true
}
