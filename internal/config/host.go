package config

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
)

// A Host is where the process runs.
type Host struct {
	Getenv func(name string) string
	Root   fs.FS       // the file system from "/", for a container's memory limit
	Warn   func(error) // hears of a secret's file that has gone bad since start-up
}

// fill gives each setting that the command line left out its value from the
// environment. Kong's own "env" tag would take an empty variable for a value.
func (h Host) fill(cli *kong.Context) error {
	for _, flag := range cli.Flags() {
		if slices.ContainsFunc(cli.Path, func(p *kong.Path) bool { return p.Flag == flag }) {
			continue
		}
		for _, name := range variables(flag.Value) {
			value := h.variable(name)
			if value == "" {
				continue
			}
			flag.Target.SetZero()
			if flag.Parse(kong.ScanFromTokens(kong.Token{Type: kong.FlagValueToken, Value: value}), flag.Target) != nil {
				// Secrets and URLs parse whatever they hold, so none is quoted here.
				return fmt.Errorf("%s cannot be %q. %s", name, value, flag.Help)
			}
			break
		}
	}
	return nil
}

// variable returns a variable's value, or "" if it is not set.
func (h Host) variable(name string) string {
	value := strings.TrimSpace(h.Getenv(name))
	if name == "GITEA_MCP_PORT" && strings.HasPrefix(value, "tcp://") {
		return "" // Kubernetes sets this in every pod beside a Service named gitea-mcp
	}
	return value
}

func (h Host) defaultBind() string {
	if h.Getenv("KUBERNETES_SERVICE_HOST") != "" {
		return "0.0.0.0"
	}
	return "127.0.0.1"
}

func (h Host) defaultCacheMB() int {
	const usual = 512
	for _, file := range []string{"sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		// Without a limit the file is missing, or holds "max" or a huge number.
		text, _ := fs.ReadFile(h.Root, file)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			return int(min(usual, max(1, limit/3>>20)))
		}
	}
	return usual
}
