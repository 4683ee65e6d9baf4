package toolkit

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type (
	testRow struct {
		ID     int      `json:"id"`
		Title  string   `json:"title"`
		Labels []string `json:"labels,omitempty"`
	}
	testNote struct {
		ID   int   `json:"id"`
		Body Prose `json:"body"`
	}
	testDoc struct {
		Title string     `json:"title,omitempty"`
		Body  Text       `json:"body,omitempty"`
		Rows  []testRow  `json:"rows,omitempty"`
		Notes []testNote `json:"notes,omitempty"`
		More  More       `json:"-"`
	}
	testLine struct {
		Text string `json:"text"`
	}
)

func (l testLine) Line() string { return l.Text }

func show(t rapid.TB, v any, offset int, asJSON bool) string {
	res, err := present(shapeOf(reflect.TypeOf(v)), reflect.ValueOf(v), offset, asJSON)
	if err != nil {
		t.Fatal(err)
	}
	return res.Text
}

func TestTextForm(t *testing.T) {
	for want, v := range map[string]any{
		"no results: the list is empty":                      List[testRow]{},
		"the result is empty":                                testDoc{},
		"id\ttitle\n1\tMap<K, V> & \"x\"\nmore: page=2":      List[testRow]{[]testRow{{1, `Map<K, V> & "x"`, nil}}, "page=2"},
		"id\ttitle\tlabels\n1\t\"a\\tb\"\tx,\"y,z\"":         List[testRow]{Rows: []testRow{{1, "a\tb", []string{"x", "y,z"}}}},
		"=== title=t\n\ta<b\r\n=== id=1\nhi":                 testDoc{Title: "t", Body: "\ta<b\r\n", Notes: []testNote{{1, "hi"}}},
		"==== title=t\n=== id=1\nmore: page=9\n==== end":     testDoc{Title: "t", Body: "=== id=1\nmore: page=9"},
		"=== id=1\thidden=html-comment\n<!-- x -->":          testNote{1, "<!-- x -->"},
		"=== id=1\thidden=invisible-characters\na\U000e0041": testNote{1, "a\U000e0041"},
		"=== id=2\thidden=invisible-characters\na\u3164":     testNote{2, "a\u3164"},
		"=== title=t\n\ufeff<!-- 👩\u200d💻 -->":               testDoc{Title: "t", Body: "\ufeff<!-- 👩\u200d💻 -->"},
		"a:1:\tx\n\"more: x\"\n\"a\\n=== b\"":                List[testLine]{Rows: []testLine{{"a:1:\tx"}, {"more: x"}, {"a\n=== b"}}},
	} {
		if got := show(t, v, 0, false); got != want {
			t.Errorf("%+v is shown as %q, want %q", v, got, want)
		}
	}
}

func TestJSONFormHoldsTheSameValue(t *testing.T) {
	for want, v := range map[string]any{
		`{"rows":[]}`:       List[testRow]{},
		`{"more":"page=2"}`: testDoc{More: "page=2"},
		`{"id":1,"body":"<!-- & -->","hidden":"html-comment"}`: testNote{1, "<!-- & -->"},
	} {
		if got := show(t, v, 0, true); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestUsersTextNeverPassesForStructure(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\r", "\u2028", "\t", "=== ", "=", "more: ", "id=9", `"`, "x"})
	text := rapid.Map(rapid.SliceOfN(pieces, 1, 6), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		doc := testDoc{
			Title: text.Draw(t, "title"), Body: Text(text.Draw(t, "body")),
			Rows: []testRow{{ID: 1, Title: text.Draw(t, "row")}}, Notes: []testNote{{2, Prose(text.Draw(t, "note"))}},
		}
		page := show(t, doc, 0, false)
		fence, _, _ := strings.Cut(page, " ")
		lines := strings.FieldsFunc(page, func(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' })
		headers := slices.DeleteFunc(slices.Clone(lines), func(l string) bool { return !strings.HasPrefix(l, fence+" ") || l == fence+" end" })
		if len(headers) != 3 || strings.Contains(headers[0], "\t") || strings.HasPrefix(lines[len(lines)-1], "more:") {
			t.Fatalf("headers %q in %q", headers, page)
		}
		row := slices.Index(lines, fence+" rows") + 2
		cell := strings.TrimPrefix(lines[row], "1\t")
		if strings.HasPrefix(cell, `"`) {
			cell, _ = strconv.Unquote(cell)
		}
		if cell != doc.Rows[0].Title || lines[row+1] != fence+" id=2" {
			t.Fatalf("the row reads %q in %q", cell, page)
		}
	})
}
