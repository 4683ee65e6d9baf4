package main

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/config"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/metrics"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/server"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
	"gitea-mcp/internal/tools"
)

// A starter is the parsed command line, from which a command starts the app.
type starter struct {
	cli      *kong.Context
	settings *config.Settings
}

// An app is the one registry that every command uses, and what it was made from.
type app struct {
	settings *config.Settings
	owners   policy.Owners
	forge    *forge.Client
	code     *snapshot.Store
	tools    *toolkit.Registry
	log      *slog.Logger
	metrics  *metrics.Metrics // nil if off
}

// start wires what the use needs, and makes no request to the forge. The log is
// at the given level unless the settings name one.
func (st starter) start(use config.Use, level slog.Level) (*app, error) {
	s, log := st.settings, slog.Default()
	warn := func(err error) { log.Warn("mcp secret unusable", "error", err) }
	if err := s.Load(st.cli, config.Host{Getenv: os.Getenv, Root: os.DirFS("/"), Warn: warn}, use); err != nil {
		return nil, err
	}
	owners, err := s.Owners()
	if err != nil {
		return nil, err
	}
	if s.LogLevel != nil {
		level = *s.LogLevel
	}
	log = newLog(s.LogFormat, level)
	var counts *metrics.Metrics
	if use == config.Serve && s.MetricsAddr != "" {
		counts = metrics.New()
		log = slog.New(slog.NewMultiHandler(log.Handler(), counts))
	}

	opts := toolkit.Options{Owners: owners, Gate: *s.MergeGate, Toolsets: s.Toolsets, ReadOnly: s.ReadOnly, JSON: s.Output == config.JSON, Log: log}
	if use >= config.Act {
		opts.Forge, err = forge.New(forge.Options{
			URL: s.URL, Owners: owners, Timeout: s.Timeout, UserAgent: "gitea-mcp/" + buildVersion(), Log: log,
		})
		if err != nil {
			return nil, err
		}
		opts.Code = snapshot.New(opts.Forge, s.CacheBytes())
		limitMemory(s.CacheBytes())
	}
	registry, err := toolkit.NewRegistry(tools.All(), opts)
	if err != nil {
		return nil, err
	}
	return &app{s, owners, opts.Forge, opts.Code, registry, log, counts}, nil
}

func (a *app) server() *server.Server {
	return server.New(server.Options{Tools: a.tools, Instructions: tools.Instructions, Version: buildVersion()})
}

// asOperator makes the calls under ctx those of whoever started the process.
func (a *app) asOperator(ctx context.Context) context.Context {
	token := a.settings.Token.Reveal
	return toolkit.WithCaller(forge.WithTokenFrom(ctx, token), toolkit.Caller{Fingerprint: chassis.Fingerprint(token()), Service: true})
}

// newLog returns a log on standard error: standard output is the client's.
func newLog(format config.Format, level slog.Level) *slog.Logger {
	if format == config.JSON {
		return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	}
	slog.SetLogLoggerLevel(level)
	return slog.Default()
}

// limitMemory has the collector work harder as the cache fills. Left alone, it
// lets the heap grow to twice what is in use.
func limitMemory(cacheBytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(cacheBytes*3/2 + 64<<20)
	}
}
