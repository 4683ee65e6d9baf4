package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

// A shipment is a call of tbd_ship, and how far it or an earlier one has come.
type shipment struct {
	shipArgs
	env          toolkit.Env
	branch, mark string

	base forge.Revision
	head string             // the branch's tip, if there is a branch
	pr   *gitea.PullRequest // the open one, or the merged one that holds these files
}

// propose does whichever of branch, commit and pull request is still to do.
func (s *shipment) propose(ctx context.Context) error {
	if err := cmp.Or(change.Check(s.Files), s.env.Gate.CheckCommit(ctx, s.Repo, s.branch, change.Paths(s.Files))); err != nil {
		return err
	}
	done, err := s.env.Turns.Take(ctx, fmt.Sprint("ship ", s.Key(), s.branch))
	if err != nil {
		return err
	}
	defer done()
	pulls, err := s.locate(ctx)
	if err != nil {
		return err
	}
	if err := s.recall(ctx, pulls); err != nil || s.pr != nil && s.pr.HasMerged {
		return err
	}
	if err := s.commit(ctx); err != nil || s.pr != nil {
		return err
	}
	body := string(s.Body)
	if s.Issue != 0 {
		body = strings.TrimSpace(fmt.Sprintf("Closes #%d\n\n%s", s.Issue, body))
	}
	s.pr, _, err = s.env.Forge.PullRequests.CreatePullRequest(ctx, s.Owner, s.Name,
		gitea.CreatePullRequestOption{Head: s.branch, Base: s.base.Branch, Title: string(s.Title), Body: body})
	if err != nil {
		return fmt.Errorf("the change is on %s, and the same call again goes on from there: %w", s.branch, err)
	}
	return nil
}

// locate finds the base, the branch and the pull requests between them.
func (s *shipment) locate(ctx context.Context) ([]*gitea.PullRequest, error) {
	main, err := s.env.Forge.DefaultBranch(ctx, s.Repo)
	if err != nil {
		return nil, err
	}
	base := cmp.Or(strings.TrimPrefix(string(s.Base), "refs/heads/"), main)
	if s.branch == base || s.branch == main {
		return nil, policy.Refusef("branch may be neither the base nor the default branch; leave it out")
	}
	var tip forge.Revision
	var pulls []*gitea.PullRequest
	err = parallel.Run(
		func() (err error) { s.base, err = s.env.Forge.Resolve(ctx, s.Repo, "refs/heads/"+base); return err },
		func() (err error) { tip, _, err = s.env.Forge.Branch(ctx, s.Repo, s.branch); return err },
		func() (err error) { pulls, err = s.env.Forge.PullsBetween(ctx, s.Repo, s.branch, base); return err },
	)
	s.head = tip.Commit
	return pulls, err
}

// recall reads from earlier pull requests, newest first, what earlier calls did.
func (s *shipment) recall(ctx context.Context, pulls []*gitea.PullRequest) error {
	latest := s.head // of all that was shipped from this branch
	for _, pr := range pulls {
		if pr.State == gitea.StateOpen {
			s.pr = pr
			continue
		}
		last, err := s.env.Forge.PullHead(ctx, s.Repo, pr.Index)
		if err != nil {
			return err
		}
		latest = cmp.Or(latest, last.Commit)
		ours, applied, err := s.inspect(ctx, last.Commit, pr.MergeBase)
		switch {
		case err != nil:
			return err
		case pr.HasMerged && applied != "":
			s.pr, s.head = pr, last.Commit
			return s.checkStanding(ctx, applied, latest)
		case s.pr != nil || applied == "" && last.Commit != s.head:
		case !pr.HasMerged:
			return fmt.Errorf("#%d from %s was closed without a merge; pr_edit can reopen it", pr.Index, s.branch)
		case ours: // left over from a squash, so a further commit would bring all of it along again
			if err := s.env.Forge.DeleteMergedBranch(ctx, s.Repo, pr); err != nil {
				return err
			}
			s.head = ""
		}
	}
	return nil
}

// shipped reports whether tbd_ship made a commit from the files with this mark, or from any if it is empty.
func shipped(c snapshot.Commit, mark string) bool {
	return strings.Contains(c.Message, "\n"+filesTrailer+": "+mark)
}

// inspect says of the commits from base to tip whether tbd_ship made the first, and which one applied these files.
func (s *shipment) inspect(ctx context.Context, tip, base string) (ours bool, applied string, _ error) {
	commits, err := s.env.Code.Commits(ctx, forge.Revision{Repo: s.Repo, Commit: tip}, base)
	for _, c := range commits {
		if ours = shipped(c, ""); shipped(c, s.mark) {
			applied = c.ID
		}
	}
	return ours, applied, err
}

// checkStanding refuses files that a commit applied and a later shipment changed. The call may be
// a repeat, or a wish to go back, and either guess could merge what the caller does not mean.
func (s *shipment) checkStanding(ctx context.Context, applied, latest string) error {
	if applied == latest {
		return nil
	}
	since, err := s.env.Code.Commits(ctx, forge.Revision{Repo: s.Repo, Commit: latest}, applied)
	if err != nil || !slices.ContainsFunc(since, func(c snapshot.Commit) bool {
		return shipped(c, "") && !strings.Contains(c.Message, s.mark)
	}) {
		return err
	}
	trees, err := s.env.Code.Trees(ctx, s.Repo, applied, latest)
	if err == nil && slices.ContainsFunc(trees[0].Changed(trees[1]), func(path string) bool { return slices.Contains(change.Paths(s.Files), path) }) {
		err = fmt.Errorf("nothing was done: these files were shipped before, in %s, and a later call changed them. "+
			"To merge what %s holds now, use pr_merge; to apply them again, give another branch", forge.Short(applied), s.branch)
	}
	return err
}

// commit applies the files, unless the branch has them.
func (s *shipment) commit(ctx context.Context) error {
	if s.head != "" {
		switch ours, applied, err := s.inspect(ctx, s.head, s.base.Commit); {
		case err != nil:
			return err
		case !ours:
			return policy.Refusef("branch %q exists, and tbd_ship did not make it; give another branch, or use file_write_branch and pr_merge", s.branch)
		case applied != "":
			return s.checkStanding(ctx, applied, s.head)
		}
	}
	made, err := s.env.Changes.Commit(ctx, change.Request{
		Repo: s.Repo, Branch: s.branch, Base: "refs/heads/" + s.base.Branch, Files: s.Files, MustChange: s.head == "",
		Message: s.env.Author.SignCommit(policy.AddTrailer(string(s.Title), filesTrailer, s.mark)),
	})
	s.head = made.SHA
	return err
}
