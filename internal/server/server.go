// Package server speaks MCP for a registry of tools, over Streamable HTTP, the
// older HTTP+SSE and stdio. But for an SSE stream, any replica answers any request.
package server

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/toolkit"
)

// MaxMessage is the size of the largest request, in bytes.
const MaxMessage = 16 << 20

// Options say what a [Server] offers.
type Options struct {
	Tools        *toolkit.Registry
	Instructions string
	Version      string
}

// A Server answers any number of clients at once.
type Server struct {
	mcp   *mcp.Server
	tools *toolkit.Registry
	list  func() (json.RawMessage, error) // encoded once, on first use
	large chan struct{}                   // holds a place for each large request under way
}

// New returns a Server. It makes no request.
func New(opts Options) *Server {
	s := &Server{tools: opts.Tools, large: make(chan struct{}, largeAtOnce)}
	s.list = sync.OnceValues(func() (json.RawMessage, error) { return encodeList(s.tools.Tools()) })
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "gitea-mcp", Version: opts.Version}, &mcp.ServerOptions{
		Instructions: opts.Instructions,
		// The list never changes. With listChanged, clients would hold a stream open to hear of it.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		// Only those who got in may see the answer, so no shared cache may keep it.
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	s.mcp.AddReceivingMiddleware(s.serveTools)
	return s
}

// serveTools answers for tools from the registry, in place of the SDK's own
// table: that cannot hold a tool that is known but not listed, whose caller
// should learn which setting switched it off.
func (s *Server) serveTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if call, ok := req.(*mcp.CallToolRequest); ok {
			if _, known := s.tools.Lookup(call.Params.Name); known {
				return s.call(ctx, call), nil
			}
		}
		res, err := next(ctx, method, req)
		if empty, ok := res.(*mcp.ListToolsResult); ok && err == nil {
			list, err := s.list()
			return toolList{empty, list}, err
		}
		return res, err
	}
}
