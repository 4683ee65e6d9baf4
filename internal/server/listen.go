package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// Serve answers requests until ctx ends. It then takes no new ones, gives those
// under way the time of grace to finish, and cancels the rest.
func Serve(ctx context.Context, l net.Listener, h http.Handler, grace time.Duration, log *slog.Logger) error {
	srv := &http.Server{
		Handler:           h,
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,  // the largest body at about 1 Mbit/s
		WriteTimeout:      15 * time.Minute, // a call may wait 600 s, and work before and after
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	log.Info("mcp server stopping")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if srv.Shutdown(ctx) != nil {
		log.Warn("mcp calls cancelled by shutdown", "waited", grace.String())
		return srv.Close()
	}
	return nil
}
