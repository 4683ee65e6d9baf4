// Command gitea-mcp lets AI agents work in a Gitea or Forgejo over the Model
// Context Protocol. Run it with --help, or see docs/settings.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"gitea-mcp/internal/config"
)

const description = `Lets AI agents work in a Gitea or Forgejo over the Model Context Protocol.
Every flag can also be set by the environment variable beside it.

Examples:

  export GITEA_BASE_URL=https://git.example.com GITEA_MCP_DEFAULT_TOKEN=...
  gitea-mcp call file_read repo=acme/app path=README.md
  gitea-mcp stdio --read-only
  GITEA_MCP_STATIC_TOKEN=... gitea-mcp serve --allowed-owners acme`

// errNotUTF8 refuses bytes that decoders would silently replace.
var errNotUTF8 = errors.New("an argument is not valid UTF-8: convert it, or send a file's bytes with encoding=base64")

type commandLine struct {
	config.Settings

	Serve      serveCommand      `cmd:"" default:"1" help:"Serve MCP over HTTP at /mcp. This is the default."`
	Stdio      stdioCommand      `cmd:"" help:"Serve one MCP client on standard input and output."`
	Call       callCommand       `cmd:"" help:"Call one tool and print its result."`
	Tools      toolsCommand      `cmd:"" help:"List the tools, or show one tool's arguments."`
	Doctor     doctorCommand     `cmd:"" help:"Check the settings, the forge, the token and the issuers."`
	Completion completionCommand `cmd:"" help:"Print the completion script for a shell."`
	Version    versionCommand    `cmd:"" help:"Print the version."`

	Complete    completeCommand `cmd:"" hidden:""`
	VersionFlag bool            `name:"version" hidden:""`
	Help        helpFlag        `short:"h" help:"Show this help."`
}

type helpFlag bool

// IgnoreDefault keeps kong from taking "gitea-mcp --help" for the help of serve.
func (helpFlag) IgnoreDefault() {}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "gitea-mcp:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if slices.ContainsFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }) {
		return errNotUTF8
	}
	var line commandLine
	cli, err := parse(&line, args)
	switch {
	case err != nil:
		return fmt.Errorf("%w (see gitea-mcp --help)", err)
	case bool(line.Help):
		return cli.PrintUsage(false)
	case line.VersionFlag:
		return line.Version.Run(starter{})
	}
	return cli.Selected().Target.Interface().(command).Run(starter{cli, &line.Settings})
}

type command interface{ Run(starter) error }

// parse does without kong's Parse, Validate and Run. They look up methods by name, for which the
// linker would keep every method of every package: a quarter of the binary.
func parse(line *commandLine, args []string) (*kong.Context, error) {
	cli, err := kong.Trace(kong.Must(line,
		kong.Name("gitea-mcp"),
		kong.Description(description),
		kong.NoDefaultHelp(),
		kong.ValueFormatter(config.Help),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}),
	), args)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(cli.Error, cli.Reset()); err != nil {
		return nil, err
	}
	if _, err := cli.Apply(); err != nil || bool(line.Help) {
		return cli, err
	}
	for _, argument := range cli.Selected().Positional {
		if value := argument.Target.String(); argument.Required && value == "" {
			return nil, fmt.Errorf("expected %q", argument.Summary())
		} else if argument.Enum != "" && !argument.EnumMap()[value] {
			return nil, fmt.Errorf("%s must be one of %s", argument.Summary(), argument.Enum)
		}
	}
	return cli, nil
}

// untilSignal returns a context that Ctrl-C or SIGTERM ends. A second signal
// ends the process at once.
func untilSignal() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}
