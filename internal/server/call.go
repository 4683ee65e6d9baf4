package server

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/toolkit"
)

type carrierKey struct{}

// carrying ties the calls that arrive under ctx to its end. The SDK hands a
// call the values of the transport's context but not its cancellation, so the
// context travels as a value of itself.
func carrying(ctx context.Context) context.Context {
	return context.WithValue(ctx, carrierKey{}, ctx)
}

// run calls a tool as whoever sent the message, until they cancel it or leave.
func (s *Server) run(ctx context.Context, extra *mcp.RequestExtra, tool string, args json.RawMessage) toolkit.Result {
	ctx, cancel := context.WithCancel(asPosted(ctx, extra))
	defer cancel()
	if carrier, ok := ctx.Value(carrierKey{}).(context.Context); ok {
		defer context.AfterFunc(carrier, cancel)()
	}
	return s.tools.Call(ctx, tool, args)
}

func (s *Server) call(ctx context.Context, req *mcp.CallToolRequest) *mcp.CallToolResult {
	if token := req.Params.GetProgressToken(); token != nil {
		ctx = toolkit.WithProgress(ctx, reporter(ctx, req.Session, token))
	}

	res := s.run(ctx, req.Extra, req.Params.Name, req.Params.Arguments)

	content := []mcp.Content{&mcp.TextContent{Text: res.Text}}
	for _, image := range res.Images {
		content = append(content, &mcp.ImageContent{MIMEType: image.MIME, Data: image.Data})
	}
	return &mcp.CallToolResult{Content: content, IsError: res.IsError}
}

// reporter returns a function that tells the client of a call's progress.
func reporter(ctx context.Context, session *mcp.ServerSession, token any) func(message string) {
	var (
		mu    sync.Mutex // held while sending, since the count must rise in the order of arrival
		count float64
	)
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		count++
		// A client that takes no stream, or has left, just misses the news.
		_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
	}
}
