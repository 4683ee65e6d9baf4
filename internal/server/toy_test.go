package server_test

import (
	"context"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"gitea-mcp/internal/server"
	"gitea-mcp/internal/toolkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A toy is a server whose tools need no forge: "wait" runs until it is released
// or cancelled, "count" reports progress, and "off" is switched off.
type toy struct {
	*server.Server
	started, cancelled, release chan struct{}
}

type said struct {
	Word string `json:"word"`
}

func newToy(t *testing.T) *toy {
	t.Helper()
	y := &toy{started: make(chan struct{}, 1), cancelled: make(chan struct{}, 1), release: make(chan struct{})}
	registry, err := toolkit.NewRegistry(toolkit.Default("toys",
		toolkit.Read("wait", "Wait.", y.wait),
		toolkit.Read("count", "Count.", count),
		toolkit.Read("off", "Count.", count),
	), toolkit.Options{Toolsets: []string{"default", "-off"}})
	if err != nil {
		t.Fatal(err)
	}
	y.Server = server.New(server.Options{Tools: registry, Instructions: "Play.", Version: "0"})
	return y
}

func (y *toy) wait(ctx context.Context, _ toolkit.Env, _ struct{}) (said, error) {
	y.started <- struct{}{}
	select {
	case <-y.release:
		return said{"released"}, nil
	case <-ctx.Done():
		y.cancelled <- struct{}{}
		return said{}, ctx.Err()
	}
}

func count(_ context.Context, env toolkit.Env, _ struct{}) (said, error) {
	var reports sync.WaitGroup
	for range 3 {
		reports.Go(func() { env.Progress("one more") })
	}
	reports.Wait()
	return said{"counted"}, nil
}
