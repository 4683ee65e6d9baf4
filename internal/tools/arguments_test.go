package tools_test

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

// Arguments are made from a tool's own declaration, so that a new tool is covered at once.

type arguments map[string]any

func (a arguments) with(name string, value any) arguments {
	a = maps.Clone(a)
	a[name] = value
	return a
}

func (a arguments) orElse(name string, value any) arguments {
	if a[name] != nil {
		return a
	}
	return a.with(name, value)
}

func is[T any](p toolkit.Param) bool { return p.GoType() == reflect.TypeFor[T]() }

func namesRepo(p toolkit.Param) bool {
	return is[forge.Repo](p) || p.Name == "repo" || strings.HasSuffix(p.Name, "_repo")
}

func namesOwner(p toolkit.Param) bool {
	return is[toolkit.Owner](p) || slices.Contains([]string{"owner", "org", "organization"}, p.Name)
}

// sample is a value for p that names something on the stage.
func sample(tool toolkit.Tool, p toolkit.Param) any {
	switch kind := p.GoType().Kind(); {
	case p.Fields != nil:
		item := arguments{}
		for _, f := range p.Fields {
			if f.Required || slices.Contains([]string{"path", "line", "edits"}, f.Name) {
				item[f.Name] = sample(tool, f)
			}
		}
		return item // one item does for a list
	case p.Enum != nil:
		return p.Enum[0]
	case p.Name == "confirm" && tool.Name == "org_delete":
		return owner
	case namesRepo(p) || p.Name == "confirm":
		return repo
	case namesOwner(p):
		return owner
	case is[time.Time](p):
		return "2020-01-01"
	case kind == reflect.Bool:
		return true
	case kind == reflect.Map:
		return arguments{word: word}
	case p.Name == "on" && tool.Name == "dependency_remove":
		return needed
	case p.Name == "on", p.Name == "number" && strings.HasPrefix(tool.Name, "pr_"):
		return pull
	case p.Name == "wait_seconds":
		return 0
	case kind != reflect.String:
		return issue
	case strings.HasPrefix(p.Name, "new_"), (p.Name == "label" || p.Name == "milestone") && tool.Name == p.Name+"_create":
		return "fresh"
	case p.Name == "file":
		return attachment
	case p.Name == "time":
		return "1h"
	case p.Name == "type":
		return "generic"
	case p.Name == "color":
		return "#ffffff"
	case p.Name == "tag":
		return tag
	case p.Name == "base":
		return "main"
	case p.Name == "workflow":
		return "ci.yml"
	case p.Name == "branch" && tool.Name == "tbd_ship":
		return "ship/" + word
	case p.Name == "new":
		return "changed"
	case p.Name == "url":
		return "http://127.0.0.1/mirror.git" // only ever in a write, which the stage turns away
	}
	return word
}

// works reports whether a call got as far as it can on the stage.
func works(tool toolkit.Tool, o outcome) bool {
	return tool.ReadOnly && !o.IsError || !tool.ReadOnly && o.wrote()
}

// complete adds to args up to three more, as few as will do, for a call that works.
func complete(call caller, tool toolkit.Tool, args arguments) (arguments, bool) {
	for extra := range 4 {
		for candidate := range extended(tool, args, tool.Params(), extra) {
			if works(tool, call(tool, candidate)) {
				return candidate, true
			}
		}
	}
	return args, false
}

// extended yields args with each choice of n further arguments.
func extended(tool toolkit.Tool, args arguments, from []toolkit.Param, n int) iter.Seq[arguments] {
	return func(yield func(arguments) bool) {
		if n == 0 {
			yield(args)
			return
		}
		for i, p := range from {
			if args[p.Name] != nil {
				continue
			}
			for more := range extended(tool, args.with(p.Name, sample(tool, p)), from[i+1:], n-1) {
				if !yield(more) {
					return
				}
			}
		}
	}
}

// A use is a call of a tool that gives one argument a value.
type use struct {
	tool  toolkit.Tool
	param toolkit.Param
	args  arguments
	// with returns args with another value for param, which may be a field of a list's item.
	with func(value any) arguments
}

// usesOf returns the smallest call that works, and a use of each argument and each value of an
// enum. A use works too, unless its argument needs a value that cannot be guessed, such as a sha.
func usesOf(call caller, tool toolkit.Tool) (least arguments, uses []use, ok bool) {
	required := arguments{}
	for _, p := range tool.Params() {
		if p.Required || p.Name == "repo" {
			required[p.Name] = sample(tool, p)
		}
	}
	least, ok = complete(call, tool, required)
	for _, p := range tool.Params() {
		values := forge.Map(p.Enum, func(v string) any { return v })
		if len(values) == 0 {
			values = []any{sample(tool, p)}
		}
		for _, value := range values {
			args, ok := complete(call, tool, required.with(p.Name, value))
			if !ok {
				args = least.with(p.Name, value)
			}
			uses = append(uses, use{tool, p, args, func(v any) arguments { return args.with(p.Name, v) }}.nested()...)
		}
		if _, declared := required["repo"]; declared && p.Name == "owner" { // the one stands for the other
			args := least.with("repo", nil).with(p.Name, owner)
			uses = append(uses, use{tool, p, args, func(v any) arguments { return args.with(p.Name, v) }})
		}
	}
	return least, uses, ok
}

// nested returns u, and a use of each field below it.
func (u use) nested() []use {
	uses := []use{u}
	for _, f := range u.param.Fields {
		with := func(v any) arguments { return u.with(sample(u.tool, u.param).(arguments).with(f.Name, v)) }
		uses = append(uses, use{u.tool, f, with(sample(u.tool, f)), with}.nested()...)
	}
	return uses
}
