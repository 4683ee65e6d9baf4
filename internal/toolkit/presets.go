package toolkit

import (
	"fmt"
	"slices"
	"strings"
)

const adminToolset = "admin"

// In reports whether name is the tool's own, its toolset's, or that of a preset which holds it.
func (t Tool) In(name string) bool {
	switch name {
	case "default":
		return !t.optIn
	case "lean":
		return t.lean
	case "all":
		return t.Toolset != adminToolset
	}
	return name == t.Toolset || name == t.Name
}

// A selection is the operator's list of presets, toolsets and tools. What it takes out stays out,
// wherever in the list that stands.
type selection struct{ with, without []string }

func parseSelection(all []Tool, names []string) (selection, error) {
	var s selection
	for _, item := range names {
		name, out := strings.CutPrefix(strings.ToLower(item), "-")
		switch {
		case !slices.ContainsFunc(all, func(t Tool) bool { return t.In(name) }):
			var toolsets []string
			for _, t := range all {
				toolsets = append(toolsets, t.Toolset)
			}
			return s, fmt.Errorf("GITEA_MCP_TOOLSETS: %q is no preset (default, lean, all), toolset (%s) or tool",
				name, strings.Join(slices.Compact(toolsets), ", "))
		case out:
			s.without = append(s.without, name)
		default:
			s.with = append(s.with, name)
		}
	}
	if len(s.with) == 0 {
		s.with = []string{"default"}
	}
	return s, nil
}

func (s selection) has(t Tool) bool {
	return slices.ContainsFunc(s.with, t.In) && !slices.ContainsFunc(s.without, t.In)
}

func (s selection) admin() bool {
	return slices.Contains(s.with, adminToolset) && !slices.Contains(s.without, adminToolset)
}
