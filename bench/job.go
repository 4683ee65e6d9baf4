package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gitea-mcp/internal/forgetest"
)

// A job is something that a user asks of a model, which takes one call or several.
type job struct {
	name  string // selects it in -only
	title string
	// prepare seeds repositories that no other job or section uses.
	prepare func(context.Context, *site) (script, error)
	// twoRoutes is set where a peer can trade calls for tokens. Both routes are
	// run, and the peer gets the lower of each figure.
	twoRoutes bool
}

func jobs() []job {
	return []job{
		{name: "job_orient", title: "1. Orient", prepare: orient},
		{name: "job_find", title: "2. Find a function", prepare: findFunction},
		{name: "job_triage", title: "3. Triage", prepare: triage},
		{name: "job_ship", title: "4. Change and merge", prepare: ship},
		{name: "job_review", title: "5. Review", prepare: review, twoRoutes: true},
		{name: "job_diagnose", title: "6. Why CI failed", prepare: diagnose},
		{name: "job_release", title: "7. Release", prepare: release},
		{name: "job_inbox", title: "8. What needs me", prepare: inbox},
	}
}

// A script does a job once, checks the outcome, and leaves the forge ready for
// the next attempt.
type script func(context.Context, *attempt)

// A dialect is the set of tools that a server has.
type dialect int

const (
	ours dialect = iota
	giteaMCP
	forgejoMCP
)

// An attempt is one side's go at a job. Only its calls are timed and counted.
// It keeps its first error and sends nothing after that, so that a script reads
// as the list of its steps.
type attempt struct {
	dialect     dialect
	secondRoute bool
	send        func(call) (string, error)
	repo        *forgetest.Repo

	sent  []string
	got   answer
	took  time.Duration
	lacks string // what the side could not do; with no calls, the whole job
	err   error
}

// call uses a tool on the attempt's repository.
func (a *attempt) call(tool string, arguments args) string {
	all := args{"repo": a.repo.String()}
	if a.dialect != ours {
		all = args{"owner": a.repo.Owner, "repo": a.repo.Name}
	}
	maps.Copy(all, arguments)
	return a.ask(call{tool: tool, args: all})
}

func (a *attempt) ask(c call) string {
	if a.err != nil {
		return ""
	}
	start := time.Now()
	reply, err := a.send(c)
	a.took += time.Since(start)
	a.check(err)
	a.sent, a.got = append(a.sent, c.written()), append(a.got, reply)
	return reply
}

// written is the call as a model would write it, without JSON's optional escapes.
func (c call) written() string {
	var text strings.Builder
	text.WriteString(c.tool + c.resource)
	if c.args != nil {
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(c.args) // Arguments that cannot be encoded have failed the call.
	}
	return text.String()
}

func (a *attempt) check(err error) {
	if a.err == nil {
		a.err = err
	}
}

// expect checks the answers so far.
func (a *attempt) expect(facts ...string) { a.check(a.got.holds(facts)) }

// confirm checks what the forge holds against what the job should have left there.
func (a *attempt) confirm(what, got, want string) {
	if got != want {
		a.check(fmt.Errorf("%s: the forge has %.200q, want %.200q", what, got, want))
	}
}

// find returns the pattern's group, from a reply that the next step depends on.
func (a *attempt) find(reply, pattern string) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(reply)
	if match == nil {
		a.check(fmt.Errorf("wrong answer: no %s in %.200q", pattern, reply))
		return ""
	}
	return match[1]
}

func (a *attempt) number(reply, pattern string) int {
	n, err := strconv.Atoi(a.find(reply, pattern))
	a.check(err)
	return n
}
