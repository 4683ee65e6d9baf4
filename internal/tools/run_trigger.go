package tools

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

type triggerArgs struct {
	forge.Repo `json:"repo"`
	Workflow   toolkit.Name      `json:"workflow"`
	Ref        toolkit.Ref       `json:"ref,omitempty"`
	Inputs     map[string]string `json:"inputs,omitempty"`
}

type runReceipt struct {
	Run    int64          `json:"run,omitempty"`
	Status forge.RunState `json:"status"`
	SHA    string         `json:"sha"`
	URL    string         `json:"url,omitempty"`
	Note   string         `json:"note,omitempty"`
}

func runReceiptOf(r forge.Run) runReceipt {
	return runReceipt{Run: r.ID, Status: r.State, SHA: r.Commit, URL: r.URL}
}

var workflowRunTrigger = toolkit.Destroy("workflow_run_trigger", "Start a workflow, by file name.",
	func(ctx context.Context, env toolkit.Env, in triggerArgs) (runReceipt, error) {
		rev, err := env.Forge.ResolveFresh(ctx, in.Repo, string(in.Ref))
		if err != nil {
			return runReceipt{}, err
		}
		workflow, err := in.check(ctx, env, rev)
		if err != nil {
			return runReceipt{}, err
		}
		ref := "refs/heads/" + rev.Branch
		if rev.Branch == "" {
			ref = "refs/tags/" + strings.TrimPrefix(string(in.Ref), "refs/tags/")
		}
		done, err := env.Turns.Take(ctx, fmt.Sprint("trigger ", in.Key(), workflow))
		if err != nil {
			return runReceipt{}, err
		}
		defer done()
		switch run, err := env.Forge.Dispatch(ctx, rev, ref, workflow, in.Inputs); {
		case !errors.Is(err, forge.ErrRunNotFound):
			return runReceiptOf(run), err
		case forge.MayNotListRuns(err):
			return runReceipt{Status: forge.Queued, SHA: rev.Commit, Note: "started, but " + forge.WhyNoRuns(err)}, nil
		default:
			return runReceipt{Status: forge.Queued, SHA: rev.Commit, Note: "started, but " + forge.ErrRunNotFound.Error()}, nil
		}
	})

// check returns the name of the workflow's file, once that is known to take the inputs.
func (in triggerArgs) check(ctx context.Context, env toolkit.Env, rev forge.Revision) (string, error) {
	snap, err := env.Code.At(ctx, rev)
	if err != nil {
		return "", err
	}
	files, err := workflowFiles(ctx, env, snap.Tree)
	if err != nil {
		return "", err
	}
	name := func(e snapshot.Entry) string { return path.Base(e.Path) }
	file, err := forge.One("workflow", files, name, path.Base(string(in.Workflow)))
	if err != nil {
		return "", err
	}
	contents, err := snap.Read(ctx, file)
	if err != nil {
		return "", err
	}
	return name(file), forge.CheckInputs(contents[file.ID], in.Inputs)
}
