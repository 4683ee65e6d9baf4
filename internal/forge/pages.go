package forge

import (
	"fmt"
	"iter"
	"strconv"

	gitea "gitea.dev/sdk"
)

// PageSize is the most rows that the forge gives at once, unless its operator set fewer.
const PageSize = 50

const maxPages = 400

// A Lister fetches one page of a list.
type Lister[T any] func(gitea.ListOptions) ([]T, *gitea.Response, error)

// Page returns one page, and whether another may follow. In doubt, one may.
func (list Lister[T]) Page(page, limit int) (rows []T, more bool, err error) {
	rows, resp, err := list(gitea.ListOptions{Page: page, PageSize: limit})
	if err != nil || len(rows) == 0 {
		return nil, false, err
	}
	total, known := totalOf(resp)
	if !known {
		return rows, len(rows) >= limit, nil
	}
	return rows, resp.NextPage > 0 || (page-1)*limit+len(rows) != total, nil
}

// Each yields every row, fetching pages as they are needed. An error ends it.
func (list Lister[T]) Each() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		for page, seen := 1, 0; page <= maxPages; page++ {
			rows, resp, err := list(gitea.ListOptions{Page: page, PageSize: PageSize})
			if err != nil {
				yield(none, err)
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
			// A short page proves nothing, since the operator may have lowered the page size.
			seen += len(rows)
			if total, known := totalOf(resp); len(rows) == 0 || known && seen >= total {
				return
			}
		}
		yield(none, fmt.Errorf("the list is over the limit of %d pages; narrow it", maxPages))
	}
}

// All returns every row.
func (list Lister[T]) All() ([]T, error) {
	rows, _, err := list.PageWhere(1, maxPages*PageSize, func(T) bool { return true })
	return rows, err
}

// PageWhere pages through the rows that keep accepts, for filters that the forge lacks or gets wrong.
func (list Lister[T]) PageWhere(page, limit int, keep func(T) bool) (rows []T, more bool, err error) {
	skip := (page - 1) * limit
	for row, err := range list.Each() {
		switch {
		case err != nil:
			return nil, false, err
		case !keep(row):
		case skip > 0:
			skip--
		case len(rows) == limit:
			return rows, true, nil
		default:
			rows = append(rows, row)
		}
	}
	return rows, false, nil
}

// List makes a [Lister] of a function literal.
func List[T any](list func(gitea.ListOptions) ([]T, *gitea.Response, error)) Lister[T] { return list }

func totalOf(resp *gitea.Response) (int, bool) {
	total, err := strconv.Atoi(resp.Header.Get("X-Total-Count"))
	return total, err == nil
}

func pageQuery(o gitea.ListOptions) string {
	return fmt.Sprintf("page=%d&limit=%d", o.Page, o.PageSize)
}
