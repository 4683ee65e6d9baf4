package forge

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/parallel"
)

// The forge drops a label, milestone or filter that it does not know, and reports success.
// So every name is looked up here first.

// Labels are those that a repository's issues can carry.
type Labels struct{ Own, Org []*gitea.Label }

// All lists the repository's own labels first.
func (l Labels) All() []*gitea.Label { return slices.Concat(l.Own, l.Org) }

// Named finds each of names.
func (l Labels) Named(names []string) ([]*gitea.Label, error) {
	return Named("label", l.All(), LabelName, names)
}

// Labels reads the labels of a repository and of its organisation.
func (c *Client) Labels(ctx context.Context, repo Repo) (l Labels, _ error) {
	err := parallel.Run(func() (err error) {
		l.Own, err = c.LabelsOf(Holder(repo)).List(ctx).All()
		return err
	}, func() (err error) {
		l.Org, err = c.LabelsOf(Holder{Owner: repo.Owner}).List(ctx).All()
		if HasStatus(err, http.StatusNotFound, http.StatusForbidden) { // a user, or a token that may not read organisations
			return nil
		}
		return err
	})
	return l, err
}

// Milestones lists those in a state.
func (c *Client) Milestones(ctx context.Context, repo Repo, state gitea.StateType) Lister[*gitea.Milestone] {
	return func(o gitea.ListOptions) ([]*gitea.Milestone, *gitea.Response, error) {
		return c.Repositories.ListMilestones(ctx, repo.Owner, repo.Name, gitea.ListMilestoneOption{ListOptions: o, State: state})
	}
}

// Milestone finds an open or closed milestone by its title.
func (c *Client) Milestone(ctx context.Context, repo Repo, title string) (*gitea.Milestone, error) {
	all, err := c.Milestones(ctx, repo, gitea.StateAll).All()
	if err != nil {
		return nil, err
	}
	return One("milestone", all, func(m *gitea.Milestone) string { return m.Title }, title)
}

// Assignees spells names as the forge does, and refuses anyone who cannot be assigned.
func (c *Client) Assignees(ctx context.Context, repo Repo, names []string) ([]string, error) {
	return people("assignee", names, func() ([]*gitea.User, *gitea.Response, error) {
		return c.Repositories.GetAssignees(ctx, repo.Owner, repo.Name)
	})
}

// Reviewers spells names as the forge does, and refuses anyone who cannot be asked for a review.
func (c *Client) Reviewers(ctx context.Context, repo Repo, names []string) ([]string, error) {
	return people("reviewer", names, func() ([]*gitea.User, *gitea.Response, error) {
		return c.Repositories.GetReviewers(ctx, repo.Owner, repo.Name)
	})
}

func people(role string, names []string, list func() ([]*gitea.User, *gitea.Response, error)) ([]string, error) {
	if len(names) == 0 {
		return names, nil
	}
	known, _, err := list()
	if err != nil {
		return nil, err
	}
	return Named(role, Map(known, Login), func(s string) string { return s },
		Map(names, func(s string) string { return strings.TrimPrefix(s, "@") }))
}

// Named finds each of names among known.
func Named[T any](noun string, known []T, nameOf func(T) string, names []string) ([]T, error) {
	found := make([]T, len(names))
	for i, name := range names {
		var err error
		if found[i], err = One(noun, known, nameOf, name); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// One finds the first of known that has the name, letter case aside if none has it exactly.
// Its error lists the names that there are.
func One[T any](noun string, known []T, nameOf func(T) string, name string) (none T, _ error) {
	names := Map(known, nameOf)
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
	const most = 100
	switch {
	case i >= 0:
		return known[i], nil
	case len(names) == 0:
		return none, fmt.Errorf("unknown %s %q: there are none", noun, name)
	case len(names) > most:
		return none, fmt.Errorf("unknown %s %q; known: %q and %d more", noun, name, names[:most], len(names)-most)
	}
	return none, fmt.Errorf("unknown %s %q; known: %q", noun, name, names)
}

// Login is a user's name; a deleted user or a team has none.
func Login(u *gitea.User) string {
	if u == nil {
		return ""
	}
	return u.UserName
}

// LabelName is a label's name.
func LabelName(l *gitea.Label) string { return l.Name }

// LabelID is a label's id.
func LabelID(l *gitea.Label) int64 { return l.ID }

// Map applies f to each item. Its result is never nil, so that it is sent as [] and not as null.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
