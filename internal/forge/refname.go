package forge

import (
	"fmt"
	"regexp"
	"strings"
)

var objectID = regexp.MustCompile(`^(?i:[0-9a-f]{40}|[0-9a-f]{64})$`)

// IsObjectID reports whether name has the shape of a full git object id. A branch or tag of
// that shape shadows the commit on several of the forge's routes.
func IsObjectID(name string) bool { return objectID.MatchString(name) }

var badRef = regexp.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[/.-]|/\.|[/.]$|\.lock(/|$)|^@$`)

// CheckRef refuses a name that git allows for no branch or tag.
func CheckRef(name string) error {
	if badRef.MatchString(name) {
		return fmt.Errorf(`%q is not the name of a branch, tag or commit: git allows no space, "..", or any of ~^:?*[\ in one`, name)
	}
	return nil
}

// Short is as much of an object's id as a result shows. Every argument takes it for the whole.
func Short(id string) string { return id[:min(len(id), 10)] }

// Abbreviates reports whether prefix, of four digits or more, stands for id.
func Abbreviates(prefix, id string) bool {
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	return len(prefix) >= 4 && strings.HasPrefix(id, prefix)
}
