// Package toolkit says what a tool is, so that a tool holds only what is particular to it.
//
// A tool is a function from a struct of arguments to a struct of results. The argument struct gives
// the schema and the decoding (see [Param]), and the types of its fields give the rules: a
// [forge.Repo] or an [Owner] has passed the allowlist, a [Body] is signed, before the tool runs.
// The result struct gives the rendering (see [Text]). A [Registry] holds the one path between them.
package toolkit

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/gate"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/snapshot"
)

// Env is what a tool works with during one call.
type Env struct {
	Forge   *forge.Client
	Code    *snapshot.Store
	Changes *change.Writer
	Gate    *gate.Gate
	Turns   *parallel.Turns[string] // for writes that the forge would mix up if they overlapped
	Owners  policy.Owners
	Author  policy.Author
	Admin   bool // the operator switched the admin toolset on
	// Progress tells a client that asked for it what a long call is doing.
	Progress func(message string)
}

// A Func is the work of a tool.
type Func[In, Out any] func(context.Context, Env, In) (Out, error)

// A Tool is a definition: it holds no state, and serves any number of registries.
type Tool struct {
	Name, Description, Toolset string
	ReadOnly, Destructive      bool

	lean, optIn, long bool
	args              reflect.Type
	params            func() []Param
	shape             func() *shape
	run               func(ctx context.Context, env Env, in reflect.Value) (reflect.Value, error)
}

// Read defines a tool that changes nothing. Its result is rendered as text.
func Read[In, Out any](name, description string, f Func[In, Out]) Tool {
	t := Write(name, description, f)
	t.ReadOnly = true
	return t
}

// Write defines a tool that adds to the forge, or changes what it keeps a history of.
// Its result is a receipt, rendered as one line of JSON.
func Write[In, Out any](name, description string, f Func[In, Out]) Tool {
	return Tool{
		Name: name, Description: description,
		args:   reflect.TypeFor[In](),
		params: sync.OnceValue(func() []Param { return paramsOf(reflect.TypeFor[In]()) }),
		shape:  sync.OnceValue(func() *shape { return shapeOf(reflect.TypeFor[Out]()) }),
		run: func(ctx context.Context, env Env, in reflect.Value) (reflect.Value, error) {
			out, err := f(ctx, env, in.Interface().(In))
			return reflect.ValueOf(out), err
		},
	}
}

// Destroy defines a writing tool that may remove or overwrite something.
func Destroy[In, Out any](name, description string, f Func[In, Out]) Tool {
	t := Write(name, description, f)
	t.Destructive = true
	return t
}

// Lean puts the tool into the lean preset.
func (t Tool) Lean() Tool {
	t.lean = true
	return t
}

// Long advertises the offset argument, which every reading tool takes, for one that often needs it.
func (t Tool) Long() Tool {
	t.long = true
	return t
}

// Default makes tools a toolset of the default preset.
func Default(toolset string, tools ...Tool) []Tool {
	tools = slices.Clone(tools)
	for i := range tools {
		tools[i].Toolset = toolset
	}
	return tools
}

// OptIn makes tools a toolset that the operator has to ask for.
func OptIn(toolset string, tools ...Tool) []Tool {
	tools = Default(toolset, tools...)
	for i := range tools {
		tools[i].optIn = true
	}
	return tools
}
