package gate

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/snapshot"
)

// A reading is a pull request and the facts about its head, at one moment.
type reading struct {
	Facts
	pr      *gitea.PullRequest
	began   time.Time // by our clock
	atForge time.Time // by the forge's, to the second; zero if it did not say
}

// read gathers the facts in two rounds, since most depend on the head. It fails only if the pull
// request, its reviews or its base's protection cannot be read; any other gap is itself a fact.
func (g *Gate) read(ctx context.Context, req Request) (reading, error) {
	r := reading{began: time.Now()}
	err := parallel.Run(func() error {
		pr, resp, err := g.forge.PullRequests.GetPullRequest(ctx, req.Repo.Owner, req.Repo.Name, req.Number)
		if err != nil {
			return err
		}
		r.pr, r.Draft = pr, pr.Draft
		r.atForge, _ = http.ParseTime(resp.Header.Get("Date"))
		return parallel.Run(
			func() error { g.readCI(ctx, req.Repo, &r); return nil },
			func() error { return g.readProtection(ctx, req.Repo, &r) },
		)
	}, func() error {
		if g.Level == Off {
			return nil
		}
		reviews, err := g.forge.Reviews(ctx, req.Repo, req.Number)
		r.Objectors = objectors(reviews)
		return err
	}, func() error {
		r.Issue = g.readIssue(ctx, req.Repo, req.Issue)
		return nil
	})
	if r.pr != nil && r.pr.HasMerged {
		return r, nil // nothing that is missing could change that
	}
	return r, err
}

func (g *Gate) readProtection(ctx context.Context, repo forge.Repo, r *reading) error {
	if g.Level == Off {
		return nil
	}
	base, _, err := g.forge.Repositories.GetRepoBranch(ctx, repo.Owner, repo.Name, r.pr.Base.Ref)
	if err != nil {
		return fmt.Errorf("the protection of %s could not be read: %w", r.pr.Base.Ref, err)
	}
	if r.Approvals = base.RequiredApprovals; base.EnableStatusCheck {
		if r.Required = base.StatusCheckContexts; len(r.Required) == 0 {
			r.Required = []string{"*"}
		}
	}
	return nil
}

func (g *Gate) readCI(ctx context.Context, repo forge.Repo, r *reading) {
	err := parallel.Run(func() (err error) {
		if r.CI, err = g.forge.CI(ctx, repo, r.pr.Head.Sha); err == nil && len(r.CI.Checks) == 0 && g.Level > Off {
			r.OtherCI, err = g.signOfCI(ctx, repo, r.pr)
		}
		return err
	}, func() (err error) {
		r.Running, err = g.forge.Running(ctx, repo, r.pr.Head.Sha)
		return err
	}, func() error {
		if g.Level < Strict {
			return nil
		}
		sides, err := g.code.Trees(ctx, repo, r.pr.MergeBase, r.pr.Head.Sha)
		if err == nil {
			r.Workflows = workflows(sides[0].Changed(sides[1]))
		}
		return err
	})
	if err != nil {
		r.CI.State = forge.CIUnknown
	}
}

func (g *Gate) signOfCI(ctx context.Context, repo forge.Repo, pr *gitea.PullRequest) (bool, error) {
	var trees []snapshot.Tree
	var base forge.CI
	err := parallel.Run(
		func() (err error) { trees, err = g.code.Trees(ctx, repo, pr.Head.Sha, pr.Base.Sha); return err },
		func() (err error) { base, err = g.forge.CI(ctx, repo, pr.Base.Sha); return err },
	)
	isWorkflow := func(e snapshot.Entry) bool { return e.Mode != snapshot.Dir && workflowPath.MatchString(e.Path) }
	return len(base.Checks) > 0 || slices.ContainsFunc(trees, func(t snapshot.Tree) bool { return slices.ContainsFunc(t, isWorkflow) }), err
}

// objectors names those whose last verdict asks for changes. Neither a push, a comment nor a new
// request for their review takes that back.
func objectors(reviews []*gitea.PullReview) (names []string) {
	for _, r := range reviews {
		name := forge.Login(r.Reviewer)
		if r.State == gitea.ReviewStateApproved || r.State == gitea.ReviewStateRequestChanges {
			names = slices.DeleteFunc(names, func(n string) bool { return n == name })
		}
		if r.State == gitea.ReviewStateRequestChanges && !r.Dismissed {
			names = append(names, name)
		}
	}
	return names
}

func (g *Gate) readIssue(ctx context.Context, repo forge.Repo, number int64) Issue {
	facts := Issue{Number: number}
	if number == 0 {
		return facts
	}
	var me forge.Account
	var labeller int64
	_ = parallel.Run(func() error { // what fails stays false
		issue, _, err := g.forge.Issues.GetIssue(ctx, repo.Owner, repo.Name, number)
		if err == nil {
			facts.Read, facts.Pull, facts.Open = true, issue.PullRequest != nil, issue.State == gitea.StateOpen
			facts.Labels = forge.Map(issue.Labels, forge.LabelName)
		}
		return err
	}, func() (err error) {
		if g.Level == Strict {
			me, err = g.forge.Me(ctx)
		}
		return err
	}, func() (err error) {
		if g.Level == Strict {
			labeller, err = g.forge.Labeller(ctx, repo, number, lowRisk)
		}
		return err
	})
	facts.Vouched = me.ID > 0 && labeller > 0 && labeller != me.ID
	return facts
}
