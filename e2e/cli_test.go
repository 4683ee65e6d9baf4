package e2e

import (
	"bufio"
	"strings"
	"syscall"
	"testing"
)

func TestServeNamesTheSettingWhenItsPortIsTaken(t *testing.T) {
	t.Parallel()
	taken := strings.TrimPrefix(newProxy(t).URL, "http://127.0.0.1:")
	runBinary(t, staticAuth(settings{"GITEA_MCP_PORT": taken})).fails(t, "address already in use", "GITEA_MCP_PORT")
}

func TestCallRefusesBytesThatItWouldHaveToReplace(t *testing.T) {
	t.Parallel()
	call(t, nil, "issue_create", "repo=acme/any", "title=caf\xe9").fails(t, "not valid UTF-8")
}

func TestStdioEndsCleanlyOnSIGTERMWithItsInputOpen(t *testing.T) {
	t.Parallel()
	cmd := binaryCommand(t.Context(), nil, "stdio")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := stdin.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n")); err != nil {
		t.Fatal(err)
	}
	pong, _ := bufio.NewReader(stdout).ReadString('\n')
	wantAll(t, pong, `"result"`)

	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
}
