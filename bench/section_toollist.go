package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
)

func toolList() section {
	return section{name: "tools", title: "The tool list", run: measureToolList}
}

// A definition is the part of a tool that a client puts before the model in every turn.
type definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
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
		if err := json.Unmarshal(tools, &definitions); err != nil {
			return fmt.Errorf("%s: %w", l.program.label, err)
		}
		defined, err := json.Marshal(definitions)
		if err != nil {
			return err
		}
		size := r.tokens(string(tools))
		rows = append(rows, []string{
			l.program.label, strconv.Itoa(len(definitions)),
			strconv.Itoa(size), strconv.Itoa(r.tokens(string(defined))), strconv.Itoa(r.tokens(instructions)),
		})
		if l.budget > 0 {
			rep.verdicts = append(rep.verdicts, verdict{
				"tool list, " + l.program.label, fmt.Sprintf("at most %d tokens", l.budget), strconv.Itoa(size), size <= l.budget,
			})
		}
	}
	rep.paragraph("The whole answer to `tools/list`, as it is sent. Definitions are names, descriptions and input schemas, without annotations.")
	rep.table(rows)
	return nil
}

// listTools does without an MCP client, which would add hints that the server did not send.
func listTools(ctx context.Context, p program) (tools json.RawMessage, instructions string, err error) {
	cmd := p.command(ctx, p.args...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return nil, "", err
	}
	defer func() { _, _ = in.Close(), cmd.Wait() }()
	var reply struct {
		Result struct {
			Instructions string
			Tools        json.RawMessage
		}
	}
	replies := json.NewDecoder(out)
	for _, request := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + protocolVersion + `","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`,
	} {
		if _, err := fmt.Fprintln(in, request); err != nil {
			return nil, "", err
		}
		if err := replies.Decode(&reply); err != nil {
			return nil, "", err
		}
	}
	return reply.Result.Tools, reply.Result.Instructions, nil
}
