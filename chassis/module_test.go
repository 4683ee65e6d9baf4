package chassis_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestAnotherModuleBuildsOnIt(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	sums, err := os.ReadFile("../go.sum")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.sum"), string(sums))
	write(t, filepath.Join(dir, "go.mod"), "module other\ngo 1.26.0\nrequire gitea-mcp v0.0.0\nreplace gitea-mcp => "+strconv.Quote(root)+"\n")
	write(t, filepath.Join(dir, "main.go"), `package main

import (
	"context"

	"gitea-mcp/chassis"
)

func main() {
	v, _ := chassis.NewValidator(chassis.ValidatorOptions{})
	_, err := chassis.New(chassis.Options{JWT: v, Anonymous: true})
	print(v.Ready(context.Background()), err == nil)
}
`)
	cmd := exec.CommandContext(t.Context(), "go", "run", "-mod=mod", "-buildvcs=false", ".")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), "truetrue") {
		t.Errorf("%v\n%s", err, out)
	}
}
