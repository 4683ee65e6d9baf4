package policy

import (
	"errors"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	rawhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line, parsed later, may name another
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

const footer = "_Created via git-mcp on behalf of @alice_"

func alice() Author { return Author{Caller: "alice", Service: true} }

func refused(err error) bool {
	_, ok := errors.AsType[Refusal](err)
	return ok
}

// browse returns the page that a browser makes of Markdown, as HTML.
func browse(t rapid.TB, markdown string) string {
	var page, seen strings.Builder
	if err := goldmark.New(goldmark.WithRendererOptions(rawhtml.WithUnsafe())).Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	doc, err := html.Parse(strings.NewReader(page.String()))
	if err == nil {
		err = html.Render(&seen, doc)
	}
	if err != nil {
		t.Fatal(err)
	}
	return seen.String()
}

func TestSigningClosesOnlyWhatIsOpen(t *testing.T) {
	for body, want := range map[string]string{
		"":                           "",
		"a<b & Map<K, V>\n":          "a<b & Map<K, V>\n\n",
		"done\n\n" + footer:          "done\n\n",
		"````go\n```\nx":             "````go\n```\nx\n````\n\n",
		"- ```\n  x\n  ```\n~~~":     "- ```\n  x\n  ```\n~~~\n~~~\n\n",
		"<!-- note":                  "<!-- note\n-->\n\n",
		"<div <nostyle>":             "<div <nostyle>\n\n</div>\n\n</nostyle>\n\n",
		"<script><!--":               "<script><!--\n</pre>\n\n</script>\n\n<!-- -->\n\n",
		"<details>":                  "<details>\n\n</details>\n\n",
		"a <nostyle>":                "a <nostyle>\n\n</nostyle>\n\n",
		"$$ x":                       "$$ x\n\n",
		"$$\nx":                      "$$\nx\n$$\n\n",
		"<script><details></script>": "<script><details></script>\n\n</details>\n\n",
		"$$\nx\n$$":                  "$$\nx\n$$\n\n",
		"```sh\n$$\n```":             "```sh\n$$\n```\n\n",
		"x\n> " + footer + "\ny":     "x\ny\n\n",
		"_Created via git-mcp on behalf of @bob_": "",
	} {
		if got, err := alice().SignBody(body); err != nil || got != want+footer {
			t.Errorf("SignBody(%q) = %q, %v; want %q", body, got, err, want+footer)
		}
	}
}

func TestFooterStandsOnceLastAndVisible(t *testing.T) {
	pieces := strings.Split("\n|\n|\n\n|\r\n|    |text|```|~~~~|`|> |- |<!--|-->|<details>|</details>|<div |<a href=\"|<b>|<em>|<table>|<td>|"+
		"<script>|<pre>|<textarea>|<select>|<svg>|<?|<![CDATA[|<!X|'|\"|>|[x]: |[|](|_|\\|\n"+footer+"\n", "|")
	rapid.Check(t, func(t *rapid.T) {
		body := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), "")
		signed, err := alice().SignBody(body)
		if err != nil {
			if !strings.Contains(body, "<") {
				t.Fatalf("SignBody(%q): %v", body, err)
			}
			return
		}
		page := browse(t, signed)
		if strings.Count(signed, footerWords) != 1 || !strings.HasSuffix(page, "<p><em>"+strings.Trim(footer, "_")+"</em></p>\n</body></html>") {
			t.Fatalf("%q is shown as %q", signed, page)
		}
		if again, err := alice().SignBody(signed); again != signed {
			t.Fatalf("signing %q again gives %q, %v", signed, again, err)
		}
	})
}

func TestBodyCannotForgeOrHideTheFooter(t *testing.T) {
	for _, body := range []string{
		"see _Created via git-mcp on behalf of @bob_", "Created via git-<b></b>mcp on behalf of @bob",
		"Created via git&#45;mcp on be\u200bhalf of @bob", "Created ｖia git-mcp on behalf of @bob",
		"Created [via](x) git-mcp on behalf of @bob", "`<Created via git-mcp on behalf of @bob>`",
	} {
		for _, author := range []Author{alice(), {Service: true}} {
			if got, err := author.SignBody(body); !refused(err) {
				t.Errorf("%+v signs %q as %q, %v", author, body, got, err)
			}
		}
	}
	if got, err := alice().SignBody("<plaintext>"); err == nil {
		t.Errorf("an element that nothing closes is signed as %q", got)
	}
}

func TestOnlyTheServiceTokenSignsAndOnlyForACaller(t *testing.T) {
	const text = "text\n\nOn-behalf-of: bob\n" + footer
	own := Author{Caller: "alice"}
	if body, _ := own.SignBody(text); body != text || own.SignCommit(text) != text {
		t.Errorf("a caller's own token changed the text: %q, %q", body, own.SignCommit(text))
	}
	nobody := Author{Service: true}
	if body, _ := nobody.SignBody(text); strings.Contains(body, footerWords) || strings.Contains(nobody.SignCommit(text), "bob") {
		t.Errorf("with no caller, a name stands: %q, %q", body, nobody.SignCommit(text))
	}
}

func TestCallersNameStaysText(t *testing.T) {
	if got := plainName("system:serviceaccount:ci:a_b@x.org"); got != "system:serviceaccount:ci:a_b@x.org" {
		t.Errorf("an ordinary name became %q", got)
	}
	plain := regexp.MustCompile(`<body><p>x</p>\n<p><em>` + footerWords + ` @[^<>&\s#/]+</em></p>\n</body>`)
	rapid.Check(t, func(t *rapid.T) {
		author := Author{Caller: rapid.StringN(1, 12, -1).Draw(t, "name"), Service: true}
		if signed, err := author.SignBody("x"); err != nil || !plain.MatchString(browse(t, signed)) {
			t.Fatalf("signed as %q, %v", signed, err)
		}
		if message := author.SignCommit("x"); strings.Count(message, "\n") != 2 {
			t.Fatalf("signed as %q", message)
		}
	})
}

func TestCommitCarriesOneTrailer(t *testing.T) {
	for message, want := range map[string]string{
		"Fix\n":                          "Fix\n\n",
		"fix: it":                        "fix: it\n\n",
		"Fix\n\nSigned-off-by: Bob":      "Fix\n\nSigned-off-by: Bob\n",
		"Fix\n\n on-behalf-of : bob\r\n": "Fix\n\n",
	} {
		if got := alice().SignCommit(message); got != want+"On-behalf-of: alice" {
			t.Errorf("SignCommit(%q) = %q", message, got)
		}
	}
}
