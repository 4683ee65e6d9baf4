package forge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	gitea "gitea.dev/sdk"
	"go.yaml.in/yaml/v3"
)

// WorkflowFolders are where the forge looks for workflows. It reads only the first that exists.
func WorkflowFolders() []string { return []string{".gitea/workflows", ".github/workflows"} }

const dispatchEvent = "workflow_dispatch"

// CheckInputs refuses to start a workflow that does not ask to be started by hand, or with inputs
// that it does not declare. The forge would run it all the same, and drop them.
func CheckInputs(workflow []byte, inputs map[string]string) error {
	declared, err := declaredInputs(workflow)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(declared))
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if _, ok := declared[name]; !ok {
			return fmt.Errorf("inputs: unknown input %q; the workflow declares %q", name, names)
		}
	}
	for _, name := range names {
		switch value, given := inputs[name]; {
		case !given && declared[name].Required && declared[name].Default == "":
			return fmt.Errorf("inputs: %q is required", name)
		case given && declared[name].Options != nil && !slices.Contains(declared[name].Options, value):
			return fmt.Errorf("inputs: %q must be one of %q", name, declared[name].Options)
		}
	}
	return nil
}

type input struct {
	Required bool
	Default  string
	Options  []string
}

// declaredInputs reads "on", which is one event, a list of them, or a map of them.
func declaredInputs(workflow []byte) (map[string]input, error) {
	var file struct{ On yaml.Node }
	if err := yaml.Unmarshal(workflow, &file); err != nil {
		return nil, fmt.Errorf("the workflow cannot be read: %w", err)
	}
	if !slices.ContainsFunc(append(file.On.Content, &file.On), func(n *yaml.Node) bool { return n.Value == dispatchEvent }) {
		return nil, errors.New("the workflow has no " + dispatchEvent + " trigger, so it is not meant to be started by hand")
	}
	var on struct {
		Dispatch struct{ Inputs map[string]input } `yaml:"workflow_dispatch"`
	}
	if file.On.Kind == yaml.MappingNode {
		if err := file.On.Decode(&on); err != nil {
			return nil, fmt.Errorf("the workflow's inputs cannot be read: %w", err)
		}
	}
	return on.Dispatch.Inputs, nil
}

// Dispatch starts a workflow at a full ref, which is now at rev, and looks for the run. Since the
// forge does not name it, it is the one that was not there before; callers take turns for that.
// If that search fails, the error is [ErrRunNotFound].
func (c *Client) Dispatch(ctx context.Context, rev Revision, ref, workflow string, inputs map[string]string) (Run, error) {
	before, listErr := c.RunsOf(ctx, rev.Repo, rev.Commit)
	_, _, err := c.Actions.DispatchRepoWorkflow(ctx, rev.Repo.Owner, rev.Repo.Name, workflow,
		gitea.CreateActionsWorkflowDispatchOption{Ref: ref, Inputs: inputs}, false)
	if err != nil {
		return Run{}, err
	}
	var started []Run
	if listErr == nil {
		started, listErr = c.RunsOf(ctx, rev.Repo, rev.Commit)
	}
	started = slices.DeleteFunc(started, func(r Run) bool {
		return r.Workflow != workflow || r.Event != dispatchEvent || slices.ContainsFunc(before, func(old Run) bool { return old.ID == r.ID })
	})
	if len(started) != 1 {
		return Run{}, errors.Join(ErrRunNotFound, listErr)
	}
	return started[0], nil
}

// ErrRunNotFound says that a workflow was started, but not which run that is.
var ErrRunNotFound = errors.New("the run could not be told apart; workflow_run_list shows it")
