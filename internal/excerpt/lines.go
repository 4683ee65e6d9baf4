// Package excerpt finds, in the log of a CI job, the few lines that say why the job failed.
package excerpt

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
	"time"
)

const (
	maxLine  = 2000   // bytes kept of one line
	ellipsis = " […]" // ends a line that was cut
)

// A Line is one line of a log, without its time stamp and colour codes.
type Line struct {
	Number int // from 1
	Text   string
}

// Lines streams a log's lines as a terminal would leave them, in valid UTF-8.
// A very long line is cut visibly and never held whole. A read error ends the sequence.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		log := bufio.NewReaderSize(r, 64<<10)
		buf := make([]byte, 0, maxLine+1)
		for number := 1; ; number++ {
			if _, err := log.Peek(1); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(Line{}, err)
				return
			}
			raw, err := readLine(log, buf)
			if err != nil {
				yield(Line{}, err)
				return
			}
			if !yield(Line{number, clean(raw)}, nil) {
				return
			}
		}
	}
}

// readLine consumes one line and returns as much of it as the empty buf can hold.
// Text that follows a carriage return replaces the text before it.
func readLine(log *bufio.Reader, buf []byte) ([]byte, error) {
	returned := false
	for {
		chunk, err := log.ReadSlice('\n')
		for part := range bytes.SplitAfterSeq(bytes.TrimSuffix(chunk, []byte("\n")), []byte("\r")) {
			text, endsInReturn := bytes.CutSuffix(part, []byte("\r"))
			if returned && len(text) > 0 {
				buf, returned = buf[:0], false
			}
			buf = append(buf, text[:min(len(text), cap(buf)-len(buf))]...)
			returned = returned || endsInReturn
		}
		if errors.Is(err, io.EOF) {
			return buf, nil
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return buf, err
		}
	}
}

// Cut reports whether the log has more of this line.
func (l Line) Cut() bool { return strings.HasSuffix(l.Text, ellipsis) }

func clean(raw []byte) string {
	text := strings.ToValidUTF8(withoutEscapes(withoutStamp(string(raw[:min(len(raw), maxLine)]))), "")
	if len(raw) > maxLine {
		return text + ellipsis
	}
	return text
}

func withoutStamp(text string) string {
	stamp, rest, _ := strings.Cut(text, " ")
	if len(stamp) < len("2006-01-02T15:04:05Z") || stamp[10] != 'T' {
		return text
	}
	if _, err := time.Parse(time.RFC3339, stamp); err != nil {
		return text
	}
	return rest
}

func withoutEscapes(text string) string {
	var plain strings.Builder
	for {
		before, sequence, found := strings.Cut(text, "\x1b")
		if !found && plain.Len() == 0 {
			return text
		}
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		text = afterEscape(sequence)
	}
}

// afterEscape skips the rest of an ECMA-48 escape sequence.
func afterEscape(text string) string {
	switch {
	case strings.HasPrefix(text, "]"): // a link or a title, up to a bell or the next escape
		if end := strings.IndexAny(text, "\a\x1b"); end >= 0 {
			return strings.TrimPrefix(text[end:], "\a")
		}
		return ""
	case strings.HasPrefix(text, "["): // a colour or a cursor move
		text = strings.TrimLeft(text[1:], "0123456789:;<=>?")
	}
	text = strings.TrimLeft(text, " !\"#$%&'()*+,-./")
	if text != "" && '0' <= text[0] && text[0] <= '~' {
		return text[1:]
	}
	return text
}
