package policy

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// An Author is who a write is made for.
type Author struct {
	// Caller is empty where the credential names nobody.
	Caller string
	// Service is set where the forge sees the service account. Elsewhere the forge's own record
	// says who wrote, and text is left alone.
	Service bool
}

const footerWords = "Created via git-mcp on behalf of"

var (
	footerLine  = regexp.MustCompile(`(?im)\n*^[> \t]*[_*]*Created via git-mcp on behalf of @\S+[ \t\r]*$`)
	trailerLine = regexp.MustCompile(`(?im)\n?^[ \t]*On-behalf-of[ \t]*:.*$`)
	lastTrailer = regexp.MustCompile(`\n\n(?:[\w-]+: .*\n?)+$`)
	markup      = regexp.MustCompile(`<[^<>]*>|\]\([^()]*\)`)
)

// SignBody ends a Markdown body with the footer that names the caller. A footer that is already
// there is dropped, and whatever the body leaves open to hide the new one is closed.
func (a Author) SignBody(body string) (string, error) {
	if !a.Service {
		return body, nil
	}
	body = footerLine.ReplaceAllString(body, "")
	// What looks like a tag is shown inside a code span, and dropped elsewhere.
	if imitatesFooter(body) || imitatesFooter(markup.ReplaceAllString(body, "")) {
		return "", Refusef(`the text imitates this server's footer ("…via git-mcp on behalf of…"); reword it`)
	}
	if a.Caller == "" {
		return body, nil
	}
	footer := "_" + footerWords + " @" + plainName(a.Caller) + "_"
	if strings.TrimSpace(body) == "" {
		return footer, nil
	}
	signed, ok := appendVisibly(strings.TrimRight(body, "\r\n"), footer)
	if !ok {
		return "", errors.New("the text leaves a code fence or an HTML element open, which would hide the footer that names the caller; close it")
	}
	return signed, nil
}

// SignCommit ends a commit message with the trailer that names the caller, and with no other of its kind.
func (a Author) SignCommit(message string) string {
	if !a.Service {
		return message
	}
	message = trailerLine.ReplaceAllString(message, "")
	if a.Caller == "" {
		return message
	}
	return AddTrailer(message, "On-behalf-of", plainName(a.Caller))
}

// AddTrailer adds to the trailers that end a commit message.
func AddTrailer(message, key, value string) string {
	message = strings.TrimRightFunc(message, unicode.IsSpace)
	if !lastTrailer.MatchString(message) {
		message += "\n"
	}
	return message + "\n" + key + ": " + value
}

// imitatesFooter looks at the letters that a reader would see, whatever stands between them.
func imitatesFooter(body string) bool {
	letters := strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(html.UnescapeString(body)))
	return strings.Contains(letters, "viagitmcponbehalfof")
}

// plainName percent-encodes whatever in a name could act as markup, a reference or a new line.
func plainName(name string) string {
	word := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	var b strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		inWord := i > 0 && i < len(runes)-1 && word(runes[i-1]) && word(runes[i+1])
		if word(r) || strings.ContainsRune(".-", r) || inWord && strings.ContainsRune("_:@+", r) {
			b.WriteRune(r)
			continue
		}
		for _, c := range []byte(string(r)) {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}
