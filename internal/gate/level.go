// Package gate decides whether a pull request may be merged, and merges it if so.
//
// [Decide] is a pure function of [Facts]. A [Gate] reads them from the forge, waits for those that
// can still change, and pins the merge to the commit that they are about. Every doubt fails closed.
// It also holds the rules that keep other tools from making the facts say what a caller likes.
package gate

import (
	"fmt"
	"slices"
	"strings"
)

// A Level is how much the gate asks. Each adds to the one before.
type Level int

// The levels.
const (
	Off    Level = iota // the forge alone decides
	CI                  // CI is green or there is none, and no person's word is wanted
	Risk                // there is CI, and an issue says risk/low
	Strict              // someone else said so, and CI's own definition is untouched
)

func levelNames() []string { return []string{"off", "ci", "risk", "strict"} }

func (l Level) String() string { return levelNames()[l] }

// UnmarshalText reads a level's name in any letter case.
func (l *Level) UnmarshalText(text []byte) error {
	i := slices.Index(levelNames(), strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(levelNames(), ", "))
	}
	*l = Level(i)
	return nil
}
