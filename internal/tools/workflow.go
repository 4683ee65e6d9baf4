package tools

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

type workflowListArgs struct {
	forge.Repo `json:"repo"`
	Ref        toolkit.Ref `json:"ref,omitempty"`
}

type workflowRow struct {
	Workflow string   `json:"workflow"`
	Name     string   `json:"name,omitempty"`
	On       []string `json:"on"`
	Inputs   []string `json:"inputs,omitempty"`
	Error    string   `json:"error,omitempty"`
}

var workflowList = toolkit.Read("workflow_list", "List workflows, with their triggers and inputs.",
	func(ctx context.Context, env toolkit.Env, in workflowListArgs) (list toolkit.List[workflowRow], _ error) {
		snap, err := env.Code.Open(ctx, in.Repo, string(in.Ref))
		if errors.Is(err, forge.ErrEmpty) {
			return list, nil
		}
		if err != nil {
			return list, err
		}
		files, err := workflowFiles(ctx, env, snap.Tree)
		if err != nil {
			return list, err
		}
		contents, err := snap.Read(ctx, files...)
		list.Rows = forge.Map(files, func(e snapshot.Entry) workflowRow {
			w, err := forge.ParseWorkflow(contents[e.ID])
			row := workflowRow{Workflow: path.Base(e.Path), Name: w.Name, On: w.Events, Inputs: slices.Sorted(maps.Keys(w.Inputs))}
			if err != nil {
				row.Error = err.Error()
			}
			return row
		})
		return list, err
	})

// workflowFiles are those in the first of the forge's folders that the commit has.
func workflowFiles(ctx context.Context, env toolkit.Env, tree snapshot.Tree) (snapshot.Tree, error) {
	folders, err := env.Forge.WorkflowFolders(ctx)
	for _, folder := range folders {
		if entries := tree.Under(folder); len(entries) > 0 {
			return slices.DeleteFunc(slices.Clone(entries), func(e snapshot.Entry) bool {
				return !e.Mode.Regular() || !slices.Contains([]string{".yml", ".yaml"}, path.Ext(e.Path))
			}), nil
		}
	}
	return nil, err
}

var workflowRunCancel = toolkit.Destroy("workflow_run_cancel", "Cancel a run.",
	func(ctx context.Context, env toolkit.Env, in runArgs) (runReceipt, error) {
		return in.receipt(ctx, env, env.Forge.CancelRun(ctx, in.Repo, in.Run))
	})

var workflowRunRerun = toolkit.Destroy("workflow_run_rerun", "Run a finished run again.",
	func(ctx context.Context, env toolkit.Env, in runArgs) (runReceipt, error) {
		return in.receipt(ctx, env, env.Forge.Rerun(ctx, in.Repo, in.Run))
	})

// receipt has the state that a write left the run in: cancelling one that has ended changes nothing.
func (in runArgs) receipt(ctx context.Context, env toolkit.Env, writeErr error) (runReceipt, error) {
	if writeErr != nil {
		return runReceipt{}, writeErr
	}
	run, err := env.Forge.Run(ctx, in.Repo, in.Run)
	if err != nil {
		return runReceipt{Run: in.Run, Note: "the forge took the request, but the run could not be read: " + forge.Words(err)}, nil
	}
	return runReceiptOf(run), nil
}
