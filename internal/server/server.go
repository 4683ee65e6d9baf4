// Package server speaks MCP for a registry of tools, over Streamable HTTP, the
// older HTTP+SSE and stdio. But for an SSE stream, any replica answers any request.
package server

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"gitea-mcp/internal/toolkit"
)

// MaxMessage is the size of the largest request, in bytes.
const MaxMessage = 16 << 20

// cacheScope keeps answers out of shared caches: only those who got in may see them.
const cacheScope = "private"

// Options say what a [Server] offers.
type Options struct {
	Tools        *toolkit.Registry
	Instructions string
	Version      string
}

// A Server answers any number of clients at once.
type Server struct {
	mcp               *mcp.Server
	tools             *toolkit.Registry
	resources         []resource                      // those whose tool is on
	list, readingList func() (json.RawMessage, error) // encoded once, on first use
	large             *semaphore.Weighted             // counts the bytes of the large requests under way
}

// New returns a Server. It makes no request.
func New(opts Options) *Server {
	s := &Server{tools: opts.Tools, large: semaphore.NewWeighted(largeAtOnce)}
	s.list = sync.OnceValues(func() (json.RawMessage, error) { return encodeList(s.tools.Tools()) })
	s.readingList = sync.OnceValues(func() (json.RawMessage, error) {
		return encodeList(slices.DeleteFunc(s.tools.Tools(), func(t toolkit.Tool) bool { return !t.ReadOnly }))
	})
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "gitea-mcp", Version: opts.Version}, &mcp.ServerOptions{
		Instructions: opts.Instructions,
		// The lists never change. With listChanged, clients would hold a stream open to hear of it.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{}, Prompts: &mcp.PromptCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = cacheScope },
	})
	on := s.tools.Tools()
	off := func(name string) bool {
		return !slices.ContainsFunc(on, func(t toolkit.Tool) bool { return t.Name == name })
	}
	for _, r := range resources() {
		if !off(r.tool) {
			s.resources = append(s.resources, r)
			s.mcp.AddResourceTemplate(r.template(), s.read)
		}
	}
	for _, p := range prompts() {
		if !slices.ContainsFunc(p.tools, off) {
			s.mcp.AddPrompt(p.listed(), p.get)
		}
	}
	s.mcp.AddReceivingMiddleware(s.serveTools)
	return s
}

// serveTools answers for tools from the registry, in place of the SDK's own
// table: that cannot hold a tool that is known but not listed, whose caller
// should learn which setting switched it off. It takes reads of resources too,
// since the SDK would match no path that has a plain "/".
func (s *Server) serveTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if call, ok := req.(*mcp.CallToolRequest); ok {
			if _, known := s.tools.Lookup(call.Params.Name); known {
				return s.call(ctx, call), nil
			}
		}
		if read, ok := req.(*mcp.ReadResourceRequest); ok {
			return s.read(ctx, read)
		}
		res, err := next(ctx, method, req)
		if empty, ok := res.(*mcp.ListToolsResult); ok && err == nil {
			encode := s.list
			if toolkit.OnlyReads(asPosted(ctx, req.GetExtra())) {
				encode = s.readingList
			}
			list, err := encode()
			return toolList{empty, list}, err
		}
		return res, err
	}
}
