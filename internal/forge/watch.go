package forge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

var errTimeout = errors.New("timed out")

type streamKey struct{}

// streaming marks a request whose reply is handed on as it arrives.
func streaming(ctx context.Context) context.Context { return context.WithValue(ctx, streamKey{}, true) }

func isStreaming(ctx context.Context) bool { return ctx.Value(streamKey{}) != nil }

// A watch ends a request that takes too long.
type watch struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout time.Duration
	ended   func()
}

func newWatch(ctx context.Context, timeout time.Duration, ended func()) *watch {
	ctx, cancel := context.WithCancelCause(ctx)
	return &watch{ctx, cancel, time.AfterFunc(timeout, func() { cancel(errTimeout) }), timeout, sync.OnceFunc(ended)}
}

func (w *watch) stop() {
	w.timer.Stop()
	w.cancel(nil)
	w.ended()
}

func (w *watch) explain(err error) error {
	if errors.Is(context.Cause(w.ctx), errTimeout) {
		return fmt.Errorf("%w after %v (GITEA_MCP_TIMEOUT)", errTimeout, w.timeout)
	}
	return err
}

// stream times each read of body instead of the whole, and ends the watch when body is closed.
func (w *watch) stream(body io.ReadCloser) io.ReadCloser {
	w.timer.Stop()
	return watchedBody{body, w}
}

type watchedBody struct {
	body io.ReadCloser
	*watch
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.timeout)
	n, err := b.body.Read(p)
	b.timer.Stop()
	if err != nil && !errors.Is(err, io.EOF) {
		err = &Error{cause: fmt.Errorf("its reply broke off: %w", b.explain(err))}
	}
	return n, err
}

func (b watchedBody) Close() error {
	defer b.stop()
	return b.body.Close()
}
