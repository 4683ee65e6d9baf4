// Package grep finds the lines of a text that match a pattern, many times faster than package
// regexp alone, whose syntax and meaning it keeps.
//
// Where every match must hold one of a few literals, a [Sketch] rules out most texts, and in the rest
// only lines with one of them are looked at. An automaton then decides each line in one step for
// each byte. Package regexp is left with the lines that are not ASCII.
package grep

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// maxProgram bounds the work for each byte: a short pattern can repeat into a long program.
const maxProgram = 5000

// Options say how a query is read. By default it is literal, and letter case counts.
type Options struct{ Regex, IgnoreCase bool }

// A Pattern is safe for concurrent use.
type Pattern struct {
	exact    *regexp.Regexp
	required [][]needle
	needles  []needle // the one of those that lines are picked by
	automata sync.Pool
}

// Compile reads a query.
func Compile(query string, o Options) (*Pattern, error) {
	if query = strings.TrimRight(query, "\r\n"); strings.Contains(query, "\n") {
		return nil, errors.New("a search goes line by line, so give one line")
	}
	if !o.Regex {
		query = regexp.QuoteMeta(query)
	}
	if o.IgnoreCase {
		query = "(?i)" + query
	}
	tree, err := syntax.Parse(query, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("%w (the syntax is RE2's, with no look-around or back-reference)", err)
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxProgram {
		return nil, fmt.Errorf("the pattern repeats into more than the limit of %d steps; lower its counts", maxProgram)
	}
	p := &Pattern{required: required(tree)}
	p.needles = cheapest(p.required)
	p.automata.New = func() any { return newAutomaton(program) }
	p.exact, err = regexp.Compile(query)
	return p, err
}

// Match reports whether any line of text matches.
func (p *Pattern) Match(text string) bool {
	for range p.Lines([]byte(text)) {
		return true
	}
	return false
}

// Lines yields the offset of each line that matches, in order. A line ends before "\n".
func (p *Pattern) Lines(text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		if len(text) == 0 {
			return
		}
		a := p.automata.Get().(*automaton)
		defer p.automata.Put(a)
		for from, to := range p.stretches(text) {
			for from < to {
				at, sure := a.find(text[from:to])
				if at < 0 {
					break
				}
				start, end := LineAround(text, from+at)
				if (sure || p.exact.Match(text[start:end])) && !yield(start) {
					return
				}
				from = end + 1
			}
		}
	}
}

// stretches yields the runs of whole lines that may hold a match.
func (p *Pattern) stretches(text []byte) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		if p.needles == nil {
			yield(0, len(text))
			return
		}
		var lines [][2]int
		for _, n := range p.needles {
			lines = n.appendLines(lines, text)
			if len(lines) > 64+len(text)/256 { // so many that they save nothing
				yield(0, len(text))
				return
			}
		}
		slices.SortFunc(lines, func(a, b [2]int) int { return a[0] - b[0] })
		for _, line := range slices.Compact(lines) {
			if !yield(line[0], line[1]) {
				return
			}
		}
	}
}

// Index returns where the first match in a line begins, or 0.
func (p *Pattern) Index(line []byte) int {
	if match := p.exact.FindIndex(line); match != nil {
		return match[0]
	}
	return 0
}

// LineAround returns the bounds of the line that text[at] lies in, or is the end of.
func LineAround(text []byte, at int) (start, end int) {
	length := bytes.IndexByte(text[at:], '\n')
	if length < 0 {
		length = len(text) - at
	}
	return bytes.LastIndexByte(text[:at], '\n') + 1, at + length
}
