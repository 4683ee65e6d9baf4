package policy

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	rawhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
)

var (
	fence    = regexp.MustCompile("(?m)^ {0,3}(`{3,}|~{3,})")
	mathLine = regexp.MustCompile(`(?m)^ {0,3}\$\$\s*$`)
)

// appendVisibly adds the footer as the last paragraph of body, first closing what would swallow it.
func appendVisibly(body, footer string) (string, bool) {
	const mostOpen = 8
	for range mostOpen {
		signed := body + "\n\n" + footer
		closer := closerFor(signed)
		if closer == "" {
			return signed, true
		}
		body += "\n" + closer
	}
	return "", false
}

// closerFor renders text as a browser would see it, and returns what has to be closed for its
// last paragraph to stand by itself; "" if nothing.
func closerFor(text string) string {
	var page bytes.Buffer
	_ = goldmark.New(goldmark.WithRendererOptions(rawhtml.WithUnsafe())).Convert([]byte(text), &page) // a buffer takes every write
	doc, err := html.Parse(&page)
	if err != nil {
		return "</div>" // nested too deep to parse
	}
	var footer *html.Node
	for n := range doc.Descendants() {
		if strings.Contains(n.Data, "Created via git-mcp on behalf of") {
			footer = n
		}
	}
	switch {
	case footer == nil:
		return `"'>` // inside a tag that never ends
	case footer.Type == html.CommentNode && strings.HasPrefix(footer.Data, "?"):
		return "?>"
	case footer.Type == html.CommentNode:
		return "<!-- -->" // a bare "-->" in a paragraph would be escaped
	}
	if fences := fence.FindAllStringSubmatch(text, -1); footer.Parent.Data == "code" && len(fences) > 0 {
		return openFence(fences)
	}
	for n := range footer.Ancestors() {
		if n.Type == html.ElementNode && !slices.Contains([]string{"em", "p", "body", "html"}, n.Data) {
			return "</" + n.Data + ">"
		}
	}
	if len(mathLine.FindAllString(text, -1))%2 == 1 {
		return "$$" // the forge's own extension
	}
	return ""
}

// openFence returns the code fence that is left open: only as long a run of its own mark closes one.
func openFence(fences [][]string) string {
	open := ""
	for _, f := range fences {
		if open == "" {
			open = f[1]
		} else if strings.HasPrefix(f[1], open) {
			open = ""
		}
	}
	if open == "" {
		return "</code>"
	}
	return open
}
