package snapshot

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Glob picks paths the way a line of .gitignore does: without a slash it matches at any depth,
// a folder stands for all below it, and a leading "!" turns it round. The zero value picks all.
type Glob struct {
	pattern string
	not     bool
}

// ParseGlob reads a glob such as "*.go", "src/**/*.{ts,tsx}" or "!vendor".
func ParseGlob(text string) (Glob, error) {
	pattern, not := strings.CutPrefix(strings.TrimSpace(text), "!")
	if pattern = strings.TrimSuffix(pattern, "/"); pattern == "" {
		return Glob{}, nil
	}
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	// Each wildcard or choice multiplies the work of matching.
	if !doublestar.ValidatePattern(pattern) || strings.Count(pattern, "{") > 4 || strings.Count(pattern, "*") > 20 {
		return Glob{}, fmt.Errorf(`%.100q is not a glob of at most 4 {…} and 20 "*"; try one like "src/**/*.{ts,tsx}"`, text)
	}
	return Glob{pattern, not}, nil
}

// Match reports whether the glob picks path.
func (g Glob) Match(path string) bool {
	return g.pattern == "" || g.not != (doublestar.MatchUnvalidated(g.pattern, path) || doublestar.MatchUnvalidated(g.pattern+"/**", path))
}

// MatchIn is [Glob.Match] for a path below dir, where the glob may be meant from there or from the root.
func (g Glob) MatchIn(dir, path string) bool {
	if g.Match(path) != g.not {
		return !g.not
	}
	return g.Match(strings.TrimPrefix(path, dir+"/"))
}
