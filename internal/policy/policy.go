// Package policy decides what a caller may touch and how its writes are signed.
// It is pure: it does no I/O and imports nothing else of this module.
package policy

import "fmt"

// A Refusal is a call that the operator's rules forbid, as opposed to one that failed.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refusef formats a [Refusal].
func Refusef(format string, args ...any) error {
	return Refusal(fmt.Sprintf(format, args...))
}

// ReadOnly is the refusal of a writing tool where only reading is allowed.
func ReadOnly(tool string) error {
	return Refusef("%s writes, and this server is read-only (GITEA_MCP_READ_ONLY)", tool)
}
