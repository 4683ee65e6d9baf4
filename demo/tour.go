package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// tour does what an agent would, over MCP: it reads the bug reports and the
// code, and ships two fixes, of which the gate lets one through. It prints each call and its result.
func tour(ctx context.Context, endpoint, bearer string) error {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "demo"}, nil).Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint:   endpoint,
		HTTPClient: oauth2.NewClient(ctx, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: bearer})),
	}, nil)
	if err != nil {
		return err
	}
	defer session.Close()

	for _, call := range []struct{ tool, arguments string }{
		{"issue_list", `"state":"open"`},
		{"file_read", `"path":"price.go"`},
		{"tbd_ship", `"issue":1, "title":"Keep the zero in a price", "wait_seconds":60, "files":[
    {"path":"price.go", "edits":[{"old":"%d.%d", "new":"%d.%02d"}]},
    {"path":"CHANGES.md", "content":"- Format keeps the zero in 3.05.\n"}]`},
		{"tbd_ship", `"issue":2, "title":"Count the quantity", "files":[
    {"path":"basket.go", "edits":[{"old":"+= item.Cents", "new":"+= item.Cents * item.Quantity"}]}]`},
	} {
		arguments := fmt.Sprintf(`{"repo":%q, %s}`, sampleRepo, call.arguments)
		fmt.Printf("\n> %s %s\n", call.tool, arguments)
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: call.tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			return fmt.Errorf("%s: %w", call.tool, err)
		}
		for _, content := range result.Content {
			if text, ok := content.(*mcp.TextContent); ok {
				fmt.Println(strings.TrimSuffix(text.Text, "\n"))
			}
		}
		if result.IsError {
			return fmt.Errorf("%s failed", call.tool)
		}
	}
	return nil
}
