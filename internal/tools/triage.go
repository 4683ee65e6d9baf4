package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type triageArgs struct {
	Labels    []toolkit.Name `json:"labels,omitempty"`
	Assignees []toolkit.Name `json:"assignees,omitempty"`
	Milestone *toolkit.Name  `json:"milestone,omitempty"`
}

// A triage is the labels, assignees and milestone to give an issue, as the forge knows them.
// What is nil stays as it is.
type triage struct {
	set, add, remove []*gitea.Label
	kept             []*gitea.Label // what the issue had, which an exclusive label that is added may push out
	assignees        []string
	milestone        *int64 // 0 clears it
}

// lookUp resolves every name before anything is written.
func (a triageArgs) lookUp(ctx context.Context, env toolkit.Env, repo forge.Repo, add, remove []toolkit.Name) (t triage, _ error) {
	if a.Labels != nil {
		t.set = []*gitea.Label{}
	}
	err := parallel.Run(func() error {
		if len(a.Labels)+len(add)+len(remove) == 0 {
			return nil
		}
		known, err := env.Forge.Labels(ctx, repo)
		find := func(names []toolkit.Name) []*gitea.Label {
			if names == nil || err != nil {
				return nil
			}
			var labels []*gitea.Label
			labels, err = known.Named(toolkit.Strings(names))
			return labels
		}
		t.set, t.add, t.remove = find(a.Labels), find(add), find(remove)
		return err
	}, func() (err error) {
		t.assignees, err = env.Forge.Assignees(ctx, repo, toolkit.Strings(a.Assignees))
		return err
	}, func() error {
		if a.Milestone == nil {
			return nil
		}
		if t.milestone = new(int64); *a.Milestone == "" {
			return nil
		}
		m, err := env.Forge.Milestone(ctx, repo, string(*a.Milestone))
		if err == nil {
			t.milestone = &m.ID
		}
		return err
	})
	return t, err
}

func (t triage) relabels() bool { return t.set != nil || len(t.add)+len(t.remove) > 0 }

// removes reports whether a label goes. It goes by name, since two labels can share one.
func (t triage) removes(l *gitea.Label) bool { return slices.Contains(labelNames(t.remove), l.Name) }

// wanted is the labels that the call asks for.
func (t triage) wanted() []*gitea.Label {
	return slices.DeleteFunc(slices.Concat(t.set, t.add), t.removes)
}

// keepsTier refuses labels that would take from an issue what the merge gate goes by.
func (t triage) keepsTier(env toolkit.Env, issue *gitea.Issue) error {
	if issue.PullRequest != nil {
		return nil
	}
	has, wanted, removed := labelNames(issue.Labels), labelNames(t.wanted()), labelNames(t.remove)
	if t.set != nil {
		removed = slices.DeleteFunc(slices.Clone(has), func(name string) bool { return slices.Contains(wanted, name) })
	}
	return env.Gate.CheckLabels(has, wanted, removed)
}

// relabel changes an issue's labels, and leaves in issue those that it has afterwards.
// It adds and removes rather than replaces, so that a label that someone has just added stays.
func (t triage) relabel(ctx context.Context, env toolkit.Env, repo forge.Repo, issue *gitea.Issue) (err error) {
	issues, wanted := env.Forge.Issues, gitea.IssueLabelsOption{Labels: forge.Map(t.wanted(), forge.LabelID)}
	if t.set != nil {
		issue.Labels, _, err = issues.ReplaceIssueLabels(ctx, repo.Owner, repo.Name, issue.Index, wanted)
		return err
	}
	if len(wanted.Labels) > 0 { // first, so that a failure cannot leave an issue without its risk tier
		if issue.Labels, _, err = issues.AddIssueLabels(ctx, repo.Owner, repo.Name, issue.Index, wanted); err != nil {
			return err
		}
	}
	for _, l := range issue.Labels {
		if t.removes(l) {
			if _, err := issues.DeleteIssueLabel(ctx, repo.Owner, repo.Name, issue.Index, l.ID); err != nil {
				return err
			}
		}
	}
	issue.Labels = slices.DeleteFunc(issue.Labels, t.removes)
	return nil
}

// dropped names what was asked for and is not on the issue. The forge drops it and reports success.
func (t triage) dropped(issue *gitea.Issue) string {
	var lost []string
	for _, l := range slices.Concat(t.wanted(), t.kept) {
		if !t.removes(l) && !slices.Contains(labelNames(issue.Labels), l.Name) {
			lost = append(lost, "label "+l.Name)
		}
	}
	for _, name := range t.assignees {
		if !slices.Contains(logins(issue.Assignees), name) {
			lost = append(lost, "assignee "+name)
		}
	}
	if t.milestone != nil && *t.milestone != cmp.Or(issue.Milestone, &gitea.Milestone{}).ID {
		lost = append(lost, "the milestone")
	}
	if lost == nil {
		return ""
	}
	return fmt.Sprintf("the forge dropped %s: the account may not triage here, or two of the labels exclude each other", strings.Join(lost, ", "))
}
