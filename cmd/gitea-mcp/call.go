package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"unicode/utf8"

	"gitea-mcp/internal/config"
	"gitea-mcp/internal/server"
)

type callCommand struct {
	Tool      string   `arg:"" help:"The tool's name; see gitea-mcp tools."`
	Arguments []string `arg:"" optional:"" sep:"none" help:"key=value pairs, one JSON object, or - to read that object from standard input."`
}

func (callCommand) Help() string {
	return `A list is given as JSON or by repeating its key. If the tool fails, its error goes to standard error and the exit status is 1.

Examples:

  gitea-mcp call issue_list repo=acme/app state=closed
  gitea-mcp call issue_create repo=acme/app title='It broke' labels=bug labels=ui
  gitea-mcp call pr_get '{"repo": "acme/app", "number": 7}'
  gitea-mcp call file_write_branch - < change.json`
}

func (c callCommand) Run(st starter) error {
	a, err := st.start(config.Act, slog.LevelError)
	if err != nil {
		return err
	}
	if _, err := a.lookup(c.Tool); err != nil {
		return err
	}
	args, err := c.object(os.Stdin)
	if err != nil {
		return err
	}

	res := a.tools.Call(a.asOperator(untilSignal()), c.Tool, args)
	text := strings.TrimSuffix(res.Text, "\n")
	if res.IsError {
		return errors.New(text)
	}
	for _, image := range res.Images {
		fmt.Fprintf(os.Stderr, "gitea-mcp: an image (%s, %d bytes) is not printed; encoding=base64 gives its bytes\n", image.MIME, len(image.Data))
	}
	_, err = fmt.Println(text)
	return err
}

// object returns the call's arguments as a JSON object.
func (c callCommand) object(stdin io.Reader) (json.RawMessage, error) {
	if len(c.Arguments) != 1 {
		return fromPairs(c.Arguments)
	}
	switch arg := c.Arguments[0]; {
	case arg == "-":
		text, err := io.ReadAll(io.LimitReader(stdin, server.MaxMessage+1))
		if err != nil {
			return nil, err
		}
		return fromJSON(text)
	case strings.HasPrefix(strings.TrimSpace(arg), "{"):
		return fromJSON([]byte(arg))
	default:
		return fromPairs(c.Arguments)
	}
}

func fromJSON(text []byte) (json.RawMessage, error) {
	if len(text) > server.MaxMessage {
		return nil, fmt.Errorf("the arguments are larger than the limit of %d MiB: split them into smaller calls", server.MaxMessage>>20)
	}
	if !utf8.Valid(text) {
		return nil, errNotUTF8
	}
	var object json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &object); err != nil {
		return nil, fmt.Errorf("the arguments are not one JSON object: %w", err)
	}
	return object, nil
}

// fromPairs leaves every value a string. Only the tool knows whether 7 is a
// number or a title, and it understands a number, a boolean or JSON in a string.
func fromPairs(pairs []string) (json.RawMessage, error) {
	object := map[string]values{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("the argument %q is not key=value: give such pairs, or one JSON object alone", pair)
		}
		object[key] = append(object[key], value)
	}
	return json.Marshal(object)
}

// values are those of one key: a string, or a list if the key was repeated.
type values []string

func (v values) MarshalJSON() ([]byte, error) {
	if len(v) == 1 {
		return json.Marshal(v[0])
	}
	return json.Marshal([]string(v))
}
