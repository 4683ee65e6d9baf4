// Package tour calls every tool, in an order in which each call works, against a real forge.
// The benchmark times that walk, and the check for Forgejo watches its requests.
package tour

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"gitea-mcp/internal/forgetest"
)

// Settings are those that a server needs for the walk. Its token must be that of the forge's Owner.
func Settings() []string {
	return []string{"GITEA_MCP_TOOLSETS=all,admin", "GITEA_MCP_MERGE_GATE=off", "GITEA_MCP_ALLOWED_OWNERS=*"}
}

// Commit is what the repository must hold on main.
func Commit() forgetest.Commit {
	return forgetest.Commit{Message: "Add a workflow", Files: forgetest.Files{
		"NOTES.md": "# Notes\n", ".gitea/workflows/tour.yml": forgetest.Workflow("Tour", "workflow_dispatch", "test"),
	}}
}

// A Call uses a tool, and returns its text. Every argument is a string, as from the command line.
type Call func(ctx context.Context, tool string, arguments map[string]string) (string, error)

// A Tour can be walked any number of times, one at a time.
type Tour struct {
	forge    *forgetest.Forge
	repo     *forgetest.Repo
	runner   *forgetest.Runner
	template string
	walks    int
}

// New prepares a tour of a repository in acme that holds [Commit].
func New(ctx context.Context, f *forgetest.Forge, repo *forgetest.Repo) (*Tour, error) {
	t := &Tour{forge: f, repo: repo, template: repo.String() + "-template"}
	if _, err := f.NewRepo(ctx, t.template, Commit()); err != nil {
		return nil, err
	}
	if status, reply, err := f.Owner.API(ctx, http.MethodPatch, "repos/"+t.template, `{"template":true}`); err != nil || status != http.StatusOK {
		return nil, fmt.Errorf("make a template: %d %s: %w", status, reply, err)
	}
	var err error
	t.runner, err = repo.NewRunner(ctx)
	return t, err
}

// Walk makes the calls, and stops at the first that fails.
func (t *Tour) Walk(ctx context.Context, call Call) error {
	t.walks++
	w := &walk{Tour: t, ctx: ctx, call: call, name: fmt.Sprintf("%s_tour%d", t.repo.Name, t.walks)}
	for _, leg := range []func(){w.repositories, w.issues, w.changes, w.releases, w.actions, w.wiki, w.organisations, w.settings} {
		leg()
	}
	return w.err
}

// A walk keeps its first error and does nothing after it, so that a leg reads as the list of its calls.
type walk struct {
	*Tour
	ctx  context.Context //nolint:containedctx // it lasts one call of Walk
	call Call
	name string // for whatever it makes
	err  error
}

// A reply is a tool's text.
type reply struct {
	*walk
	text string
}

// use calls a tool with key=value pairs, in which "$" stands for the walk's name.
func (w *walk) use(tool string, pairs ...string) reply {
	arguments := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(strings.ReplaceAll(pair, "$", w.name), "=")
		arguments[key] = value
	}
	r := reply{walk: w}
	w.do(func() (err error) {
		if r.text, err = w.call(w.ctx, tool, arguments); err != nil {
			return fmt.Errorf("%s %v: %w", tool, arguments, err)
		}
		return nil
	})
	return r
}

// in is use on the tour's repository.
func (w *walk) in(tool string, pairs ...string) reply {
	return w.use(tool, append(pairs, "repo="+w.repo.String())...)
}

// try is in for a tool whose route only newer forges have.
func (w *walk) try(tool string, pairs ...string) {
	if w.err == nil && w.in(tool, pairs...).err != nil && strings.Contains(w.err.Error(), "has no API for") {
		w.err = nil
	}
}

func (w *walk) do(step func() error) {
	if w.err == nil {
		w.err = step()
	}
}

// find returns the group of a pattern that the text must hold.
func (r reply) find(pattern string) (group string) {
	r.do(func() error {
		match := regexp.MustCompile(strings.ReplaceAll(pattern, "$", r.name)).FindStringSubmatch(r.text)
		if match == nil {
			return fmt.Errorf("no %s in %.300q", pattern, r.text)
		}
		group = match[len(match)-1]
		return nil
	})
	return group
}

// field returns a number from a receipt.
func (r reply) field(name string) string { return r.find(`"` + name + `":(\d+)`) }
