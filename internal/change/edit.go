package change

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"gitea-mcp/internal/snapshot"
)

var errLFS = errors.New("it is kept in Git LFS, so it can be replaced with content, moved or deleted, but not edited or restored")

// An Edit replaces the one place where Old stands.
type Edit struct {
	Old string  `json:"old"`
	New *string `json:"new"` // a pointer, so that it may be empty but not forgotten
}

// Apply makes edits in order. Every byte outside them stays, and so do the file's encoding and line ends.
func Apply(data []byte, edits []Edit) ([]byte, error) {
	text, encoding, ok := snapshot.Decode(data)
	switch {
	case snapshot.LFSPointer(data):
		return nil, errLFS
	case encoding == snapshot.UTF8:
		text = string(data) // stray bytes too
	case !ok:
		return nil, errors.New("it is binary; replace it with content, as base64")
	}
	if same, err := encode(text, encoding); err != nil || !bytes.Equal(same, data) {
		return nil, fmt.Errorf("it is not clean %s, so an edit would change other bytes; read and replace it as base64", encoding)
	}
	for i, e := range edits {
		var err error
		if text, err = replace(text, e.Old, *e.New); err != nil {
			return nil, fmt.Errorf("edit %d: %w", i+1, err)
		}
	}
	data, err := encode(text, encoding)
	if err != nil {
		return nil, fmt.Errorf("the new text has a character that the file's encoding, %s, lacks", encoding)
	}
	return data, nil
}

func encode(text, encoding string) ([]byte, error) {
	if encoding == snapshot.UTF8 {
		return []byte(text), nil
	}
	e, err := htmlindex.Get(encoding)
	if err != nil {
		return nil, err
	}
	return e.NewEncoder().Bytes([]byte(text))
}

// replace makes one edit. A line end in from matches either kind, and those in to become the kind
// that the file has there. Only an edit that changes nothing but line ends is taken literally.
func replace(text, from, to string) (string, error) {
	if lf(from) == lf(to) && from != to && strings.Contains(text, from) {
		at, err := only(text, from)
		if err != nil {
			return "", err
		}
		return text[:at] + to + text[at+len(from):], nil
	}
	from, to = lf(from), lf(to)
	at, err := only(lf(text), from)
	if err != nil {
		return "", err
	}
	// What both share is left untouched, since a file may mix its line ends.
	for from != "" && to != "" && from[0] == to[0] {
		from, to, at = from[1:], to[1:], at+1
	}
	for from != "" && to != "" && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	start := advance(text, 0, at)
	end := advance(text, start, len(from))
	if endsInCRLF(text, start) {
		to = strings.ReplaceAll(to, "\n", "\r\n")
	}
	return text[:start] + to + text[end:], nil
}

func lf(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// advance moves n bytes on from i, counting CRLF as one.
func advance(text string, i, n int) int {
	for ; n > 0; n, i = n-1, i+1 {
		if strings.HasPrefix(text[i:], "\r\n") {
			i++
		}
	}
	return i
}

// endsInCRLF looks at the line that holds i, or at the one before if that has no end.
func endsInCRLF(text string, i int) bool {
	end := strings.LastIndexByte(text, '\n')
	if next := strings.IndexByte(text[i:], '\n'); next >= 0 {
		end = i + next
	}
	return end > 0 && text[end-1] == '\r'
}

// only finds the one place of part in text. Places that overlap count as two.
func only(text, part string) (int, error) {
	first, last := strings.Index(text, part), strings.LastIndex(text, part)
	lineOf := func(i int) int { return strings.Count(text[:i], "\n") + 1 }
	switch {
	case first < 0:
		return 0, errors.New("old is not in the file; it must match exactly, spaces and tabs included")
	case first != last:
		return 0, fmt.Errorf("old is in the file more than once (first on line %d, last on line %d); add the lines around it", lineOf(first), lineOf(last))
	}
	return first, nil
}
