package toolkit

import (
	"cmp"
	"fmt"

	"gitea-mcp/internal/forge"
)

const defaultLimit = 30

// Paging is the arguments of every list.
type Paging struct {
	Page  int `json:"page,omitempty"`
	Limit int `json:"limit,omitempty"`
}

// Bounds returns the page, counted from 1, and its size.
func (p Paging) Bounds() (page, limit int) {
	return max(p.Page, 1), min(cmp.Or(p.Limit, defaultLimit), forge.PageSize)
}

// Next gives the arguments of the next page, if there is more.
func (p Paging) Next(more bool) More {
	if !more {
		return ""
	}
	page, limit := p.Bounds()
	if limit == defaultLimit {
		return More(fmt.Sprintf("page=%d", page+1))
	}
	return More(fmt.Sprintf("page=%d limit=%d", page+1, limit))
}

// A List is a result that is nothing but rows.
type List[Row any] struct {
	Rows []Row `json:"rows"`
	More More  `json:"-"`
}

// Paged fetches a page of the forge's list, and makes a row of each item.
func Paged[T, Row any](p Paging, list forge.Lister[T], row func(T) Row) (List[Row], error) {
	items, more, err := list.Page(p.Bounds())
	return List[Row]{forge.Map(items, row), p.Next(more)}, err
}

// Filtered is [Paged] over the items that keep accepts. A nil keep accepts all.
func Filtered[T, Row any](p Paging, list forge.Lister[T], keep func(T) bool, row func(T) Row) (List[Row], error) {
	if keep == nil {
		return Paged(p, list, row)
	}
	page, limit := p.Bounds()
	items, more, err := list.PageWhere(page, limit, keep)
	return List[Row]{forge.Map(items, row), p.Next(more)}, err
}

// Sliced is [Paged] over a list that is all at hand.
func Sliced[T, Row any](p Paging, all []T, row func(T) Row) List[Row] {
	page, limit := p.Bounds()
	from := min((page-1)*limit, len(all))
	to := min(from+limit, len(all))
	return List[Row]{forge.Map(all[from:to], row), p.Next(to < len(all))}
}
