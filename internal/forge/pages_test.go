package forge

import (
	"net/http"
	"slices"
	"strconv"
	"testing"

	gitea "gitea.dev/sdk"
)

// pagesOf serves rows as a forge does that gives at most size of them at once.
func pagesOf(rows []int, size int, counted bool) Lister[int] {
	return func(o gitea.ListOptions) ([]int, *gitea.Response, error) {
		size, header := min(size, o.PageSize), http.Header{}
		if counted {
			header.Set("X-Total-Count", strconv.Itoa(len(rows)))
		}
		from := min((o.Page-1)*size, len(rows))
		return rows[from:min(from+size, len(rows))], &gitea.Response{Response: &http.Response{Header: header}}, nil
	}
}

func TestPagingYieldsEachRowOnce(t *testing.T) {
	var rows []int
	for n := range 2*PageSize + 2 {
		for _, size := range []int{7, 20, PageSize} {
			for _, counted := range []bool{true, false} {
				list := pagesOf(rows, size, counted)
				for name, read := range map[string]func(page int) ([]int, bool, error){
					"Page":      func(page int) ([]int, bool, error) { return list.Page(page, 30) },
					"PageWhere": func(page int) ([]int, bool, error) { return list.PageWhere(page, 30, func(int) bool { return true }) },
					"All":       func(int) ([]int, bool, error) { all, err := list.All(); return all, false, err },
				} {
					if name == "Page" && size < 30 {
						continue // from one reply, only a Link header tells such a page from the last
					}
					var got []int
					for page, more := 1, true; more; page++ {
						some, next, err := read(page)
						if err != nil {
							t.Fatal(err)
						}
						got, more = append(got, some...), next
					}
					if !slices.Equal(got, rows) {
						t.Fatalf("%s over pages of %d, counted %t: %d of %d rows", name, size, counted, len(got), n)
					}
				}
			}
		}
		rows = append(rows, n)
	}
}
