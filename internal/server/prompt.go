package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A prompt is a task that a person picks from the client's menu.
type prompt struct {
	name, about string
	tools       []string // all that task names
	subject     mcp.PromptArgument
	task        string
}

func prompts() []prompt {
	return []prompt{{
		name: "review_pr", about: "Review a pull request.",
		tools:   []string{"pr_get", "pr_files_diff", "file_read", "pr_review"},
		subject: mcp.PromptArgument{Name: "number", Description: "The pull request's number.", Required: true},
		task: "Review this pull request. Read it with pr_get and pr_files_diff, and use file_read where the diff shows too little. " +
			"Look for bugs, missing tests and changes that the description leaves out. " +
			"Post one pr_review, with each finding on its line. Do not merge.",
	}, {
		name: "fix_ci", about: "Fix a pull request's failing CI.",
		tools:   []string{"ci_diagnose", "pr_get", "file_read", "file_write_branch"},
		subject: mcp.PromptArgument{Name: "number", Description: "The pull request's number.", Required: true},
		task: "Fix this pull request's CI. Find the cause with ci_diagnose, the branch with pr_get, and the code with file_read. " +
			"Commit the smallest fix to that branch with file_write_branch, and never weaken a check to make it pass. " +
			"Wait for the new run with ci_diagnose, and tell me how it ended. Do not merge.",
	}, {
		name: "release_notes", about: "Write notes for the next release.",
		tools:   []string{"release_list", "commit_list"},
		subject: mcp.PromptArgument{Name: "since", Description: "The tag to start after; by default, the latest release."},
		task: "Write notes for this repository's next release. Call commit_list with base set to the tag given as since, " +
			"or else to the latest in release_list. Say what changed for users, breaking changes first, " +
			"with the pull requests' numbers. Show me the notes, and publish nothing.",
	}}
}

func (p prompt) listed() *mcp.Prompt {
	repo := mcp.PromptArgument{Name: "repo", Description: "owner/name", Required: true}
	return &mcp.Prompt{Name: p.name, Description: p.about, Arguments: []*mcp.PromptArgument{&repo, &p.subject}}
}

// get puts the arguments below the task, each quoted on one line, so that none reads as part of it.
func (p prompt) get(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	lines := []string{p.task, ""}
	for _, arg := range p.listed().Arguments {
		if value := strings.TrimSpace(req.Params.Arguments[arg.Name]); value != "" {
			lines = append(lines, fmt.Sprintf("%s: %q", arg.Name, value))
		} else if arg.Required {
			return nil, invalidParams(fmt.Sprintf("%s needs a value for %s", p.name, arg.Name))
		}
	}
	message := &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: strings.Join(lines, "\n")}}
	return &mcp.GetPromptResult{Description: p.about, Messages: []*mcp.PromptMessage{message}}, nil
}
