package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"gitea-mcp/internal/grep"
)

// A Query is what to look for, and in which files.
type Query struct {
	Pattern  *grep.Pattern
	Glob     Glob
	Progress func(string) // hears of a long load
}

// Findings are how many lines match in each file of a commit. The lines themselves are read a page at a time.
type Findings struct {
	Hits      []Hit    // by path
	Searched  int      // text files
	Binary    int      // files that git would not search either
	Oversized []string // paths of the files over [MaxFile]

	in    Snapshot
	query Query
}

// A Hit is a file with lines that match.
type Hit struct {
	Entry
	Lines int
}

// Search looks through the regular files of the commit, as they are stored.
func (s Snapshot) Search(ctx context.Context, q Query) (Findings, error) {
	type outcome struct {
		lines int
		why   unsearched
	}
	files := slices.DeleteFunc(slices.Clone(s.Tree), func(e Entry) bool { return !e.Mode.Regular() || !q.Glob.Match(e.Path) })
	outcomes := map[string]outcome{} // of the few that are anything but searched in vain
	var mu sync.Mutex
	err := s.scan(ctx, distinctIDs(files), q, func(id string, text []byte, why unsearched) {
		o := outcome{why: why}
		for range q.Pattern.Lines(text) {
			o.lines++
		}
		if o != (outcome{}) {
			mu.Lock()
			defer mu.Unlock()
			outcomes[id] = o
		}
	})
	if errors.Is(err, errNoGit) {
		err = fmt.Errorf("a search needs all files at once, and %w; repo_tree and file_read still work", err)
	}
	if err != nil {
		return Findings{}, err
	}
	f := Findings{query: q}
	for _, e := range files {
		switch o := outcomes[e.ID]; o.why {
		case binaryFile:
			f.Binary++
		case oversized:
			f.Oversized = append(f.Oversized, e.Path)
		default:
			if f.Searched++; o.lines > 0 {
				f.Hits, f.in = append(f.Hits, Hit{e, o.lines}), s
			}
		}
	}
	return f, nil
}

func distinctIDs(entries []Entry) []string {
	ids, seen := make([]string, 0, len(entries)), make(map[string]bool, len(entries))
	for _, e := range entries {
		if !seen[e.ID] {
			ids, seen[e.ID] = append(ids, e.ID), true
		}
	}
	return ids
}

// Total counts the lines that match.
func (f Findings) Total() (lines int) {
	for _, hit := range f.Hits {
		lines += hit.Lines
	}
	return lines
}

// A Line is one that matches, or stands near one that does.
type Line struct {
	Path    string
	Number  int
	Text    string
	Matches bool
}

// Lines returns the matching lines from the from-th up to the to-th, counted from 0 over all
// files, each with so many lines around it. The bounds may lie outside the findings.
func (f Findings) Lines(ctx context.Context, from, to, around int) ([]Line, error) {
	type share struct {
		Entry
		from, to int
		lines    []Line
	}
	var shares []share
	var entries []Entry
	for _, hit := range f.Hits {
		if from < hit.Lines && to > 0 {
			shares, entries = append(shares, share{Entry: hit.Entry, from: from, to: to}), append(entries, hit.Entry)
		}
		from, to = from-hit.Lines, to-hit.Lines
	}
	err := f.in.scan(ctx, distinctIDs(entries), f.query, func(id string, text []byte, _ unsearched) {
		for i := range shares {
			if s := &shares[i]; s.ID == id {
				s.lines = f.query.lines(s.Path, text, s.from, s.to, around)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	var lines []Line
	for _, s := range shares {
		lines = append(lines, s.lines...)
	}
	return lines, nil
}

// lines is [Findings.Lines] in one file. A line around a match ends where a match of another page begins.
func (q Query) lines(path string, text []byte, from, to, around int) (lines []Line) {
	number, at := 1, 0 // the first line that has not been dealt with
	after := 0         // lines still owed to the last match
	// upTo deals with the lines before the offset, and shows the last few of them if asked.
	upTo := func(offset, before int) {
		left := bytes.Count(text[at:offset], []byte("\n"))
		for ; at < offset; number, left, after = number+1, left-1, after-1 {
			_, end := grep.LineAround(text, at)
			if after > 0 || before > 0 && left <= before {
				lines = append(lines, Line{path, number, shown(text[at:end], 0), false})
			}
			at = end + 1
		}
	}
	n := 0
	for start := range q.Pattern.Lines(text) {
		if n >= to {
			upTo(start, 0)
			return lines
		}
		_, end := grep.LineAround(text, start)
		if n++; n > from {
			upTo(start, around)
			lines, after = append(lines, Line{path, number, shown(text[start:end], q.focus(text[start:end])), true}), around
		} else {
			upTo(start, 0)
		}
		number, at = number+1, min(end+1, len(text))
	}
	if after > 0 {
		upTo(len(text), 0)
	}
	return lines
}

const maxShown = 400 // bytes of one line

func (q Query) focus(line []byte) int {
	if len(line) <= maxShown {
		return 0
	}
	return q.Pattern.Index(line)
}

// shown is a line as text, without the CR of its end. A long one is cut, visibly, around focus.
func shown(line []byte, focus int) string {
	line = bytes.TrimSuffix(line, []byte("\r"))
	from := max(0, min(focus-maxShown/4, len(line)-maxShown))
	to := min(from+maxShown, len(line))
	if to-from == len(line) {
		if text, _, ok := Decode(line); ok {
			return text
		}
	}
	for range utf8.UTFMax - 1 { // cut between characters
		if from > 0 && !utf8.RuneStart(line[from]) {
			from++
		}
		if to < len(line) && !utf8.RuneStart(line[to]) {
			to--
		}
	}
	text := strings.ToValidUTF8(string(line[from:to]), "\ufffd")
	if from > 0 {
		text = fmt.Sprintf("(%d bytes)…%s", from, text)
	}
	if to < len(line) {
		text += fmt.Sprintf("…(%d more bytes)", len(line)-to)
	}
	return text
}
