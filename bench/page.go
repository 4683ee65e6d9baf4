package main

import (
	"fmt"
	"os"
	"strings"
)

const (
	figuresStart = "<!-- figures: written by go run ./bench -write -->\n"
	figuresEnd   = "<!-- end of figures -->\n"
)

// A page is a Markdown file with a marked part that holds the figures.
type page struct{ path, before, after string }

func openPage(path string) (*page, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	before, rest, _ := strings.Cut(string(text), figuresStart)
	_, after, ok := strings.Cut(rest, figuresEnd)
	if !ok {
		return nil, fmt.Errorf("%s has no place for the figures: add the lines %q and %q", path, figuresStart, figuresEnd)
	}
	return &page{path, before, after}, nil
}

func (p *page) save(figures string) error {
	return os.WriteFile(p.path, []byte(p.before+figuresStart+"\n"+figures+figuresEnd+p.after), 0o644)
}
