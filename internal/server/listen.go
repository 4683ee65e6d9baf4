package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"gitea-mcp/internal/wait"
)

// Serve answers requests until ctx ends. It then gives those under way the time
// of grace to finish, ends their waits for CI, and cancels the rest.
// Meanwhile it answers all else with
// 503, /readyz included, but for /healthz: the process is still alive.
func Serve(ctx context.Context, l net.Listener, h http.Handler, grace time.Duration, log *slog.Logger) error {
	var running sync.RWMutex // each request under way is a reader
	srv := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if ctx.Err() == nil && running.TryRLock() {
				defer running.RUnlock()
			} else if r.URL.Path != healthPath {
				w.Header().Set("Connection", "close")
				w.Header().Set("Retry-After", "1")
				http.Error(w, "Service Unavailable: the server is stopping, and did nothing; try again.", http.StatusServiceUnavailable)
				return
			}
			h.ServeHTTP(w, r)
		}),
		BaseContext:       func(net.Listener) context.Context { return wait.WithHurry(context.Background(), ctx.Done()) },
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       smallTime,        // readBody gives more to those who got in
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
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	idle := make(chan struct{})
	go func() {
		running.Lock()
		defer running.Unlock()
		close(idle)
	}()
	select {
	case <-idle:
	case <-patience.Done():
	}
	if srv.Shutdown(patience) != nil {
		log.Warn("mcp calls cancelled by shutdown", "waited", grace.String())
		return srv.Close()
	}
	return nil
}
