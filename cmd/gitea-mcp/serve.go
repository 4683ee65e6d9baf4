package main

import (
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"time"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/config"
	"gitea-mcp/internal/server"
)

// shutdownGrace ends before Kubernetes' default of 30 seconds does.
const shutdownGrace = 25 * time.Second

type serveCommand struct{}

func (serveCommand) Help() string {
	return `Callers present the static token as their bearer, and act in the forge with the service token.

Example:

  export GITEA_MCP_STATIC_TOKEN=$(openssl rand -hex 32)
  gitea-mcp serve --url https://git.example.com --token-file token.txt --allowed-owners acme`
}

func (serveCommand) Run(st starter) error {
	a, err := st.start(config.Serve, slog.LevelInfo)
	if err != nil {
		return err
	}
	s := a.settings
	guard, err := chassis.New(chassis.Options{
		StaticToken:           s.StaticToken.Reveal,
		TrustedProxies:        s.TrustedProxies,
		TrustedProxiesSetting: "GITEA_MCP_TRUSTED_PROXIES",
		Log:                   a.log,
	})
	if err != nil {
		return err
	}
	handler := a.server().Handler(server.Door{
		Guard: guard, ServiceToken: s.Token.Reveal, Origins: s.OriginAllowlist, PublicURL: s.ResourceURL,
	})

	ctx := untilSignal()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(s.Bind, strconv.Itoa(int(s.Port))))
	if err != nil {
		return fmt.Errorf("%w: choose another GITEA_MCP_PORT (--port) or GITEA_MCP_BIND (--bind)", err)
	}
	a.log.Info("mcp server listening", "url", "http://"+listener.Addr().String()+"/mcp", "version", buildVersion(),
		"forge", s.URL, "owners", strings.Join(s.AllowedOwners, ","), "tools", len(a.tools.Tools()), "read_only", s.ReadOnly)
	return server.Serve(ctx, listener, handler, shutdownGrace, a.log)
}
