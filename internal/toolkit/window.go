package toolkit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"
)

// MaxResult is the most characters in a result: clients put a longer one into a file.
const MaxResult = 48_000

// present renders as much of a result as fits, from offset on, and says how to reach the rest.
func present(s *shape, whole reflect.Value, offset int, asJSON bool) (Result, error) {
	for size := MaxResult - 500; ; {
		w := window{from: offset, to: offset + size, shorten: asJSON}
		v := reflect.New(whole.Type()).Elem()
		v.Set(whole)
		if !w.clip(s, v) && offset > 0 {
			return Result{}, fmt.Errorf("offset: %d is past the end of the result, which may have changed; start again without it", offset)
		}
		var more More
		if s.more != nil {
			more = More(v.FieldByIndex(s.more).String())
		}
		if w.cut {
			more = More(fmt.Sprintf("offset=%d", w.to))
		} else if more != "" && offset > 0 {
			more += " offset=0"
		}
		p := page{partial: w.cut || offset > 0, midLine: w.midLine}
		p.record(s, v, "")
		text := p.text(more)
		if asJSON {
			var err error
			if text, err = marshalResult(v, more, p.hidden); err != nil {
				return Result{}, err
			}
		}
		n := utf8.RuneCountInString(text)
		if n <= MaxResult || size < maxCell {
			return Result{Text: text, Images: p.images}, nil
		}
		size = max(size*(MaxResult*95/100)/n, utf8.UTFMax) // a window always moves on
	}
}

// A window is the stretch of a result that one call shows. Positions count the bytes of cells and
// texts, in the order of rendering, and so are the same in either form of output.
type window struct {
	from, to int
	at       int
	cut      bool // something lies past to
	midLine  bool // the cut is inside a line of text
	shorten  bool // long cells are cut here, since no [Cell] will
}

// clip takes out of the struct v whatever lies outside the window, and reports whether anything is
// left. It replaces the slices and pointers that v holds, and changes nothing that they point to.
func (w *window) clip(s *shape, v reflect.Value) (shown bool) {
	shown = w.at >= w.from
	w.at++
	for _, f := range s.cells {
		w.at += min(len(f.cell(v)), maxCell) + 1
		if cell := v.FieldByIndex(f.Index); w.shorten && cell.Kind() == reflect.String {
			cell.SetString(shorten(cell.String(), maxCell))
		}
	}
	for _, f := range s.texts {
		text := v.FieldByIndex(f.Index)
		text.SetString(w.clipText(text.String()))
		shown = shown || text.Len() > 0
	}
	for _, p := range s.parts {
		shown = w.clipPart(p.shape, v.FieldByIndex(p.Index)) || shown
	}
	return shown
}

func (w *window) clipPart(s *shape, v reflect.Value) (shown bool) {
	switch {
	case v.Kind() == reflect.Struct:
		return w.clip(s, v)
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			return false
		}
		item := reflect.New(v.Type().Elem())
		item.Elem().Set(v.Elem())
		if shown = !w.full() && w.clip(s, item.Elem()); !shown {
			item = reflect.Zero(v.Type())
		}
		v.Set(item)
		return shown
	}
	kept, n := reflect.MakeSlice(v.Type(), v.Len(), v.Len()), 0
	for i := 0; i < v.Len() && !w.full(); i++ {
		kept.Index(n).Set(v.Index(i))
		if w.clip(s, kept.Index(n)) {
			n++
		}
	}
	v.Set(kept.Slice(0, n))
	return n > 0
}

// full is asked before a row or record begins: the window ends before the first that it cannot begin.
func (w *window) full() bool {
	if !w.cut && w.at >= w.to {
		w.cut, w.to = true, w.at
	}
	return w.cut
}

func (w *window) clipText(text string) string {
	start := w.at
	if text == "" || w.full() {
		return ""
	}
	w.at += len(text)
	from := runeStart(text, min(max(w.from-start, 0), len(text)))
	if w.at <= w.to {
		return text[from:]
	}
	to := runeStart(text, w.to-start)
	if end := strings.LastIndexByte(text[from:to], '\n') + from + 1; end > from && to-end < maxCell {
		to = end
	}
	w.cut, w.to, w.midLine = true, start+to, to > from && text[to-1] != '\n'
	return text[from:to]
}

// marshalResult is v's JSON object, with what the text form says beside the value.
func marshalResult(v reflect.Value, more More, found hidden) (string, error) {
	object, err := marshal(v.Interface())
	if err != nil || more == "" && found == 0 {
		return object, err
	}
	extra, err := marshal(struct {
		Hidden string `json:"hidden,omitempty"`
		More   More   `json:"more,omitempty"`
	}{found.String(), more})
	if object == "{}" {
		return extra, err
	}
	return strings.TrimSuffix(object, "}") + "," + strings.TrimPrefix(extra, "{"), err
}

// marshal is one line of JSON in which <, > and & stay as they are.
func marshal(v any) (string, error) {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	err := e.Encode(v)
	return strings.TrimSuffix(b.String(), "\n"), err
}

// Arg is an argument as a [More] names it.
func Arg[T string | []string | int](name string, value T) More {
	text, _ := marshal(value) // these types always marshal
	return More(name + "=" + text)
}
