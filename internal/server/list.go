package server

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gitea-mcp/internal/toolkit"
)

// toolList is the SDK's answer to tools/list with leaner entries. Every
// conversation pays for the list in tokens, and [mcp.Tool] spells out hints
// that say nothing.
type toolList struct {
	*mcp.ListToolsResult
	Tools json.RawMessage `json:"tools"`
}

type listedTool struct {
	Name        string             `json:"name"`
	Description string             `json:"description"`
	InputSchema *jsonschema.Schema `json:"inputSchema"`
	Annotations hints              `json:"annotations"`
}

type hints struct {
	ReadOnly    bool `json:"readOnlyHint"`
	Destructive bool `json:"destructiveHint"`
}

func encodeList(tools []toolkit.Tool) (json.RawMessage, error) {
	list := make([]listedTool, len(tools))
	for i, t := range tools {
		list[i] = listedTool{t.Name, t.Description, t.Schema(), hints{t.ReadOnly, t.Destructive}}
	}
	return json.Marshal(list)
}
