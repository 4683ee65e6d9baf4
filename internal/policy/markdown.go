package policy

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	rawhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
)

var (
	fence = regexp.MustCompile("`{3,}|~{3,}")
	// Gitea may show these tags, and one that is broken off, as text: what they held is markup again.
	shownAsText = regexp.MustCompile(`(?i)<(/?(?:html|head|script|style)\b|/?\w[^<>]*<)`)
)

// appendVisibly adds the footer as the last paragraph of body, first closing what would swallow it.
func appendVisibly(body, footer string) (string, bool) {
	const mostOpen = 8
	for range mostOpen {
		signed := body + "\n\n" + footer
		closer := closerFor([]byte(signed))
		if closer == "" {
			return signed, true
		}
		body += "\n" + closer
	}
	return "", false
}

// closerFor follows Markdown through the forge's renderer, its sanitiser and a browser, and returns
// what has to be closed for the last paragraph to stand by itself; "" if nothing.
func closerFor(source []byte) string {
	markdown := goldmark.New(
		goldmark.WithParserOptions(parser.WithBlockParsers(util.Prioritized(mathBlock{}, 701))),
		goldmark.WithRendererOptions(rawhtml.WithUnsafe()))
	doc := markdown.Parser().Parse(text.NewReader(source))
	switch last := doc.LastChild().(type) {
	case *ast.FencedCodeBlock:
		return string(fence.Find(source[last.Pos():]))
	case *ast.CodeBlock: // the footer is not indented, so this is a mathBlock
		return "$$"
	case *ast.HTMLBlock:
		return map[ast.HTMLBlockType]string{
			ast.HTMLBlockType1: "</pre>", ast.HTMLBlockType2: "-->", ast.HTMLBlockType3: "?>",
			ast.HTMLBlockType4: ">", ast.HTMLBlockType5: "]]>",
		}[last.HTMLBlockType]
	}
	var page bytes.Buffer
	_ = markdown.Renderer().Render(&page, source, doc) // a buffer takes every write
	if element := cmp.Or(openElement(page.String()), openElement(shownAsText.ReplaceAllString(page.String(), "&lt;$1"))); element != "" {
		return "\n" + element // after a blank line, so that it is not part of a paragraph or a quotation
	}
	return ""
}

// openElement returns the end of whatever in a page encloses the footer.
func openElement(page string) string {
	doc, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return "</div>" // nested too deep to parse
	}
	var footer *html.Node
	for n := range doc.Descendants() {
		if strings.Contains(n.Data, footerWords) {
			footer = n
		}
	}
	switch {
	case footer == nil:
		return `<!-- "'> -->` // inside a tag that never ends
	case footer.Type == html.CommentNode:
		return "<!-- -->" // a bare "-->" in a paragraph would be escaped
	}
	own := []string{"em", "p", "body", "html", ""}
	for n := range footer.Ancestors() {
		if n.Data != own[0] {
			return "</" + n.Data + ">"
		}
		own = own[1:]
	}
	if next := footer.Parent.Parent.NextSibling; next != nil && next.Data == "table" { // a browser moves what strays into a table to before it
		return "</table>"
	}
	return openDropped(page)
}

// openDropped returns the end tag of an element that the forge's sanitiser drops with all up to
// that tag, even where a browser would have closed it earlier.
func openDropped(page string) string {
	dropped := []string{"frame", "frameset", "iframe", "noembed", "noframes", "noscript", "nostyle", "object", "script", "style", "title"}
	var open []string
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case !slices.Contains(dropped, token.Data):
		case token.Type == html.StartTagToken:
			open = append(open, token.Data)
		case token.Type == html.EndTagToken && len(open) > 0 && open[len(open)-1] == token.Data:
			open = open[:len(open)-1]
		}
	}
	if len(open) == 0 {
		return ""
	}
	return "</" + open[len(open)-1] + ">"
}

// mathBlock parses the forge's own extension: a formula from a line of "$$" to one that ends in "$$".
type mathBlock struct{}

func (mathBlock) Trigger() []byte                             { return []byte("$") }
func (mathBlock) CanInterruptParagraph() bool                 { return true }
func (mathBlock) CanAcceptIndentedLine() bool                 { return false }
func (mathBlock) Close(ast.Node, text.Reader, parser.Context) {}

func (mathBlock) Open(_ ast.Node, r text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := r.PeekLine()
	if string(bytes.TrimSpace(line)) != "$$" {
		return nil, parser.NoChildren
	}
	return ast.NewCodeBlock(), parser.NoChildren
}

func (mathBlock) Continue(_ ast.Node, r text.Reader, _ parser.Context) parser.State {
	line, _ := r.PeekLine()
	r.AdvanceToEOL()
	if bytes.HasSuffix(bytes.TrimSpace(line), []byte("$$")) {
		return parser.Close
	}
	return parser.Continue | parser.NoChildren
}
