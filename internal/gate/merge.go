package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/wait"
)

// checking is how long the forge may take to find that a pull request can be merged.
// Until it has, it says the same as for a conflict.
const checking = 10 * time.Second

// A Gate is the only way to a merge.
type Gate struct {
	Level
	forge  *forge.Client
	code   *snapshot.Store
	owners policy.Owners
}

// New returns a gate.
func New(level Level, f *forge.Client, code *snapshot.Store, owners policy.Owners) *Gate {
	return &Gate{level, f, code, owners}
}

// A Request asks for one merge.
type Request struct {
	Repo          forge.Repo
	Number, Issue int64
	Style         string // the repository's default if empty
	Title, Body   string // of the commit; the forge's own title if empty
	ExpectHead    string // the head as it is first seen, if empty
	DeleteBranch  bool
	Wait          time.Duration // for CI
	Progress      func(string)
}

// A Result is a merge, or a refusal.
type Result struct {
	Merged   bool          `json:"merged"`
	Reason   string        `json:"reason,omitempty"`
	CIStatus forge.CIState `json:"ci_status"`
	Risk     string        `json:"risk"`
	Note     string        `json:"note,omitempty"`
}

// Verdict finds the result in one that embeds it.
func (r Result) Verdict() Result { return r }

// An attempt is a request, and what it has seen so far.
type attempt struct {
	*Gate
	Request
	ci      *wait.Wait
	watch   watch
	blocked time.Time // since when the forge has said that it cannot merge
}

// Merge merges a pull request if the gate allows it, now or within the wait.
func (g *Gate) Merge(ctx context.Context, req Request) (Result, error) {
	a := attempt{Gate: g, Request: req, ci: wait.For(req.Wait, req.Progress)}
	for {
		result, again, err := a.once(ctx)
		if !result.Merged && err == nil {
			err = ctx.Err()
		}
		if err != nil || !again {
			return result, err
		}
	}
}

// once reads and decides. It then merges, or else waits if that could help, and asks to be called again.
func (a *attempt) once(ctx context.Context) (_ Result, again bool, _ error) {
	r, err := a.read(ctx, a.Request)
	if err != nil {
		return Result{}, false, err
	}
	settling := a.watch.left(r)
	r.Settled = settling <= 0
	v := Decide(a.Level, r.Facts)
	if !r.pr.HasMerged {
		a.ExpectHead = cmp.Or(a.ExpectHead, r.pr.Head.Sha)
	}
	switch {
	case a.DeleteBranch && r.pr.Head.Repository != nil && !a.forge.InReach(r.pr.Head.Repository):
		return Result{}, false, policy.Refusef("delete_branch would write to a fork whose owner is not allowed (GITEA_MCP_ALLOWED_OWNERS)")
	case r.pr.HasMerged:
		return a.mergedBefore(ctx, r.pr, v)
	case r.pr.State != gitea.StateOpen:
		return Result{}, false, fmt.Errorf("#%d was closed without a merge; pr_edit can reopen it", a.Number)
	case !forge.Abbreviates(a.ExpectHead, r.pr.Head.Sha):
		return a.refusal(v, headMoved), false, nil
	case len(v.Lasting) > 0: // advice to wait would mislead
		return a.refusal(v, v.Lasting...), false, nil
	}
	if r.pr.Mergeable && len(v.Objections) > 0 {
		a.blocked = time.Time{}
	} else if !r.pr.Mergeable && a.stuck() {
		return Result{}, false, a.conflict(ctx, r.pr)
	}
	switch {
	case slices.Equal(v.Objections, []string{unsettled}):
		return a.refusal(v, unsettled), wait.Sleep(ctx, settling-time.Since(r.began)), nil
	case len(v.Objections) > 0:
		return a.refusal(v, v.Objections...), a.ci.Again(ctx, "waiting for CI"), nil
	case !r.pr.Mergeable:
		return a.stillChecking(ctx, v)
	}
	return a.send(ctx, r.pr, v)
}

const headMoved = "the head is no longer the commit that was checked or expected, so someone has pushed; look at the change, and call pr_merge again"

func (a *attempt) refusal(v Verdict, reasons ...string) Result {
	return Result{Reason: fmt.Sprintf("merge gate %s: %s", a.Level, strings.Join(reasons, ". Also, ")), CIStatus: v.CIStatus, Risk: v.Risk}
}

// stuck notes that the forge cannot merge, and reports whether it has said so for too long.
func (a *attempt) stuck() bool {
	if a.blocked.IsZero() {
		a.blocked = time.Now()
	}
	return time.Since(a.blocked) > checking
}

func (a *attempt) stillChecking(ctx context.Context, v Verdict) (_ Result, again bool, _ error) {
	pause := max(50*time.Millisecond, time.Since(a.blocked)/5)
	return a.refusal(v, "the forge is still checking for conflicts; call pr_merge again"), wait.Sleep(ctx, pause), nil
}

