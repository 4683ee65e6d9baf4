package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func toolList() section {
	return section{name: "tools", title: "The tool list", run: measureToolList}
}

// A definition is the part of a tool that a client puts before the model in every turn.
type definition struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	InputSchema any    `json:"inputSchema"`
}

func measureToolList(ctx context.Context, r *rig, rep *report) error {
	type list struct {
		program program
		budget  int
	}
	lists := []list{{r.preset("default"), 5000}, {r.preset("lean"), 3200}}
	for _, p := range r.peers {
		lists = append(lists, list{program: p})
	}

	rows := [][]string{{"", "tools", "tokens", "of which definitions", "server instructions"}}
	for _, l := range lists {
		tools, instructions, err := listTools(ctx, l.program)
		if err != nil {
			return fmt.Errorf("%s: %w", l.program.label, err)
		}
		var definitions []definition
		for _, t := range tools {
			definitions = append(definitions, definition{t.Name, t.Description, t.InputSchema})
		}
		defined, err := json.Marshal(definitions)
		if err != nil {
			return err
		}
		onWire, err := json.Marshal(tools)
		if err != nil {
			return err
		}
		size := r.tokens(string(onWire))
		rows = append(rows, []string{
			l.program.label, strconv.Itoa(len(tools)),
			strconv.Itoa(size), strconv.Itoa(r.tokens(string(defined))), strconv.Itoa(r.tokens(instructions)),
		})
		if l.budget > 0 {
			rep.verdicts = append(rep.verdicts, verdict{
				"tool list, " + l.program.label, fmt.Sprintf("at most %d tokens", l.budget), strconv.Itoa(size), size <= l.budget,
			})
		}
	}
	rep.paragraph("The whole answer to `tools/list`, as compact JSON. Definitions are names, descriptions and input schemas, without annotations.")
	rep.table(rows)
	return nil
}

func listTools(ctx context.Context, p program) (tools []*mcp.Tool, instructions string, err error) {
	s, err := p.start(ctx)
	if err != nil {
		return nil, "", err
	}
	defer s.stop()
	for tool, err := range s.session.Tools(ctx, nil) {
		if err != nil {
			return nil, "", err
		}
		tools = append(tools, tool)
	}
	return tools, s.session.InitializeResult().Instructions, nil
}
