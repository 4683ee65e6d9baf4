package main

import (
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"

	"gitea-mcp/internal/config"
	"gitea-mcp/internal/server"
)

// shutdownGrace ends before Kubernetes' default of 30 seconds does.
const shutdownGrace = 25 * time.Second

type serveCommand struct{}

func (serveCommand) Help() string {
	return `With only a forge address, each caller brings a forge token of their own. Those who present the static token or an issuer's token act in the forge with the service token.

Examples:

  gitea-mcp serve --url https://git.example.com

  export GITEA_MCP_STATIC_TOKEN=$(openssl rand -hex 32)
  gitea-mcp serve --url https://git.example.com --token-file token.txt --allowed-owners acme`
}

func (serveCommand) Run(st starter) error {
	a, err := st.start(config.Serve, slog.LevelInfo)
	if err != nil {
		return err
	}
	s := a.settings
	ctx := untilSignal()
	door, err := a.door(ctx)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(s.Bind, strconv.Itoa(int(s.Port))))
	if err != nil {
		return fmt.Errorf("%w: choose another GITEA_MCP_PORT (--port) or GITEA_MCP_BIND (--bind)", err)
	}
	a.log.Info("mcp server listening", "url", "http://"+listener.Addr().String()+"/mcp", "version", buildVersion(),
		"forge", s.URL, "owners", strings.Join(s.AllowedOwners, ","), "tools", len(a.tools.Tools()), "read_only", s.ReadOnly,
		"ways_in", strings.Join(s.WaysIn(), ","))
	return server.Serve(ctx, listener, a.server().Handler(door), shutdownGrace, a.log)
}
