package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	gitea "gitea.dev/sdk"
	"go.yaml.in/yaml/v3"
)

// WorkflowFolders are where the forge looks for workflows. It reads only the first that exists.
func (c *Client) WorkflowFolders(ctx context.Context) ([]string, error) {
	product, err := c.Product(ctx)
	if err != nil {
		return nil, err
	}
	folders := []string{".forgejo/workflows", ".gitea/workflows", ".github/workflows"}
	if product.Forgejo {
		return folders, nil
	}
	return folders[1:], nil
}

const dispatchEvent = "workflow_dispatch"

// A Workflow is what a workflow's file says of how it starts.
type Workflow struct {
	Name   string
	Events []string
	Inputs map[string]Input
}

// An Input is a value that is asked of whoever starts a workflow by hand.
type Input struct {
	Required bool
	Default  string
	Options  []string
}

// ParseWorkflow reads a workflow's file, whose "on" is one event, a list of them, or a map of them.
func ParseWorkflow(text []byte) (Workflow, error) {
	var file struct {
		Name string
		On   yaml.Node
	}
	var on map[string]yaml.Node
	var dispatch struct{ Inputs map[string]Input }
	w, err := Workflow{}, yaml.Unmarshal(text, &file)
	switch {
	case err != nil:
	case file.On.Kind == yaml.ScalarNode:
		w.Events = []string{file.On.Value}
	case file.On.Kind == yaml.SequenceNode:
		err = file.On.Decode(&w.Events)
	default:
		err = file.On.Decode(&on)
		node := on[dispatchEvent]
		w.Events, err = slices.Sorted(maps.Keys(on)), cmp.Or(err, node.Decode(&dispatch))
	}
	if w.Name, w.Inputs = file.Name, dispatch.Inputs; err != nil {
		return w, fmt.Errorf("the workflow cannot be read: %w", err)
	}
	return w, nil
}

// CheckInputs refuses to start a workflow that does not ask to be started by hand, or with inputs
// that it does not declare. The forge would run it all the same, and drop them.
func CheckInputs(text []byte, inputs map[string]string) error {
	w, err := ParseWorkflow(text)
	if err != nil {
		return err
	}
	if !slices.Contains(w.Events, dispatchEvent) {
		return errors.New("the workflow has no " + dispatchEvent + " trigger, so it is not meant to be started by hand")
	}
	names := slices.Sorted(maps.Keys(w.Inputs))
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("inputs: unknown input %q; the workflow declares %q", name, names)
		}
	}
	for _, name := range names {
		declared := w.Inputs[name]
		switch value, given := inputs[name]; {
		case !given && declared.Required && declared.Default == "":
			return fmt.Errorf("inputs: %q is required", name)
		case given && declared.Options != nil && !slices.Contains(declared.Options, value):
			return fmt.Errorf("inputs: %q must be one of %q", name, declared.Options)
		}
	}
	return nil
}

// Dispatch starts a workflow at a full ref, which is now at rev, and looks for the run. Since
// Gitea does not name it, it is the one that was not there before; callers take turns for that.
// If that search fails, the error is [ErrRunNotFound].
func (c *Client) Dispatch(ctx context.Context, rev Revision, ref, workflow string, inputs map[string]string) (Run, error) {
	options := gitea.CreateActionsWorkflowDispatchOption{Ref: ref, Inputs: inputs}
	route := rev.Repo.route("actions", "workflows", workflow, "dispatches")
	if product, _ := c.Product(ctx); product.Forgejo {
		started, _, err := send[runReply](ctx, c, http.MethodPost, route, struct {
			gitea.CreateActionsWorkflowDispatchOption
			Name bool `json:"return_run_info"`
		}{options, true})
		return Run{ID: started.ID, Number: started.RunNumber, Workflow: workflow, Event: dispatchEvent, Commit: rev.Commit, State: Queued}, err
	}
	before, listErr := c.RunsOf(ctx, rev.Repo, rev.Commit)
	if err := c.do(ctx, http.MethodPost, route, options); err != nil {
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
