package tools

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type milestoneListArgs struct {
	listArgs
	State gitea.StateType `json:"state,omitempty" enum:"open,closed,all" default:"open"`
}

type milestoneRow struct {
	Milestone   string          `json:"milestone"`
	State       gitea.StateType `json:"state"`
	Open        int             `json:"open"`
	Closed      int             `json:"closed"`
	Due         string          `json:"due,omitempty"`
	Description string          `json:"description,omitempty"`
}

var milestoneList = toolkit.Read("milestone_list", "List milestones, open by default.",
	func(ctx context.Context, env toolkit.Env, in milestoneListArgs) (toolkit.List[milestoneRow], error) {
		return toolkit.Paged(in.Paging, env.Forge.Milestones(ctx, in.Repo, in.State), func(m *gitea.Milestone) milestoneRow {
			return milestoneRow{m.Title, m.State, m.OpenIssues, m.ClosedIssues, toolkit.Day(orElse(m.Deadline, time.Time{})), m.Description}
		})
	})

type milestoneArgs struct {
	forge.Repo `json:"repo"`
	Milestone  toolkit.Name `json:"milestone" max:"255"`
}

// checkFree refuses a second milestone of one title: every tool finds them by it.
func (in milestoneArgs) checkFree(ctx context.Context, env toolkit.Env, title toolkit.Name, own int64) error {
	all, err := env.Forge.Milestones(ctx, in.Repo, gitea.StateAll).All()
	if slices.ContainsFunc(all, func(m *gitea.Milestone) bool { return m.ID != own && strings.EqualFold(m.Title, string(title)) }) {
		return errors.New("there is a milestone of that title already; milestone_list with state=all shows it")
	}
	return err
}

type milestoneCreateArgs struct {
	milestoneArgs
	Description *string    `json:"description,omitempty"`
	Due         *time.Time `json:"due,omitempty"`
}

var milestoneCreate = toolkit.Write("milestone_create", "Create a milestone.",
	func(ctx context.Context, env toolkit.Env, in milestoneCreateArgs) (toolkit.Receipt, error) {
		err := in.checkFree(ctx, env, in.Milestone, 0)
		if err == nil {
			_, _, err = env.Forge.Repositories.CreateMilestone(ctx, in.Owner, in.Name,
				gitea.CreateMilestoneOption{Title: string(in.Milestone), Description: orElse(in.Description, ""), State: gitea.StateOpen, Deadline: in.Due})
		}
		return toolkit.Receipt{Name: string(in.Milestone)}, err
	})

type milestoneEditArgs struct {
	milestoneCreateArgs
	NewTitle toolkit.Name     `json:"new_title,omitempty" max:"255"`
	State    *gitea.StateType `json:"state,omitempty" enum:"open,closed"`
	ClearDue bool             `json:"clear_due,omitempty"`
}

// deadline is always sent, since the forge clears one that is left out.
func (in milestoneEditArgs) deadline(m *gitea.Milestone) *time.Time {
	if in.ClearDue {
		return in.Due
	}
	return cmp.Or(in.Due, m.Deadline)
}

var milestoneEdit = toolkit.Destroy("milestone_edit", "Change, close or reopen a milestone.",
	func(ctx context.Context, env toolkit.Env, in milestoneEditArgs) (toolkit.Receipt, error) {
		if in.Description == nil && in.Due == nil && in.NewTitle == "" && in.State == nil && !in.ClearDue {
			return toolkit.Receipt{}, errNoChange
		}
		m, err := env.Forge.Milestone(ctx, in.Repo, string(in.Milestone))
		if err == nil && in.NewTitle != "" {
			err = in.checkFree(ctx, env, in.NewTitle, m.ID)
		}
		if err == nil {
			m, _, err = env.Forge.Repositories.EditMilestone(ctx, in.Owner, in.Name, m.ID, gitea.EditMilestoneOption{
				Title: cmp.Or(string(in.NewTitle), m.Title), Description: in.Description, State: in.State, Deadline: in.deadline(m),
			})
		}
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Name: m.Title, State: string(m.State)}, nil
	})

var milestoneDelete = toolkit.Destroy("milestone_delete", "Delete a milestone; its issues stay.",
	func(ctx context.Context, env toolkit.Env, in milestoneArgs) (toolkit.Receipt, error) {
		m, err := env.Forge.Milestone(ctx, in.Repo, string(in.Milestone))
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Name: m.Title, Deleted: true}, failed(env.Forge.Repositories.DeleteMilestone(ctx, in.Owner, in.Name, m.ID))
	})

type dueArgs struct {
	numberArgs
	Due *time.Time `json:"due,omitempty"`
}

var issueDueSet = toolkit.Destroy("issue_due_set", "Set the due date of an issue or PR; without due, clear it.",
	func(ctx context.Context, env toolkit.Env, in dueArgs) (toolkit.Receipt, error) {
		_, _, err := env.Forge.Issues.UpdateIssueDeadline(ctx, in.Owner, in.Name, in.Number, gitea.EditDeadlineOption{Deadline: in.Due})
		return toolkit.Receipt{Number: in.Number, Note: "due: " + cmp.Or(toolkit.Day(orElse(in.Due, time.Time{})), "none")}, err
	})
