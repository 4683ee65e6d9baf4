package toolkit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/gate"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/snapshot"
)

// Options configure a [Registry].
type Options struct {
	Forge    *forge.Client
	Code     *snapshot.Store
	Owners   policy.Owners
	Gate     gate.Level
	Toolsets []string // presets, toolsets and tools; "-name" takes one out
	ReadOnly bool
	JSON     bool // render every result as JSON
	Log      *slog.Logger
}

// A Registry is the one path from a tool's name and arguments to its result, for every transport.
type Registry struct {
	opts     Options
	all      []Tool
	selected selection
	env      Env
}

// NewRegistry switches on those of all that the options select.
func NewRegistry(all []Tool, o Options) (*Registry, error) {
	selected, err := parseSelection(all, o.Toolsets)
	if err != nil {
		return nil, err
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return &Registry{o, all, selected, Env{
		Forge: o.Forge, Code: o.Code, Changes: change.NewWriter(o.Forge, o.Code),
		Gate:  gate.New(o.Gate, o.Forge, o.Code, o.Owners),
		Turns: new(parallel.Turns[string]), Owners: o.Owners, Admin: selected.admin(),
	}}, nil
}

// Tools lists the tools that are switched on.
func (r *Registry) Tools() []Tool {
	return slices.DeleteFunc(slices.Clone(r.all), func(t Tool) bool { return r.permit(t) != nil })
}

// Lookup finds a tool, whether it is on or off.
func (r *Registry) Lookup(name string) (Tool, bool) {
	i := slices.IndexFunc(r.all, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return r.all[i], true
}

func (r *Registry) permit(t Tool) error {
	switch {
	case r.opts.ReadOnly && !t.ReadOnly:
		return policy.ReadOnly(t.Name)
	case !r.selected.has(t):
		return policy.Refusef("%s is switched off; the operator can add it, or its toolset %q, to GITEA_MCP_TOOLSETS", t.Name, t.Toolset)
	}
	return nil
}

// A Result is what a call hands to the client.
type Result struct {
	Text    string
	Images  []Image
	IsError bool
}

// Call runs a tool for the caller in ctx, and logs one line that holds nothing of its content.
func (r *Registry) Call(ctx context.Context, name string, args json.RawMessage) Result {
	tool, ok := r.Lookup(name)
	if !ok {
		return Result{Text: fmt.Sprintf("there is no tool %.100q", name), IsError: true}
	}
	start, caller := time.Now(), callerIn(ctx)
	c := call{tool: tool, env: r.env}
	c.env.Author = policy.Author{Caller: caller.Name, Service: caller.Service}
	c.env.Progress = progressIn(ctx)

	var result Result
	err := r.permit(tool)
	if err == nil && !tool.ReadOnly && OnlyReads(ctx) {
		err = policy.Refusef("%s writes, and this sign-in is read-only; sign in again, and allow writing", name)
	}
	if err == nil {
		err = parallel.Safely(func() (err error) {
			result, err = c.run(ctx, args, r.opts.JSON)
			return err
		})
	}
	outcome := "ok"
	if err != nil {
		result, outcome = Result{Text: r.explain(ctx, tool, err), IsError: true}, "error"
	}
	if _, refused := errors.AsType[policy.Refusal](err); refused || c.verdict != nil && !c.verdict.Merged {
		outcome = "refused"
	}
	line := []slog.Attr{
		slog.String("tool", name), slog.String("caller", caller.Name), slog.String("token_fp", caller.Fingerprint),
		slog.String("repo", c.repo), slog.String("outcome", outcome), slog.Int64("ms", time.Since(start).Milliseconds()),
	}
	if v := c.verdict; v != nil {
		line = append(line, slog.Bool("merged", v.Merged), slog.String("ci_status", string(v.CIStatus)))
	}
	r.opts.Log.LogAttrs(ctx, slog.LevelInfo, "mcp tool called", slices.DeleteFunc(line, func(a slog.Attr) bool { return a.Value.String() == "" })...)
	return result
}

func (r *Registry) explain(ctx context.Context, tool Tool, err error) string {
	if p, ok := errors.AsType[*parallel.Panic](err); ok {
		r.opts.Log.ErrorContext(ctx, "mcp tool panicked", "tool", tool.Name, "panic", p.Value, "stack", string(p.Stack))
		return tool.Name + " failed inside this server, whose log has the cause. If it writes, check what it did before you try again"
	}
	return shorten(r.opts.Forge.Explain(ctx, err), MaxResult/4)
}

// A call is one use of a tool.
type call struct {
	tool Tool
	env  Env

	// For the log:
	repo    string       // the repository that it named
	verdict *gate.Result // if it asked for a merge
}

func (c *call) run(ctx context.Context, args json.RawMessage, asJSON bool) (Result, error) {
	in, offset, err := c.decode(args)
	if err != nil {
		return Result{}, err
	}
	out, err := c.tool.run(ctx, c.env, in)
	if err != nil {
		return Result{}, err
	}
	if !c.tool.ReadOnly {
		if merge, ok := out.Interface().(interface{ Verdict() gate.Result }); ok {
			c.verdict = new(merge.Verdict())
		}
		text, err := marshal(out.Interface())
		return Result{Text: text}, err
	}
	return present(c.tool.shape(), out, offset, asJSON)
}
