package change

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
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

// replace makes one edit. A line end in from matches any kind, and those in to become the kind
// that the file has there. Only an edit that changes nothing but line ends is taken literally.
func replace(text, from, to string) (string, error) {
	literal := lf(from) == lf(to) && from != to && strings.Contains(text, from)
	if !literal && strings.Contains(text, "\r") && !strings.Contains(text, "\n") { // its lines end in CR alone
		from, to, literal = lineEnd.ReplaceAllString(from, "\r"), lineEnd.ReplaceAllString(to, "\r"), true
	}
	if literal {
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
	replaced, further := lineEnd.FindAllString(text[start:end], -1), lineEndAt(text, end)
	to = lineEnd.ReplaceAllStringFunc(to, func(string) (kind string) {
		if len(replaced) == 0 {
			return further
		}
		kind, replaced = replaced[0], replaced[1:]
		return kind
	})
	return text[:start] + to + text[end:], nil
}

var lineEnd = regexp.MustCompile(`\r?\n`)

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

// lineEndAt is the end of the line that holds i, or of the one before if that has none.
func lineEndAt(text string, i int) string {
	end := strings.LastIndexByte(text, '\n')
	if next := strings.IndexByte(text[i:], '\n'); next >= 0 {
		end = i + next
	}
	if end > 0 && text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// only finds the one place of part in text. Places that overlap count as two.
func only(text, part string) (int, error) {
	first, last := strings.Index(text, part), strings.LastIndex(text, part)
	switch {
	case part == "":
		return 0, errors.New("old is empty; to insert, give the text beside the place in both old and new")
	case first < 0:
		return 0, notFound(text, part)
	case first != last:
		return 0, fmt.Errorf("old is in the file more than once (first on line %d, last on line %d); add the lines around it", lineOf(text, first), lineOf(text, last))
	}
	return first, nil
}

// notFound points to the usual cause, which is indentation.
func notFound(text, part string) error {
	if at := strings.Index(unspaced(text), unspaced(part)); at >= 0 && strings.TrimSpace(part) != "" {
		return fmt.Errorf("old is not in the file; the text from line %d differs from it only in white space", lineOf(unspaced(text), at))
	}
	return errors.New("old is not in the file; read it again, and copy the text exactly")
}

func unspaced(text string) string {
	return strings.NewReplacer(" ", "", "\t", "", "\r", "", "\u00a0", "").Replace(text)
}

func lineOf(text string, i int) int { return strings.Count(text[:i], "\n") + 1 }
