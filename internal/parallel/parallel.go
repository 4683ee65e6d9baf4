// Package parallel runs the independent parts of one call together.
// A panic in any of them becomes an error, so that it fails that call and not the process.
package parallel

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

const width = 16

// A Panic is a recovered panic.
type Panic struct {
	Value string
	Stack []byte
}

func (p *Panic) Error() string { return "panic: " + p.Value }

// Safely runs f, and returns its panic as a [*Panic].
func Safely(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &Panic{fmt.Sprint(v), debug.Stack()}
		}
	}()
	return f()
}

// Run waits for all parts. Of their errors it returns the one that comes first in the list,
// so that the same failure always reads the same.
func Run(parts ...func() error) error {
	errs := make([]error, len(parts))
	var g errgroup.Group
	g.SetLimit(width)
	for i, part := range parts {
		g.Go(func() error {
			errs[i] = Safely(part)
			return nil
		})
	}
	_ = g.Wait() // every error is in errs
	return cmp.Or(append(errs, nil)...)
}

// Map applies f to all items, and keeps their order.
func Map[T, U any](items []T, f func(T) (U, error)) ([]U, error) {
	results := make([]U, len(items))
	parts := make([]func() error, len(items))
	for i, item := range items {
		parts[i] = func() (err error) {
			results[i], err = f(item)
			return err
		}
	}
	return results, Run(parts...)
}
