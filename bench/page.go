package main

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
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

// publish saves the chart beside the page, under the same name, and shows it above the figures.
func (p *page) publish(c chart, figures string) error {
	path := strings.TrimSuffix(p.path, filepath.Ext(p.path)) + ".svg"
	if err := c.save(path); err != nil {
		return err
	}
	return p.save(fmt.Sprintf("![%s](%s)\n\n%s", chartTitle, url.PathEscape(filepath.Base(path)), figures))
}

func (p *page) save(figures string) error {
	return os.WriteFile(p.path, []byte(p.before+figuresStart+"\n"+figures+figuresEnd+p.after), 0o644)
}
