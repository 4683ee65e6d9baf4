package toolkit

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxCell    = 1000
	lineBreaks = "\n\r\v\f\u0085\u2028\u2029"
)

// A page is a result as it is being rendered.
//
// Users' text cannot pass for its structure. Every header starts with a fence that starts no line
// of any text on the page, and a cell that could be misread is quoted.
type page struct {
	lines   []line
	images  []Image
	hidden  hidden
	partial bool // what is empty may only lie outside the window
	midLine bool // the window ends inside a line of text
}

type line struct {
	kind lineKind
	text string
}

type lineKind int

const (
	headerLine lineKind = iota
	rowLine
	textBlock
)

func (p *page) add(kind lineKind, text string) { p.lines = append(p.lines, line{kind, text}) }

// record renders a struct: its header, its texts, then its parts.
func (p *page) record(s *shape, v reflect.Value, name string) {
	var header, texts []string
	var found hidden
	if name != "" {
		header = append(header, name)
	}
	for _, f := range s.cells {
		if value := f.cell(v); value != "" {
			header = append(header, f.name+"="+Cell(value))
			found |= hiddenIn(value, false)
		}
	}
	for _, f := range s.texts {
		if text := v.FieldByIndex(f.Index).String(); text != "" {
			texts = append(texts, text)
			found |= hiddenIn(text, f.Type == reflect.TypeFor[Prose]())
		}
	}
	if header = p.flag(header, found); len(header)+len(texts) > 0 {
		p.add(headerLine, strings.Join(header, "\t"))
	}
	for _, text := range texts {
		p.add(textBlock, text)
	}
	if s.image != nil {
		if image := v.FieldByIndex(s.image).Interface().(*Image); image != nil {
			p.images = append(p.images, *image)
		}
	}
	for _, part := range s.parts {
		p.part(part, reflect.Indirect(v.FieldByIndex(part.Index)), len(s.cells)+len(s.texts)+len(s.parts) == 1)
	}
}

// part renders a field that holds structs. One that is the whole result needs no name.
func (p *page) part(f part, v reflect.Value, alone bool) {
	switch {
	case !v.IsValid():
	case v.Kind() == reflect.Struct:
		p.record(f.shape, v, f.name)
	case v.Len() == 0 && (f.optional || p.partial):
	case v.Len() == 0 && alone:
		p.add(rowLine, "no results: the list is empty")
	case v.Len() == 0:
		p.add(headerLine, f.name+": none")
	case f.flat():
		if !alone {
			p.add(headerLine, f.name)
		}
		p.table(f.shape, v)
	default:
		for _, item := range v.Seq2() {
			p.record(f.shape, item, "")
		}
	}
}

func (p *page) table(s *shape, rows reflect.Value) {
	if rows.Type().Elem().Implements(reflect.TypeFor[Liner]()) {
		for _, row := range rows.Seq2() {
			text := row.Interface().(Liner).Line()
			if strings.ContainsAny(text, lineBreaks) || likeStructure(text) {
				text = strconv.Quote(text)
			}
			p.add(rowLine, strings.Join(p.flag([]string{text}, hiddenIn(text, false)), "\t"))
		}
		return
	}
	columns := slices.DeleteFunc(slices.Clone(s.cells), func(f jsonField) bool {
		for _, row := range rows.Seq2() {
			if f.cell(row) != "" {
				return false
			}
		}
		return f.optional
	})
	cells := make([]string, len(columns), len(columns)+1)
	for i, f := range columns {
		cells[i] = f.name
	}
	p.add(rowLine, strings.Join(cells, "\t"))
	for _, row := range rows.Seq2() {
		var found hidden
		for i, f := range columns {
			value := f.cell(row)
			cells[i] = Cell(value)
			found |= hiddenIn(value, false)
		}
		p.add(rowLine, strings.TrimRight(strings.Join(p.flag(cells, found), "\t"), "\t"))
	}
}

func (p *page) flag(cells []string, found hidden) []string {
	if p.hidden |= found; found == 0 {
		return cells
	}
	return append(cells, "hidden="+found.String())
}

// Cell is text as it may stand in a row or a header: itself, or quoted where it could be misread.
func Cell(text string) string {
	text = shorten(text, maxCell)
	breaks := func(r rune) bool {
		return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == utf8.RuneError
	}
	if strings.ContainsFunc(text, breaks) || strings.HasPrefix(text, `"`) || likeStructure(text) {
		return strconv.Quote(text)
	}
	return text
}

func likeStructure(line string) bool {
	return strings.HasPrefix(line, "==") || strings.HasPrefix(line, "more:")
}

// shorten cuts text visibly.
func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	size = runeStart(text, size)
	return text[:size] + "…(" + strconv.Itoa(len(text)-size) + " more bytes)"
}

// runeStart moves i back to the start of the character that it lies in, if it lies in one.
func runeStart(text string, i int) int {
	for start := i; i < len(text) && start >= 0 && start > i-utf8.UTFMax; start-- {
		if utf8.RuneStart(text[start]) {
			return start
		}
	}
	return i
}

// text joins the page's lines.
func (p *page) text(more More) string {
	fence := p.fence()
	var b strings.Builder
	write := func(parts ...string) {
		if b.Len() > 0 && !strings.HasSuffix(b.String(), "\n") {
			b.WriteByte('\n')
		}
		for _, part := range parts {
			b.WriteString(part)
		}
	}
	for i, l := range p.lines {
		if l.kind == headerLine {
			write(fence, " ", l.text)
			continue
		}
		write(l.text)
		if l.kind == textBlock && i == len(p.lines)-1 && !p.midLine && startsALine(l.text, "more:") {
			write(fence, " end")
		}
	}
	if p.midLine {
		write(fence, " cut inside a line")
	}
	if more != "" {
		write("more: ", string(more))
	}
	return cmp.Or(b.String(), "the result is empty")
}

// fence is the shortest run of "=", of three or more, that with a space starts no line of any text.
func (p *page) fence() string {
	for fence := "==="; ; fence += "=" {
		if !slices.ContainsFunc(p.lines, func(l line) bool { return l.kind == textBlock && startsALine(l.text, fence+" ") }) {
			return fence
		}
	}
}

func startsALine(text, prefix string) bool {
	for _, r := range lineBreaks {
		if strings.Contains(text, string(r)+prefix) {
			return true
		}
	}
	return strings.HasPrefix(text, prefix)
}
