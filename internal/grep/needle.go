package grep

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// Each needle is one pass over the text. Past this many, the automaton's single pass is quicker.
const maxNeedles = 8

// A needle is a literal that is looked for by its rarest byte, which the processor finds dozens
// of bytes at a time.
type needle struct {
	text   []byte
	anchor int
	fold   bool // the other bytes may be in either case
}

// appendLines adds the bounds of each line that holds the needle, but gives up where they are many.
func (n needle) appendLines(lines [][2]int, text []byte) [][2]int {
	for from := 0; from+len(n.text) <= len(text) && len(lines) <= 64+len(text)/256; from++ {
		skip := bytes.IndexByte(text[from+n.anchor:len(text)-len(n.text)+n.anchor+1], n.text[n.anchor])
		if skip < 0 {
			break
		}
		from += skip
		here, last := text[from:from+len(n.text)], len(n.text)-1
		if ((here[0]^n.text[0])|(here[last]^n.text[last]))&^0x20 == 0 && (bytes.Equal(here, n.text) || n.fold && bytes.EqualFold(here, n.text)) {
			start, end := LineAround(text, from)
			lines, from = append(lines, [2]int{start, end}), end
		}
	}
	return lines
}

// frequency guesses how many of 10,000 bytes of source code are b.
func frequency(b byte) float64 {
	const commonestFirst = " et\tnraiosc,lu0dp)(fm.x/g1\"=hb_v2:y{}ATSREC-4w6kI83PO5DN7LM9F*[]B;UVG>'<&H!X\\W+Kzq|jY%#`QZJ$@?^~"
	rank := strings.IndexByte(commonestFirst, b)
	if rank < 0 {
		return 1
	}
	return 1e5 / float64((rank+9)*(rank+9))
}

// cost guesses the work of a search by needles: for the stops at their anchors, and for the lines that short ones let through.
func cost(needles []needle) (sum float64) {
	for _, n := range needles {
		stops := frequency(n.text[n.anchor])
		sum += 10 + stops + 30*stops/float64(len(n.text)*len(n.text)*len(n.text))
	}
	return sum
}

// required returns choices of needles. Every match of re holds one needle of each choice.
func required(re *syntax.Regexp) (choices [][]needle) {
	switch re.Op {
	case syntax.OpLiteral:
		if needles := ofLiteral(re.Rune, re.Flags&syntax.FoldCase != 0); needles != nil {
			return [][]needle{needles}
		}
	case syntax.OpRepeat:
		if re.Min > 0 {
			return required(re.Sub[0])
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range re.Sub {
			choices = append(choices, required(sub)...)
		}
	case syntax.OpAlternate:
		var needles []needle
		for _, sub := range re.Sub {
			more := cheapest(required(sub))
			if needles = append(needles, more...); more == nil {
				return nil
			}
		}
		return [][]needle{needles}
	}
	return choices
}

// cheapest returns the choice that is best to look for, or nil.
func cheapest(choices [][]needle) (best []needle) {
	for _, needles := range choices {
		if len(needles) <= maxNeedles {
			best = cheaper(best, needles)
		}
	}
	return best
}

func cheaper(a, b []needle) []needle {
	if a == nil || b != nil && cost(b) < cost(a) {
		return b
	}
	return a
}

// ofLiteral takes the best stretch of a literal. The replacement character also matches what is
// not UTF-8, and so is no part of one. As in git, an ASCII letter is looked for in ASCII only,
// though Unicode also counts the Kelvin sign as a "k".
func ofLiteral(runes []rune, fold bool) (best []needle) {
	foreign := func(r rune) bool { return fold && r > unicode.MaxASCII && unicode.SimpleFold(r) != r }
	for stretch := range strings.FieldsFuncSeq(string(runes), func(r rune) bool { return r == unicode.ReplacementChar || foreign(r) }) {
		for anchor := range len(stretch) {
			cases := []needle{{[]byte(stretch), anchor, fold}}
			if letter := stretch[anchor] | 0x20; fold && 'a' <= letter && letter <= 'z' {
				cases = append(cases, needle{[]byte(stretch), anchor, fold})
				cases[1].text[anchor] ^= 0x20
			}
			best = cheaper(best, cases)
		}
	}
	if i := slices.IndexFunc(runes, foreign); i >= 0 {
		cases := ofLiteral(runes[i:i+1], false)
		for r := unicode.SimpleFold(runes[i]); r != runes[i]; r = unicode.SimpleFold(r) {
			cases = append(cases, ofLiteral([]rune{r}, false)...)
		}
		best = cheaper(best, cases)
	}
	return best
}
