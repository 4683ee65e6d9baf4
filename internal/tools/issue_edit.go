package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type issueEditArgs struct {
	numbersArgs
	Title *toolkit.Title `json:"title,omitempty"`
	Body  *toolkit.Body  `json:"body,omitempty"`
	State string         `json:"state,omitempty" enum:"open,closed"`
	triageArgs
	AddLabels    []toolkit.Name `json:"add_labels,omitempty"`
	RemoveLabels []toolkit.Name `json:"remove_labels,omitempty"`
	Comment      toolkit.Remark `json:"comment,omitempty"`
}

// editReceipt is one issue's receipt, or a list of them.
type editReceipt struct {
	toolkit.Receipt
	Issues []toolkit.Receipt `json:"issues,omitempty"`
}

var errNoTitle = errors.New("title cannot be cleared")

var issueEdit = toolkit.Destroy("issue_edit", "Edit, label, assign, comment on or close issues in one call.", editIssues)

func editIssues(ctx context.Context, env toolkit.Env, in issueEditArgs) (out editReceipt, _ error) {
	numbers, err := in.numbers()
	switch {
	case err != nil:
		return out, err
	case in.Title != nil && *in.Title == "":
		return out, errNoTitle
	case !in.rewrites() && in.Labels == nil && in.Assignees == nil && in.Milestone == nil && in.Comment == "" && len(in.AddLabels)+len(in.RemoveLabels) == 0:
		return out, errNoChange
	}
	var t triage
	var issues []*gitea.Issue
	if err := parallel.Run(func() (err error) {
		issues, err = parallel.Map(numbers, func(number int64) (*gitea.Issue, error) {
			issue, _, err := env.Forge.Issues.GetIssue(ctx, in.Owner, in.Name, number)
			if err == nil && issue.PullRequest != nil && in.rewrites() {
				err = fmt.Errorf("#%d is a pull request; pr_edit changes its title, body or state", number)
			}
			return issue, err
		})
		return err
	}, func() (err error) {
		t, err = in.lookUp(ctx, env, in.Repo, in.AddLabels, in.RemoveLabels)
		return err
	}); err != nil {
		return out, err
	}
	for _, issue := range issues {
		if err := t.keepsTier(env, issue); err != nil {
			return out, fmt.Errorf("#%d: %w", issue.Index, err)
		}
	}
	var steps toolkit.Steps
	for _, issue := range issues {
		out.Issues = append(out.Issues, in.apply(ctx, env, &steps, t, issue))
	}
	if len(issues) == 1 {
		out = editReceipt{Receipt: out.Issues[0]}
	}
	return out, steps.Err()
}

// rewrites reports whether the edit is more than a pull request may be given as if it were an issue.
func (in issueEditArgs) rewrites() bool { return in.Title != nil || in.Body != nil || in.State != "" }

func (in issueEditArgs) apply(ctx context.Context, env toolkit.Env, steps *toolkit.Steps, t triage, issue *gitea.Issue) toolkit.Receipt {
	number := issue.Index
	if t.set == nil && len(t.add) > 0 {
		t.kept = slices.Clone(issue.Labels)
	}
	steps.Do(t.relabels(), fmt.Sprintf("the labels of #%d", number), func() error { return t.relabel(ctx, env, in.Repo, issue) })
	steps.Do(in.Comment != "", fmt.Sprintf("the comment on #%d", number), func() error {
		_, err := postComment(ctx, env, commentArgs{numberArgs{in.Repo, number}, in.Comment})
		return err
	})
	steps.Do(in.rewrites() || t.assignees != nil || t.milestone != nil, fmt.Sprintf("the other fields of #%d", number), func() error {
		options := gitea.EditIssueOption{Body: optional(in.Body), Assignees: t.assignees, Milestone: t.milestone}
		if in.Title != nil {
			options.Title = string(*in.Title)
		}
		if in.State != "" {
			options.State = new(gitea.StateType(in.State))
		}
		edited, _, err := env.Forge.Issues.EditIssue(ctx, in.Owner, in.Name, number, options)
		if err == nil {
			issue = edited
		}
		return err
	})
	receipt := toolkit.Receipt{Number: number, State: string(issue.State), URL: issue.HTMLURL, Note: t.dropped(issue)}
	if t.relabels() {
		receipt.Labels = forge.Map(issue.Labels, forge.LabelName)
	}
	return receipt
}

func setState(state string) toolkit.Func[numberArgs, editReceipt] {
	return func(ctx context.Context, env toolkit.Env, in numberArgs) (editReceipt, error) {
		return editIssues(ctx, env, issueEditArgs{numbersArgs: numbersArgs{Repo: in.Repo, Number: in.Number}, State: state})
	}
}

var (
	issueClose  = toolkit.Write("issue_close", "Close an issue.", setState("closed"))
	issueReopen = toolkit.Write("issue_reopen", "Reopen an issue.", setState("open"))
)

type issueLabelArgs struct {
	numberArgs
	Add    []toolkit.Name `json:"add,omitempty"`
	Remove []toolkit.Name `json:"remove,omitempty"`
}

var issueLabel = toolkit.Destroy("issue_label", "Add or remove labels.",
	func(ctx context.Context, env toolkit.Env, in issueLabelArgs) (editReceipt, error) {
		return editIssues(ctx, env, issueEditArgs{numbersArgs: numbersArgs{Repo: in.Repo, Number: in.Number}, AddLabels: in.Add, RemoveLabels: in.Remove})
	})
