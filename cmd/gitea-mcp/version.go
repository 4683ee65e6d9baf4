package main

import (
	"fmt"
	"runtime/debug"
)

// version is stamped by the linker: -ldflags "-X main.version=v1.2.3".
var version string

type versionCommand struct{}

func (versionCommand) Run(starter) error {
	_, err := fmt.Println(versionLine())
	return err
}

func versionLine() string { return "gitea-mcp " + buildVersion() }

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "devel"
}
