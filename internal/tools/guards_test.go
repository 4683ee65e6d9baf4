package tools_test

import (
	"net/url"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gitea-mcp/internal/forgetest"
	"gitea-mcp/internal/toolkit"
	"gitea-mcp/internal/tools"
)

func TestEveryTool(t *testing.T) {
	s := newStage(t)
	everything := toolkit.Options{Toolsets: []string{"all", "admin"}}
	call := s.serve(t, everything)
	least := map[string]arguments{}
	var uses []use
	for _, tool := range tools.All() {
		args, more, ok := usesOf(call, tool)
		if !ok { // every check below would pass for the wrong reason
			t.Errorf("no call works; seed the stage, or teach sample the argument: %v", call(tool, args))
		}
		least[tool.Name], uses = args, append(uses, more...)
	}

	t.Run("refuses an owner outside the list and sends nothing", func(t *testing.T) {
		call := s.serve(t, everything)
		for _, u := range uses {
			var tries []arguments
			switch {
			case namesRepo(u.param):
				tries = []arguments{u.with("other/app"), u.with(s.proxy.URL + "/Other/app.git"), u.with("app").with("owner", "other")}
			case namesOwner(u.param):
				tries = []arguments{u.with("other")}
			case u.param.Name == "head":
				tries = []arguments{u.with("other:" + word), u.with("other/app:" + word)}
			case u.tool.Toolset == "wiki" && u.param.Name == "title": // it names a page
			case !u.tool.ReadOnly && slices.Contains([]string{"title", "body", "comment", "message"}, u.param.Name):
				tries = []arguments{u.with("closes other/app#1")}
			}
			for _, args := range tries {
				if o := call(u.tool, args); !o.refused("GITEA_MCP_ALLOWED_OWNERS") {
					t.Error(o)
				}
			}
		}
	})

	t.Run("that writes is refused in read-only mode", func(t *testing.T) {
		call := s.serve(t, toolkit.Options{Toolsets: everything.Toolsets, ReadOnly: true})
		for _, tool := range tools.All() {
			if o := call(tool, least[tool.Name]); tool.ReadOnly && o.IsError || !tool.ReadOnly && !o.refused("GITEA_MCP_READ_ONLY") {
				t.Error(o)
			}
		}
	})

	t.Run("that is off names the setting", func(t *testing.T) {
		for _, tool := range tools.All() {
			call := s.serve(t, toolkit.Options{Toolsets: []string{"all", "admin", "-" + tool.Toolset}})
			if o := call(tool, least[tool.Name]); !o.refused("GITEA_MCP_TOOLSETS") {
				t.Error(o)
			}
		}
	})

	t.Run("that reads sends no write, in either form of output", func(t *testing.T) {
		text, json := s.serve(t, everything), s.serve(t, toolkit.Options{Toolsets: everything.Toolsets, JSON: true})
		for _, u := range uses {
			if !u.tool.ReadOnly {
				continue
			}
			if a, b := text(u.tool, u.args), json(u.tool, u.args); a.wrote() || b.wrote() || a.IsError != b.IsError {
				t.Errorf("%v; as JSON, %v", a, b)
			}
		}
	})

	t.Run("keeps each request on its own route and repository", func(t *testing.T) {
		call, carried := s.serve(t, everything), 0
		for _, u := range uses {
			if u.tool.Name == "tbd_ship" { // or else it names its branch after a part of the title
				with := u.with
				u.with = func(v any) arguments { return with(v).orElse("branch", "ship/"+word) }
			}
			if u.param.Enum != nil || u.param.GoType().Kind() != reflect.String && !namesRepo(u.param) {
				continue
			}
			for _, value := range []string{"..", "%2e%2e", "../../../../../other/zq", "%2e%2e/%2e%2e/zq", "zq?yk=1", "zq&yk=1", "zq#yk"} {
				o := call(u.tool, u.with(value))
				for _, r := range o.sent {
					if strays(r, value) {
						t.Errorf("%v strays: %v", r, o)
					}
					carried += strings.Count(r.String(), "zq")
				}
			}
		}
		if carried == 0 {
			t.Error("no request carried any of the values")
		}
	})
}

// strays reports whether r leaves the repository, or holds only a part of value, which "zq" marks.
func strays(r forgetest.Request, value string) bool {
	route := must(url.PathUnescape(r.Path))
	query, err := url.ParseQuery(r.Query)
	parts := []string{route}
	for key, values := range query {
		parts = append(append(parts, key), values...)
	}
	below, inRepo := strings.CutPrefix(route+"/", "/api/v1/repos/")
	return err != nil || path.Clean(route) != route ||
		inRepo && !slices.ContainsFunc([]string{repo, "search", "issues/search"}, func(own string) bool { return strings.HasPrefix(below, own+"/") }) ||
		slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, "zq") && !strings.Contains(part, value) })
}
