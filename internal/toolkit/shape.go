package toolkit

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Text is a file, a diff or a log in a result. It is shown as it is, below a header.
//
// The rest of a result's form follows from its struct too. Plain fields make the header, as
// name=value; a slice of plain structs makes a table; any other struct or slice of structs makes
// further headers; and a field that says omitempty is left out while it is empty.
type Text string

// Prose is [Text] that the forge shows as Markdown, where people do not see HTML comments.
type Prose string

// More is the arguments that fetch the rest of a result, such as "page=2".
type More string

// An Image goes to the client as image content.
type Image struct {
	MIME string
	Data []byte
}

// A Liner is a row that has a customary form of its own, and so needs no column names.
type Liner interface{ Line() string }

const minute = "2006-01-02T15:04Z07:00"

// Day is a time where the date says enough.
func Day(t time.Time) string { return formatTime(t, time.DateOnly) }

// Minute is a time where the order within a day matters.
func Minute(t time.Time) string { return formatTime(t, minute) }

func formatTime(t time.Time, layout string) string {
	if t.Unix() <= 0 {
		return ""
	}
	return t.UTC().Format(layout)
}

// A shape sorts the fields of a result struct by how they are shown.
type shape struct {
	cells []jsonField // of the header, or of a row
	texts []jsonField
	parts []part
	image []int
	more  []int
}

// A part is a struct, a pointer to one, or a slice of them.
type part struct {
	jsonField
	*shape
}

// flat reports whether a value of this shape fits in a row.
func (s *shape) flat() bool { return len(s.texts) == 0 && len(s.parts) == 0 }

func shapeOf(t reflect.Type) *shape {
	s := &shape{}
	for _, f := range jsonFields(t) {
		item := f.Type
		if kind := item.Kind(); kind == reflect.Slice || kind == reflect.Pointer {
			item = item.Elem()
		}
		switch {
		case item == reflect.TypeFor[More]():
			s.more = f.Index
		case item == reflect.TypeFor[Image]():
			s.image = f.Index
		case item == reflect.TypeFor[Text]() || item == reflect.TypeFor[Prose]():
			s.texts = append(s.texts, f)
		case item.Kind() == reflect.Struct:
			s.parts = append(s.parts, part{f, shapeOf(item)})
		default:
			s.cells = append(s.cells, f)
		}
	}
	return s
}

// cell is a plain field of the struct v as text; "" where it may be left out.
func (f jsonField) cell(v reflect.Value) string {
	if v = v.FieldByIndex(f.Index); f.optional && v.IsZero() {
		return ""
	}
	return plain(reflect.Indirect(v))
}

func plain(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.String:
		return v.String()
	case reflect.Slice:
		items := make([]string, v.Len())
		for i := range items {
			if items[i] = plain(v.Index(i)); strings.Contains(items[i], ",") {
				items[i] = strconv.Quote(items[i])
			}
		}
		return strings.Join(items, ",")
	}
	return fmt.Sprint(v)
}
