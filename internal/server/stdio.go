package server

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeStdio serves one client, with one message on each line. Every call gets
// the values of ctx. At the end of the input it answers what it has read and
// returns; at the end of ctx it cancels the calls and returns.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	lines := &mcp.IOTransport{Reader: io.NopCloser(in), Writer: keptOpen{out}, MaxLineLength: MaxMessage}
	err := s.mcp.Run(carrying(ctx), drainingTransport{lines})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("stdio: %w (each line must be one JSON-RPC message of at most %d MiB)", err, MaxMessage>>20)
	}
	return nil
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

type drainingTransport struct{ mcp.Transport }

func (t drainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &drainingConn{Connection: conn, owed: map[jsonrpc.ID]bool{}}
	c.changed.L = &c.mu
	return c, nil
}

// A drainingConn keeps the end of the input from the SDK until every call has
// its answer: on learning of it, the SDK cancels the calls and drops their answers.
type drainingConn struct {
	mcp.Connection

	mu      sync.Mutex
	changed sync.Cond
	owed    map[jsonrpc.ID]bool // unanswered calls, and whether the client still wants the answer
	closed  bool
}

func (c *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := c.Connection.Read(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	for err != nil && len(c.owed) > 0 && !c.closed {
		c.changed.Wait()
	}
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() {
		c.owed[req.ID] = true
	}
	return msg, err
}

func (c *drainingConn) Write(ctx context.Context, msg jsonrpc.Message) error {
	if res, ok := msg.(*jsonrpc.Response); ok {
		c.mu.Lock()
		wanted, known := c.owed[res.ID]
		delete(c.owed, res.ID)
		c.changed.Broadcast()
		c.mu.Unlock()
		if known && !wanted {
			return nil
		}
	}
	return c.Connection.Write(ctx, msg)
}

// DropResponse is how the SDK says that the client cancelled a call, which must
// then go unanswered.
func (c *drainingConn) DropResponse(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.owed[id] {
		c.owed[id] = false
	}
}

func (c *drainingConn) Close() error {
	c.mu.Lock()
	c.closed = true
	c.changed.Broadcast()
	c.mu.Unlock()
	return c.Connection.Close()
}
