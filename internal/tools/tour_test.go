package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/forgetest"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
	"gitea-mcp/internal/tools"
	grand "gitea-mcp/internal/tour"
)

// tour really calls every tool, through forgeURL, and fails if one is left out.
func tour(t *testing.T, f *forgetest.Forge, forgeURL string) {
	client := must(forge.New(forge.Options{URL: forgeURL}))
	registry := must(toolkit.NewRegistry(tools.All(), toolkit.Options{Forge: client, Code: snapshot.New(client, 16<<20), Toolsets: []string{"all", "admin"}}))
	called := map[string]bool{}
	walk := must(grand.New(t.Context(), f, must(f.NewRepo(t.Context(), "acme/tour", grand.Commit()))))
	if err := walk.Walk(forge.WithToken(t.Context(), f.Owner.Token), func(ctx context.Context, tool string, arguments map[string]string) (string, error) {
		called[tool] = true
		result := registry.Call(ctx, tool, must(json.Marshal(arguments)))
		if result.IsError {
			return "", errors.New(result.Text)
		}
		return result.Text, nil
	}); err != nil {
		t.Fatal(err)
	}
	for _, tool := range tools.All() {
		if !called[tool.Name] {
			t.Errorf("the tour leaves out %s, and so does the benchmark", tool.Name)
		}
	}
}

func TestTheTourCallsEveryTool(t *testing.T) {
	t.Parallel()
	f := must(forgetest.Start(t.Context()))
	defer f.Close()
	tour(t, f, f.URL)
}
