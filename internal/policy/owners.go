package policy

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
)

// The forge lower-cases Unicode when it looks a name up, so that the Kelvin sign finds "k".
// Only names that it cannot confuse are ever compared with the allowlist.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9._-]{1,100}$`)

// ValidName reports whether name can be that of an owner or a repository.
func ValidName(name string) bool {
	return namePattern.MatchString(name) && name != "." && name != ".."
}

// Owners is the set of users and organisations in reach. The zero value allows all.
type Owners struct{ names []string }

// ParseOwners reads an allowlist. No names, or "*" alone, allows every owner.
func ParseOwners(names []string) (Owners, error) {
	if len(names) == 1 && names[0] == "*" {
		return Owners{}, nil
	}
	var o Owners
	for _, name := range names {
		if !ValidName(name) {
			return Owners{}, fmt.Errorf("%q is not the name of a user or organisation; give names, or * alone", name)
		}
		o.names = append(o.names, strings.ToLower(name))
	}
	slices.Sort(o.names)
	o.names = slices.Compact(o.names)
	return o, nil
}

// Names lists the allowed owners in lower case, and is empty where all are allowed.
func (o Owners) Names() []string { return slices.Clone(o.names) }

// All reports whether every owner is in reach.
func (o Owners) All() bool { return len(o.names) == 0 }

// Only returns the owner where exactly one is allowed.
func (o Owners) Only() (string, bool) {
	if len(o.names) != 1 {
		return "", false
	}
	return o.names[0], true
}

// Allows reports whether owner is in reach, letter case aside.
func (o Owners) Allows(owner string) bool {
	return ValidName(owner) && (o.All() || slices.Contains(o.names, strings.ToLower(owner)))
}

// Check refuses an owner that is out of reach.
func (o Owners) Check(owner string) error {
	switch {
	case !ValidName(owner):
		return fmt.Errorf("%q is not a valid owner name", owner)
	case !o.Allows(owner):
		return Refusef("owner %q is not allowed (GITEA_MCP_ALLOWED_OWNERS); in reach: %s", owner, strings.Join(o.names, ", "))
	}
	return nil
}

// The forge strips Markdown before it looks for a keyword, so any punctuation may stand between
// the two. It knows its own public host and we do not, so a link to any host counts.
var closingReference = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:clos(?:e|es|ed)|fix(?:es|ed)?|resolv(?:e|es|ed)|reopen(?:s|ed)?)[^\pL\pN]+?` +
	`(?:([\w.-]+)/[\w.-]+[#!]\d|https?://\S*?/([\w.-]+)/[\w.-]+/(?:issues|pulls)/\d)`)

// CheckReferences refuses text that would close or reopen an issue out of reach
// once it is committed or merged.
func (o Owners) CheckReferences(text string) error {
	if o.All() {
		return nil
	}
	for _, match := range closingReference.FindAllStringSubmatch(html.UnescapeString(text), -1) {
		if owner := match[1] + match[2]; !o.Allows(owner) {
			return Refusef("the text would close or reopen an issue of %q, an owner that is not allowed (GITEA_MCP_ALLOWED_OWNERS); mention the issue without the keyword", owner)
		}
	}
	return nil
}
