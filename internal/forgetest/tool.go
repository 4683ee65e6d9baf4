package forgetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Checkout returns the root of the checkout that holds the working directory.
func Checkout(ctx context.Context) (string, error) {
	goMod, err := output(exec.CommandContext(ctx, "go", "env", "GOMOD"))
	if err != nil {
		return "", err
	}
	if goMod == os.DevNull {
		return "", errors.New("run this inside the gitea-mcp checkout")
	}
	return filepath.Dir(goMod), nil
}

// Tool returns the path of a program pinned in scripts/tool, which installs it
// on first use.
func Tool(ctx context.Context, name string) (string, error) {
	root, err := Checkout(ctx)
	if err != nil {
		return "", err
	}
	return output(exec.CommandContext(ctx, filepath.Join(root, "scripts", "tool"), name))
}

// output returns what cmd prints, trimmed; a failure carries its complaint.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", filepath.Base(cmd.Path), err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}
