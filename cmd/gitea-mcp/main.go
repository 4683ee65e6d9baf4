// Command gitea-mcp lets AI agents work in a Gitea or Forgejo over the Model
// Context Protocol. Run it with --help, or see docs/settings.md.
package main

import (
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

	Complete    completeCommand  `cmd:"" hidden:""`
	VersionFlag kong.VersionFlag `name:"version" hidden:""`
}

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
	cli, err := kong.Must(&line,
		kong.Name("gitea-mcp"),
		kong.Description(description),
		kong.Vars{"version": versionLine()},
		kong.ValueFormatter(config.Help),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}),
	).Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see gitea-mcp --help)", err)
	}
	return cli.Run(starter{cli, &line.Settings})
}

// untilSignal returns a context that Ctrl-C or SIGTERM ends. A second signal
// ends the process at once.
func untilSignal() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}
