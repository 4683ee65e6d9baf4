package main

import (
	"log/slog"
	"os"

	"gitea-mcp/internal/config"
)

type stdioCommand struct{}

func (stdioCommand) Help() string {
	return `For a client that starts its server itself. The log goes to standard error.

Example:

  claude mcp add gitea -e GITEA_MCP_DEFAULT_TOKEN=... -- gitea-mcp stdio --url https://git.example.com`
}

func (stdioCommand) Run(st starter) error {
	a, err := st.start(config.Act, slog.LevelInfo)
	if err != nil {
		return err
	}
	return a.server().ServeStdio(a.asOperator(untilSignal()), os.Stdin, os.Stdout)
}
