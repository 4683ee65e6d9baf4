package tools_test

//go:generate go test -run ^TestGeneratedFilesAreCurrent$ -update

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"gitea-mcp/internal/toolkit"
	"gitea-mcp/internal/tools"
)

var update = flag.Bool("update", false, "rewrite the schema snapshots and the tool reference")

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files := map[string]string{"../../docs/tools.md": reference(t)}
	for _, tool := range tools.All() {
		files["testdata/schemas/"+tool.Name+".json"] = string(must(json.MarshalIndent(map[string]any{
			"description": tool.Description, "inputSchema": tool.Schema(),
			"annotations": map[string]bool{"readOnlyHint": tool.ReadOnly, "destructiveHint": tool.Destructive},
		}, "", "  "))) + "\n"
	}
	for _, name := range must(filepath.Glob("testdata/schemas/*")) {
		if _, ok := files[name]; !ok {
			files[name] = "" // of a tool that is gone
		}
	}
	for name, want := range files {
		var err error
		switch got, _ := os.ReadFile(name); {
		case string(got) == want:
		case !*update:
			t.Errorf("%s is stale; run: go generate ./internal/tools", name)
		case want == "":
			err = os.Remove(name)
		default:
			err = os.WriteFile(name, []byte(want), 0o644)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func reference(t *testing.T) string {
	var toolsets [][]toolkit.Tool
	for _, tool := range tools.All() {
		if n := len(toolsets); n > 0 && toolsets[n-1][0].Toolset == tool.Toolset {
			toolsets[n-1] = append(toolsets[n-1], tool)
		} else {
			toolsets = append(toolsets, []toolkit.Tool{tool})
		}
	}
	page := template.New("tools.md.tmpl").Funcs(template.FuncMap{"rows": argumentRows})
	var b strings.Builder
	if err := must(page.ParseFiles("testdata/tools.md.tmpl")).Execute(&b, toolsets); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func argumentRows(prefix string, params []toolkit.Param) (rows string) {
	for _, p := range params {
		var notes []string
		if p.Required {
			notes = append(notes, "required")
		}
		if p.Enum != nil {
			notes = append(notes, "one of `"+strings.Join(p.Enum, "`, `")+"`")
		}
		if p.Default != "" {
			notes = append(notes, "default `"+p.Default+"`")
		}
		if p.Doc != "" {
			notes = append(notes, strings.ReplaceAll(p.Doc, "|", `\|`))
		}
		rows += "| `" + prefix + p.Name + "` | " + p.Type + " | " + strings.Join(notes, "; ") + " |\n"
		rows += argumentRows(prefix+p.Name+"[].", p.Fields)
	}
	return rows
}
