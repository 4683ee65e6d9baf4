package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"gitea-mcp/internal/config"
	"gitea-mcp/internal/toolkit"
)

// Each script hands the line up to the cursor to [completeCommand], on standard
// input since it may hold a token.
const (
	bashScript = `_gitea_mcp() {
  COMPREPLY=($(printf %s "${COMP_LINE:0:COMP_POINT}" | gitea-mcp complete 2>/dev/null))
  if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace 2>/dev/null; fi
}
complete -o default -F _gitea_mcp gitea-mcp`

	zshScript = `_gitea_mcp() {
  local -a found=($(print -rn -- "${words[1,CURRENT-1]} $PREFIX" | gitea-mcp complete 2>/dev/null))
  (( $#found )) || { _files; return }
  compadd -S '' -- ${(M)found:#*=} || compadd -- $found
}
compdef _gitea_mcp gitea-mcp`

	fishScript = `complete -c gitea-mcp -f -a '(commandline -cp | gitea-mcp complete 2>/dev/null)'`
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string {
	return `Put one of these lines into your shell's start-up file:

  eval "$(gitea-mcp completion bash)"
  eval "$(gitea-mcp completion zsh)"    # after compinit
  gitea-mcp completion fish | source`
}

func (c completionCommand) Run(starter) error {
	_, err := fmt.Println(map[string]string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[c.Shell])
	return err
}

// completeCommand prints the ways to finish the last word of a command line.
type completeCommand struct{}

func (completeCommand) Run(st starter) error {
	line, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	a, err := st.start(config.Describe, slog.LevelError)
	if err != nil {
		return err
	}
	text := strings.TrimSuffix(string(line), "\n")
	cut := strings.LastIndexAny(text, " \t\n") + 1
	before, word := strings.Fields(text[:cut]), text[cut:]
	if len(before) == 0 {
		return nil
	}
	for _, choice := range choices(st.cli.Model.Node, a.tools, before[1:], strings.HasPrefix(word, "-")) {
		if strings.HasPrefix(choice, word) && !strings.Contains(word, "=") { // a value is the shell's to complete
			fmt.Println(choice)
		}
	}
	return nil
}

// choices lists the flags, or else the other words, that may follow those before.
func choices(root *kong.Node, tools *toolkit.Registry, before []string, wantFlag bool) (found []string) {
	var words []string // those that are neither a flag nor its value
	for i := 0; i < len(before); i++ {
		if slices.ContainsFunc(root.Flags, func(f *kong.Flag) bool { return before[i] == "--"+f.Name && !f.IsBool() }) {
			if i++; i == len(before) {
				return nil
			}
		} else if !strings.HasPrefix(before[i], "-") {
			words = append(words, before[i])
		}
	}
	switch {
	case wantFlag:
		for _, f := range root.Flags {
			if !f.Hidden {
				found = append(found, "--"+f.Name)
			}
		}
	case len(words) == 0:
		for _, command := range root.Children {
			if !command.Hidden {
				found = append(found, command.Name)
			}
		}
	case len(words) == 1 && (words[0] == "call" || words[0] == "tools"):
		for _, t := range tools.Tools() {
			found = append(found, t.Name)
		}
	case len(words) == 1:
		for _, command := range root.Children {
			if command.Name == words[0] && len(command.Positional) > 0 {
				found = command.Positional[0].EnumSlice()
			}
		}
	case words[0] == "call":
		if t, ok := tools.Lookup(words[1]); ok {
			for _, p := range t.Params() {
				found = append(found, p.Name+"=")
			}
		}
	}
	return found
}
