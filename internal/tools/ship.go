package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/gate"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/toolkit"
)

// filesTrailer marks a commit as tbd_ship's, and says which files it applied. The forge thus holds
// all that a repeated call needs to know, however the last one ended.
const filesTrailer = "Ship-files"

type shipArgs struct {
	forge.Repo  `json:"repo"`
	Issue       int64          `json:"issue,omitempty"`
	Title       toolkit.Title  `json:"title"`
	Body        toolkit.Body   `json:"body,omitempty"`
	Files       []change.File  `json:"files" max:"500"`
	Branch      toolkit.NewRef `json:"branch,omitempty"`
	Base        toolkit.Ref    `json:"base,omitempty"`
	WaitSeconds int            `json:"wait_seconds,omitempty" default:"20" max:"600"`
}

type shipResult struct {
	gate.Result
	Number int64  `json:"number"`
	Branch string `json:"branch"`
	Head   string `json:"head"`
	URL    string `json:"url"`
}

var tbdShip = toolkit.Destroy("tbd_ship",
	"Commit files (as in file_write_branch), open a PR that closes issue, wait for CI, and squash if pr_merge's gate allows. Safe to repeat.",
	func(ctx context.Context, env toolkit.Env, in shipArgs) (shipResult, error) {
		s := shipment{shipArgs: in, env: env, branch: cmp.Or(string(in.Branch), in.defaultBranch()), mark: in.mark()}
		if err := s.propose(ctx); err != nil {
			return shipResult{}, err
		}
		result, err := merge(ctx, env, mergeArgs{
			numberArgs: numberArgs{in.Repo, s.pr.Index}, Issue: in.Issue, Style: "squash", WaitSeconds: in.WaitSeconds, ExpectHead: s.head, DeleteBranch: true,
		})
		if err != nil {
			return shipResult{}, fmt.Errorf("the change is on %s, in #%d; go on with pr_merge: %w", s.branch, s.pr.Index, err)
		}
		return shipResult{result, s.pr.Index, s.branch, s.head, s.pr.HTMLURL}, nil
	})

var notInSlug = regexp.MustCompile(`[^\pL\pN]+`)

func (in shipArgs) defaultBranch() string {
	name := string(in.Title)
	if in.Issue != 0 {
		name = fmt.Sprint(in.Issue, "-", name)
	}
	slug := fmt.Sprintf("%.48s", notInSlug.ReplaceAllString(strings.ToLower(name), "-"))
	return "ship/" + cmp.Or(strings.Trim(slug, "-"), "change")
}

// mark is the value of the trailer.
func (in shipArgs) mark() string {
	files, _ := json.Marshal(in.Files) // plain data
	return fmt.Sprintf("%.12x", sha256.Sum256(files))
}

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
	for _, pr := range pulls {
		if pr.State == gitea.StateOpen {
			s.pr = pr
			continue
		}
		last, err := s.env.Forge.PullHead(ctx, s.Repo, pr.Index)
		if err != nil {
			return err
		}
		ours, applied, err := s.inspect(ctx, last.Commit, pr.MergeBase)
		switch {
		case err != nil:
			return err
		case pr.HasMerged && applied:
			s.pr, s.head = pr, last.Commit
			return nil
		case s.pr != nil || !applied && last.Commit != s.head:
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

// inspect says of the commits from base to tip whether tbd_ship made the first, and whether one applied these files.
func (s *shipment) inspect(ctx context.Context, tip, base string) (ours, applied bool, _ error) {
	messages, err := s.env.Code.Messages(ctx, forge.Revision{Repo: s.Repo, Commit: tip}, base)
	ours = len(messages) > 0 && strings.Contains(messages[len(messages)-1], "\n"+filesTrailer+": ")
	return ours, slices.ContainsFunc(messages, func(m string) bool { return strings.Contains(m, "\n"+filesTrailer+": "+s.mark) }), err
}

// commit applies the files, unless the branch has them.
func (s *shipment) commit(ctx context.Context) error {
	if s.head != "" {
		ours, applied, err := s.inspect(ctx, s.head, s.base.Commit)
		if err == nil && !ours {
			err = policy.Refusef("branch %q exists, and tbd_ship did not make it; give another branch, or use file_write_branch and pr_merge", s.branch)
		}
		if err != nil || applied {
			return err
		}
	}
	made, err := s.env.Changes.Commit(ctx, change.Request{
		Repo: s.Repo, Branch: s.branch, Base: "refs/heads/" + s.base.Branch, Files: s.Files, MustChange: s.head == "",
		Message: s.env.Author.SignCommit(policy.AddTrailer(string(s.Title), filesTrailer, s.mark)),
	})
	s.head = made.SHA
	return err
}
