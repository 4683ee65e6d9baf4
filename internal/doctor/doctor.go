// Package doctor tries each thing that the settings rely on, and says how to cure what fails.
// It changes nothing, in the forge or elsewhere.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/config"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
)

// A Grade is how a check went.
type Grade string

// With a warning the server works, but can do less than it might.
const (
	OK   Grade = "ok"
	Warn Grade = "warn"
	Fail Grade = "FAIL"
)

// A Finding is the outcome of one check.
type Finding struct {
	Grade
	Subject string
	Text    string // one line, with the cure
}

func (g Grade) of(subject, format string, args ...any) Finding {
	text := strings.Map(func(r rune) rune { return max(r, ' ') }, fmt.Sprintf(format, args...)) // other servers' words stay on their line
	return Finding{g, subject, text}
}

// Unusable is the finding for settings that cannot be loaded.
func Unusable(err error) Finding { return Fail.of("settings", "%v", err) }

// A Patient is what a server would be started with.
type Patient struct {
	Settings *config.Settings
	Forge    *forge.Client
	Owners   []string // none if all are allowed
	Issuers  []chassis.Issuer
	Tools    int
}

// Examine runs every check that the outcome of the others leaves worth running.
func (p Patient) Examine(ctx context.Context) []Finding {
	s := p.Settings
	checks := []func(context.Context) []Finding{p.checkForge, p.checkIssuers, p.checkSignIn, p.checkPublicURL}
	found, err := parallel.Map(checks, func(check func(context.Context) []Finding) ([]Finding, error) { return check(ctx), nil })
	if err != nil {
		found = append(found, []Finding{Fail.of("doctor", "%v", err)})
	}
	settings := OK.of("settings", "%d tools; for serve, merge gate %s; ways in: %s", p.Tools, s.MergeGate, strings.Join(s.WaysIn(), ", "))
	return append([]Finding{settings}, slices.Concat(found...)...)
}