func (a *attempt) conflict(ctx context.Context, pr *gitea.PullRequest) error {
	paths, err := change.Contested(ctx, a.code, a.Repo, pr)
	if err != nil || len(paths) == 0 {
		return fmt.Errorf("the forge cannot merge #%d: it is still checking, or there is a conflict; try again, or use pr_edit with update_branch", a.Number)
	}
	return fmt.Errorf("#%d conflicts with %s; changed on both sides: %q. To resolve it, %s", a.Number, pr.Base.Ref, paths, change.WayOut)
}

// send asks the forge for the merge that the gate has allowed.
func (a *attempt) send(ctx context.Context, pr *gitea.PullRequest, v Verdict) (_ Result, again bool, _ error) {
	if err := cmp.Or(a.checkReferences(ctx, pr), ctx.Err()); err != nil {
		return Result{}, false, err
	}
	committed := context.WithoutCancel(ctx) // from here on, the caller's leaving must not hide the outcome
	_, _, err := a.forge.PullRequests.MergePullRequest(committed, a.Repo.Owner, a.Repo.Name, a.Number, gitea.MergePullRequestOption{
		Style: cmp.Or(gitea.MergeStyle(a.Style), pr.Base.Repository.DefaultMergeStyle, gitea.MergeStyleMerge),
		Title: a.Title, Message: a.Body, HeadCommitId: pr.Head.Sha, DeleteBranchAfterMerge: new(false),
	})
	if err == nil {
		return a.merged(committed, pr, v), false, nil
	}
	// The forge can fail after it has merged, and someone else can merge first.
	if now, _, readErr := a.forge.PullRequests.GetPullRequest(committed, a.Repo.Owner, a.Repo.Name, a.Number); readErr == nil && now.HasMerged {
		return a.merged(committed, pr, v), false, nil
	}
	e, _ := errors.AsType[*forge.Error](err)
	switch {
	case !forge.HasStatus(err, http.StatusMethodNotAllowed, http.StatusConflict):
		return Result{}, false, err
	case strings.Contains(e.Message, "head out of date"):
		return a.refusal(v, headMoved), false, nil
	case strings.Contains(e.Message, "try again later") || strings.Contains(e.Message, "push out of date"):
		if !a.stuck() {
			return a.stillChecking(ctx, v)
		}
		fallthrough
	case e.Status == http.StatusConflict:
		return Result{}, false, a.conflict(ctx, pr)
	}
	// With the gate off, the forge's own required checks may be all that is missing.
	undecided := a.Level == Off && (v.CIStatus == forge.CIPending || v.CIStatus == forge.CINone) && strings.Contains(e.Message, "status checks")
	return a.refusal(v, "the forge refuses: "+e.Message), undecided && a.ci.Again(ctx, "waiting for CI"), nil
}

// checkReferences looks at all the text through which a merge can close an issue.
func (a *attempt) checkReferences(ctx context.Context, pr *gitea.PullRequest) error {
	if a.owners.All() {
		return nil
	}
	var comments []*gitea.Comment
	var messages []string
	err := parallel.Run(func() (err error) {
		comments, _, err = a.forge.Issues.ListIssueComments(ctx, a.Repo.Owner, a.Repo.Name, a.Number, gitea.ListIssueCommentOptions{})
		return err
	}, func() error {
		commits, err := a.code.Commits(ctx, forge.Revision{Repo: a.Repo, Commit: pr.Head.Sha}, pr.Base.Sha)
		messages = forge.Map(commits, func(c snapshot.Commit) string { return c.Message })
		return err
	})
	for _, text := range slices.Concat([]string{pr.Title, pr.Body}, messages, forge.Map(comments, func(c *gitea.Comment) string { return c.Body })) {
		err = cmp.Or(err, a.owners.CheckReferences(text))
	}
	return err
}

// mergedBefore answers for a pull request that was merged by an earlier call, or by someone else.
func (a *attempt) mergedBefore(ctx context.Context, pr *gitea.PullRequest, v Verdict) (_ Result, again bool, _ error) {
	if a.ExpectHead != "" {
		last, err := a.forge.PullHead(ctx, a.Repo, a.Number)
		if err != nil {
			return Result{}, false, fmt.Errorf("#%d is merged, but at which commit could not be read: %w", a.Number, err)
		}
		if !forge.Abbreviates(a.ExpectHead, last.Commit) {
			return Result{}, false, fmt.Errorf("#%d was merged at %s, and not at the expected head; commit_list shows what the base has", a.Number, forge.Short(last.Commit))
		}
	}
	result := a.merged(ctx, pr, v)
	result.Reason = "it was already merged"
	return result, false, nil
}

// merged cleans up after a merge. Nothing that fails now makes it less of one.
func (a *attempt) merged(ctx context.Context, pr *gitea.PullRequest, v Verdict) Result {
	result := Result{Merged: true, CIStatus: v.CIStatus, Risk: v.Risk}
	if a.DeleteBranch {
		if err := a.forge.DeleteMergedBranch(ctx, a.Repo, pr); err != nil {
			result.Note = "the branch may still be there: " + forge.Words(err)
		}
	}
	return result
}
