package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"text/tabwriter"

	"gitea-mcp/internal/config"
	"gitea-mcp/internal/toolkit"
)

type toolsCommand struct {
	Tool string `arg:"" optional:"" help:"The tool to describe."`
}

func (toolsCommand) Help() string {
	return `The list holds the tools that --toolsets and --read-only leave on. It needs no forge.

Examples:

  gitea-mcp tools --toolsets all,admin
  gitea-mcp tools pr_create`
}

func (c toolsCommand) Run(st starter) error {
	a, err := st.start(config.Describe, slog.LevelError)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if c.Tool == "" {
		fmt.Fprintln(table, "TOOL\tTOOLSET\tEFFECT\tDESCRIPTION")
		for _, t := range a.tools.Tools() {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", t.Name, t.Toolset, effect(t), firstSentence(t.Description))
		}
		return table.Flush()
	}

	t, err := a.lookup(c.Tool)
	if err != nil {
		return err
	}
	fmt.Fprintf(table, "%s (toolset %s, %s)\n\n%s\n\n", t.Name, t.Toolset, effect(t), t.Description)
	printParams(table, "  ", t.Params())
	return table.Flush()
}

// lookup finds a tool, whether it is switched on or off.
func (a *app) lookup(name string) (toolkit.Tool, error) {
	t, ok := a.tools.Lookup(name)
	if !ok {
		return t, fmt.Errorf("there is no tool named %q: `gitea-mcp tools` lists them", name)
	}
	return t, nil
}

func effect(t toolkit.Tool) string {
	switch {
	case t.ReadOnly:
		return "reads"
	case t.Destructive:
		return "destructive"
	default:
		return "writes"
	}
}

func firstSentence(text string) string {
	if first, _, ok := strings.Cut(text, ". "); ok {
		return first + "."
	}
	return text
}

func printParams(table io.Writer, indent string, params []toolkit.Param) {
	for _, p := range params {
		var notes []string
		if p.Required {
			notes = append(notes, "(required)")
		}
		if p.Doc != "" {
			notes = append(notes, p.Doc)
		}
		if len(p.Enum) > 0 {
			notes = append(notes, "(one of: "+strings.Join(p.Enum, ", ")+")")
		}
		if p.Default != "" {
			notes = append(notes, "(default: "+p.Default+")")
		}
		fmt.Fprintf(table, "%s%s\t%s\t%s\n", indent, p.Name, p.Type, strings.Join(notes, " "))
		printParams(table, indent+"  ", p.Fields)
	}
}
