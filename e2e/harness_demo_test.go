package e2e

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestDemoServesWhatItPrintsAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	program, scratch := filepath.Join(t.TempDir(), "demo"), t.TempDir()
	watchSources()
	mustRun(t, goBuild("../demo", program))
	demo := exec.CommandContext(t.Context(), program, binary)
	demo.Env = append(os.Environ(), "TMPDIR="+scratch)
	stdout, err := demo.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	demo.Stderr = demo.Stdout
	if err := demo.Start(); err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	for lines := bufio.NewScanner(stdout); !strings.Contains(shown.String(), "Ctrl-C") && lines.Scan(); {
		shown.WriteString(lines.Text() + "\n")
	}

	pasted := regexp.MustCompile(`claude mcp add .* (http://\S+)/mcp .*Bearer (\w+)`).FindStringSubmatch(shown.String())
	if pasted == nil {
		t.Fatalf("no line to paste in:\n%s", &shown)
	}
	wantAll(t, shown.String(), `{"merged":true,"ci_status":"success","risk":"low"`, `{"merged":false,"reason":"merge gate risk: `)
	srv := runningServer{URL: pasted[1]}
	srv.call(t, pasted[2], "pr_files_diff", arguments{"repo": "acme/till", "number": 4}).
		succeeds(t, "+\t\ttotal += item.Cents * item.Quantity")

	if err := demo.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := demo.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
	for _, address := range regexp.MustCompile(`127\.0\.0\.1:\d+`).FindAllString(shown.String(), 2) {
		if conn, err := net.Dial("tcp", address); err == nil {
			t.Errorf("%s still listens", address)
			conn.Close()
		}
	}
}
