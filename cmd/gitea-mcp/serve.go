package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"net/http"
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
	if err := a.serveMetrics(); err != nil {
		return err
	}
	a.log.Info("mcp server listening", "url", "http://"+listener.Addr().String()+"/mcp", "version", buildVersion(),
		"forge", s.URL, "owners", cmp.Or(strings.Join(s.AllowedOwners, ","), "*"), "tools", len(a.tools.Tools()), "read_only", s.ReadOnly,
		"ways_in", strings.Join(s.WaysIn(), ","))
	return server.Serve(ctx, listener, a.server().Handler(door), shutdownGrace, a.log)
}

// serveMetrics has a listener of its own, which no proxy exposes by mistake. It lasts as long as the process.
func (a *app) serveMetrics() error {
	if a.metrics == nil {
		return nil
	}
	listener, err := net.Listen("tcp", a.settings.MetricsAddr)
	if err != nil {
		return fmt.Errorf("%w: choose another GITEA_MCP_METRICS_ADDR (--metrics-addr)", err)
	}
	a.metrics.WatchCache(a.code)
	a.log.Info("mcp metrics listening", "url", "http://"+listener.Addr().String()+"/metrics")
	go func() {
		srv := &http.Server{Handler: a.metrics.Handler(), ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
		a.log.Error("mcp metrics stopped", "error", srv.Serve(listener))
	}()
	return nil
}
