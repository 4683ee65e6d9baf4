package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"
)

// A side is one column of a table: a way to get a read answered.
type side struct {
	label string
	role  role
	ask   func(context.Context, read) (answer, error)
}

// time asks once, and checks the answer off the clock.
func (s side) time(ctx context.Context, q read, f *fixture) (time.Duration, answer, error) {
	start := time.Now()
	got, err := s.ask(ctx, q)
	took := time.Since(start)
	if err != nil {
		return 0, nil, err
	}
	return took, got, q.check(got, f, s.role)
}

func without(sides []side, r role) []side {
	return slices.DeleteFunc(slices.Clone(sides), func(s side) bool { return s.role == r })
}

func (s *server) side() side {
	return side{label: s.label, role: s.role, ask: func(ctx context.Context, q read) (answer, error) {
		return inTurn(ctx, s.calls(q), s.send)
	}}
}

func (s *server) send(ctx context.Context, c call) (text string, err error) {
	if c.resource != "" {
		result, err := s.session.ReadResource(ctx, &mcp.ReadResourceParams{URI: c.resource})
		if err != nil {
			return "", err
		}
		// A resource may come in several forms, of which a client needs one.
		for _, content := range result.Contents {
			return content.Text, nil
		}
		return "", nil
	}
	result, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: c.tool, Arguments: s.arguments(c)})
	if err != nil {
		return "", err
	}
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			text += block.Text
		}
	}
	if result.IsError {
		return "", fmt.Errorf("%s: %s", c.tool, text)
	}
	return text, nil
}

// callSide runs `gitea-mcp call`: a new process, with an empty cache, for each read.
func callSide(p program) side {
	return side{label: "`call`", role: roleCall, ask: func(ctx context.Context, q read) (answer, error) {
		return inTurn(ctx, []call{q.ours}, p.runCall)
	}}
}

func (p program) runCall(ctx context.Context, c call) (string, error) {
	arguments, err := json.Marshal(p.arguments(c))
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd := p.command(ctx, "call", c.tool, string(arguments))
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s%s", err, out, &stderr)
	}
	return string(out), nil
}

// rest asks the forge with no server in between.
type rest struct {
	client *http.Client
	api    string
}

func (r rest) directSide(p place) side {
	return side{label: "direct", role: roleDirect, ask: func(ctx context.Context, q read) (answer, error) {
		requests := q.directRequests(p)
		got := make(answer, len(requests))
		var group errgroup.Group
		for i, request := range requests {
			group.Go(func() (err error) {
				got[i], err = r.get(ctx, request)
				return err
			})
		}
		return got, group.Wait()
	}}
}

// standIn sends what the peer is known to send, in the peer's order.
func (r rest) standIn(p peer) side {
	return side{label: p.label + " (its requests)", role: rolePeer, ask: func(ctx context.Context, q read) (answer, error) {
		var requests []string
		for _, request := range p.route(q).requests {
			requests = append(append(requests, p.eachCall...), request)
		}
		return inTurn(ctx, requests, r.get)
	}}
}

func (r rest) get(ctx context.Context, path string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.api+path, nil)
	if err != nil {
		return "", err
	}
	resp, err := r.client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("GET %s: %s: %s", path, resp.Status, body)
	}
	return string(body), err
}

func inTurn[T any](ctx context.Context, steps []T, send func(context.Context, T) (string, error)) (answer, error) {
	var got answer
	for _, step := range steps {
		text, err := send(ctx, step)
		if err != nil {
			return nil, err
		}
		got = append(got, text)
	}
	return got, nil
}
