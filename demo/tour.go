package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// tour does what an agent would, over MCP: it finds a bug report, reads the
// code and proposes a fix. It prints each call and its result.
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
		{"issue_list", `"labels":["bug"]`},
		{"file_read", `"path":"basket.go"`},
		{"file_write_branch", `"branch":"fix-total", "message":"Count the quantity", "path":"basket.go",
    "edits":[{"old":"+= item.Cents", "new":"+= item.Cents * item.Quantity"}]`},
		{"pr_create", `"head":"fix-total", "base":"main", "title":"Count the quantity", "body":"Closes #1."`},
		{"pr_files_diff", `"number":3`},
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
