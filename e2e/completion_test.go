package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestBashCompletesCommandsFlagsToolsAndArguments(t *testing.T) {
	t.Parallel()
	const pressTab = `eval "$(gitea-mcp completion bash)"
COMP_LINE=$1 COMP_POINT=${#1}
[[ $(complete -p gitea-mcp) =~ -F\ ([a-z_]+) ]] && "${BASH_REMATCH[1]}"
echo "${COMPREPLY[*]}"`
	for line, want := range map[string]string{
		"c":                               "call completion",
		"completion ":                     "bash zsh fish",
		"stdio --read":                    "--read-only",
		"--url ":                          "",
		"--read-only tools issue_li":      "issue_list issue_list_comments",
		"call --url x pr_get ":            "repo= number= offset=",
		"call file_read repo=acme/app pa": "path= paths=",
		"call file_read path=":            "",
		"call nothing ":                   "",
	} {
		bash := exec.CommandContext(t.Context(), "bash", "-c", pressTab, "bash", "gitea-mcp "+line)
		bash.Env = []string{"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH")}
		if got := strings.TrimSpace(mustRun(t, bash)); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}
