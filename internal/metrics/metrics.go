// Package metrics counts for Prometheus what the log tells. It is a log handler, so no other
// package knows of it, and what is logged cannot go uncounted.
//
// Every label takes its values from a fixed set: none holds a caller, a repository or a label's name.
package metrics

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gitea-mcp/internal/snapshot"
)

const prefix = "gitea_mcp_"

// Metrics is a [slog.Handler] that hears lines of every level.
type Metrics struct {
	registry                      *prometheus.Registry
	calls, auth, verdicts, forge  *prometheus.CounterVec
	callDuration, requestDuration *prometheus.HistogramVec
}

// New returns metrics that hold those of the process and of Go's runtime too.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
	}
	duration := func(name, help, label string) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(
			prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: prometheus.ExponentialBuckets(0.005, 2.5, 13)}, []string{label})
	}
	return &Metrics{
		registry:        registry,
		calls:           counter("tool_calls_total", "Tool calls.", "tool", "outcome"),
		auth:            counter("auth_decisions_total", "Requests let in, by path, and refused, by reason.", "decision", "why"),
		verdicts:        counter("gate_verdicts_total", "Merges made and refused.", "merged", "ci_status"),
		forge:           counter("forge_requests_total", "Requests to the forge; status 0 got no answer.", "method", "status"),
		callDuration:    duration("tool_call_duration_seconds", "Time of a tool call, waits for CI included.", "tool"),
		requestDuration: duration("forge_request_duration_seconds", "Time of a request to the forge.", "method"),
	}
}

// WatchCache adds the figures of a store.
func (m *Metrics) WatchCache(store *snapshot.Store) {
	add := promauto.With(m.registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: prefix + "cache_bytes", Help: "Size of the cached repository contents."},
		func() float64 { return float64(store.Usage().Bytes) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: prefix + "cache_hits_total", Help: "Objects found in the cache."},
		func() float64 { return float64(store.Usage().Hits) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: prefix + "cache_misses_total", Help: "Look-ups that found nothing."},
		func() float64 { return float64(store.Usage().Misses) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: prefix + "cache_evictions_total", Help: "Objects dropped for room."},
		func() float64 { return float64(store.Usage().Evictions) })
}

// Handler serves /metrics.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}

// Handle counts a line.
func (m *Metrics) Handle(_ context.Context, line slog.Record) error {
	value := func(key string) (v slog.Value) {
		for a := range line.Attrs {
			if a.Key == key {
				return a.Value
			}
		}
		return slog.StringValue("")
	}
	field := func(key string) string { return value(key).String() }
	seconds := func() float64 { return float64(value("ms").Int64()) / 1000 }
	switch line.Message {
	case "mcp auth accepted":
		m.auth.WithLabelValues("accepted", field("auth_path")).Inc()
	case "mcp auth rejected":
		m.auth.WithLabelValues("rejected", field("reason")).Inc()
	case "mcp tool called":
		m.calls.WithLabelValues(field("tool"), field("outcome")).Inc()
		m.callDuration.WithLabelValues(field("tool")).Observe(seconds())
		if field("merged") != "" {
			m.verdicts.WithLabelValues(field("merged"), field("ci_status")).Inc()
		}
	case "forge request":
		m.forge.WithLabelValues(field("method"), field("status")).Inc()
		m.requestDuration.WithLabelValues(field("method")).Observe(seconds())
	}
	return nil
}

// Enabled implements [slog.Handler].
func (*Metrics) Enabled(context.Context, slog.Level) bool { return true }

// WithAttrs implements [slog.Handler].
func (m *Metrics) WithAttrs([]slog.Attr) slog.Handler { return m }

// WithGroup implements [slog.Handler].
func (m *Metrics) WithGroup(string) slog.Handler { return m }
