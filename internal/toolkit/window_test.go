package toolkit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// A reader puts a [testDoc] together again from what a client is shown.
type reader struct {
	rows  []int
	texts map[int]string // by a note's id; 0 is the body
}

func (r *reader) json(t rapid.TB, page string) (more string) {
	var got struct {
		testDoc
		Next string `json:"more"`
	}
	if err := json.Unmarshal([]byte(page), &got); err != nil {
		t.Fatal(err)
	}
	r.texts[0] += string(got.Body)
	for _, row := range got.Rows {
		r.rows = append(r.rows, row.ID)
	}
	for _, note := range got.Notes {
		r.texts[note.ID] += string(note.Body)
	}
	return got.Next
}

func (r *reader) text(_ rapid.TB, page string) (more string) {
	if i := strings.LastIndexByte(page, '\n') + 1; strings.HasPrefix(page[i:], "more: ") {
		page, more = page[:i], strings.TrimPrefix(page[i:], "more: ")
	}
	fence, _, _ := strings.Cut(page, " ")
	id, inRows := 0, false
	var text strings.Builder
	for line := range strings.Lines(strings.TrimSuffix(page, "\n") + "\n" + fence + " end") {
		header, isHeader := strings.CutPrefix(strings.TrimSuffix(line, "\n"), fence+" ")
		switch first, _, _ := strings.Cut(line, "\t"); {
		case isHeader:
			r.texts[id] += text.String()
			text.Reset()
			if header == "cut inside a line" {
				r.texts[id] = strings.TrimSuffix(r.texts[id], "\n")
			}
			inRows = header == "rows"
			_, _ = fmt.Sscanf(header, "id=%d", &id) // other headers leave it
		case !inRows:
			text.WriteString(line)
		case first != "id":
			n, _ := strconv.Atoi(first)
			r.rows = append(r.rows, n)
		}
	}
	return more
}

func readAll(t rapid.TB, doc testDoc, asJSON bool) {
	tools := registry(t, Options{JSON: asJSON}, Read("get", "", giving(doc)))
	r := &reader{texts: map[int]string{}}
	read := map[bool]func(rapid.TB, string) string{false: r.text, true: r.json}[asJSON]
	for offset := 0; ; {
		res := use(tools, "get", fmt.Sprintf(`{"offset":%d}`, offset))
		if n := utf8.RuneCountInString(res.Text); res.IsError || n > MaxResult {
			t.Fatalf("offset %d: %d characters: %.200s", offset, n, res.Text)
		}
		more, before := read(t, res.Text), offset
		if strings.HasPrefix(more, "page=2") {
			break
		}
		if _, err := fmt.Sscanf(more, "offset=%d", &offset); err != nil || offset <= before {
			t.Fatalf("after offset %d comes %q", before, more)
		}
	}
	if !slices.EqualFunc(r.rows, doc.Rows, func(id int, row testRow) bool { return id == row.ID }) {
		t.Fatalf("of %d rows came %v", len(doc.Rows), r.rows)
	}
	for _, note := range append(slices.Clip(doc.Notes), testNote{0, Prose(doc.Body)}) {
		if got := r.texts[note.ID]; got != string(note.Body) {
			t.Fatalf("text %d of %d bytes came back changed, as %d", note.ID, len(note.Body), len(got))
		}
	}
}

func TestFollowingMoreYieldsEveryRowAndByteOnce(t *testing.T) {
	t.Parallel()
	text := rapid.Custom(func(t *rapid.T) string {
		unit := rapid.SampledFrom([]string{"a line of code\n", "minified;", "ü€😀", "\"\x01", "=== id=7\nmore: offset=1\n"}).Draw(t, "unit")
		size := rapid.SampledFrom([]int{0, 50, 900, 20_000, 47_450}).Draw(t, "size") + rapid.IntRange(0, 60).Draw(t, "more")
		return strings.Repeat(unit, size/len(unit)) + "\n" // the text form ends a last line that has no end
	})
	rapid.Check(t, func(t *rapid.T) {
		doc := testDoc{Title: "t", Body: Text(text.Draw(t, "body")), More: "page=2"}
		title := text.Draw(t, "title")
		for i := range rapid.IntRange(0, 60).Draw(t, "rows") {
			doc.Rows = append(doc.Rows, testRow{ID: i + 1, Title: title[:min(len(title), 1200)]})
		}
		for i, body := range rapid.SliceOfN(text, 0, 3).Draw(t, "notes") {
			doc.Notes = append(doc.Notes, testNote{i + 1, Prose(body)})
		}
		readAll(t, doc, rapid.Bool().Draw(t, "json"))
	})
}

func TestOddResultsStayUnderTheCapAndMoveOn(t *testing.T) {
	t.Parallel()
	readAll(t, testDoc{Title: strings.Repeat("long", MaxResult), More: "page=2"}, true)
	readAll(t, testDoc{Title: "not UTF-8", Body: Text(strings.Repeat("\x80", 2*MaxResult) + "\n"), More: "page=2"}, false)
}

func TestOffsetPastTheEndIsAnError(t *testing.T) {
	res := use(registry(t, Options{}, Read("get", "", giving(testDoc{Body: "x"}))), "get", `{"offset":99}`)
	if !res.IsError || !strings.HasPrefix(res.Text, "offset: 99 is past the end") {
		t.Errorf("got %+v", res)
	}
}

func TestPagesYieldEachRowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all, p := rapid.SliceOfN(rapid.Int(), 0, 130).Draw(t, "all"), Paging{Limit: rapid.IntRange(0, 60).Draw(t, "limit")}
		var got []int
		for more := true; more; {
			list := Sliced(p, all, func(n int) int { return n })
			if len(list.Rows) > 50 || p.Limit == 0 && len(list.Rows) > 30 {
				t.Fatalf("%+v gives %d rows", p, len(list.Rows))
			}
			got, more, p = append(got, list.Rows...), list.More != "", Paging{}
			_, _ = fmt.Sscanf(string(list.More), "page=%d limit=%d", &p.Page, &p.Limit) // the limit may be absent
		}
		if !slices.Equal(got, all) {
			t.Fatalf("got %v", got)
		}
	})
}
