// Package change turns a list of edits into one commit, all or nothing, and with no lost update.
package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/snapshot"
)

const attempts = 4

// A Request is one commit to make.
type Request struct {
	Repo       forge.Repo
	Branch     string
	Base       string // what a new branch starts from; the default branch if empty
	Message    string
	ExpectHead string // the commit that the caller last saw, or a prefix of its id
	Files      []File
	MustChange bool // files that are already as asked are an error, and make no branch
}

// A Result is the commit that was made. Where the files were already as asked, it is the one found.
type Result struct {
	SHA    string   `json:"sha"`
	Branch string   `json:"branch"`
	Base   string   `json:"new_branch_from,omitempty"`
	URL    string   `json:"url,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

// A Writer makes commits.
type Writer struct {
	forge *forge.Client
	code  *snapshot.Store
	turns parallel.Turns[branchKey]
}

type branchKey struct {
	repo   forge.Repo
	branch string
}

// NewWriter returns a writer that reads through code.
func NewWriter(f *forge.Client, code *snapshot.Store) *Writer { return &Writer{forge: f, code: code} }

// Commit makes the commit, and the branch if it is new.
func (w *Writer) Commit(ctx context.Context, r Request) (Result, error) {
	if err := Check(r.Files); err != nil {
		return Result{}, err
	}
	if r.Message == "" {
		return Result{}, errors.New("message is empty")
	}
	// Of two commits to a branch at once, the forge fails one.
	done, err := w.turns.Take(ctx, branchKey{r.Repo.Key(), r.Branch})
	if err != nil {
		return Result{}, err
	}
	defer done()

	from, err := w.start(ctx, r)
	for attempt := 1; err == nil; attempt++ {
		var p plan
		if p, err = w.plan(ctx, r, from); err != nil {
			break
		}
		var result Result
		if result, err = w.send(ctx, r, from, p); err == nil {
			return result, nil
		}
		if attempt == attempts || !forge.HasStatus(err, http.StatusInternalServerError, http.StatusUnprocessableEntity, http.StatusConflict) {
			break
		}
		// Perhaps another process pushed first. After a refusal the edits can be applied afresh. After
		// a failure they can only if none of the files has changed, which proves that ours is not there.
		now, readErr := w.start(ctx, r)
		if readErr != nil || now.Commit == from.Commit || forge.Unsure(err) && p.touchesAny(from.Changed(now.Tree)) {
			break
		}
		from, err = now, nil
	}
	return Result{}, err
}

// start returns what the commit builds on: the branch, else its base, else nothing in an empty repository.
func (w *Writer) start(ctx context.Context, r Request) (snapshot.Snapshot, error) {
	rev, found, err := w.forge.Branch(ctx, r.Repo, r.Branch)
	if err == nil && !found {
		rev, err = w.forge.ResolveFresh(ctx, r.Repo, r.Base)
	}
	if errors.Is(err, forge.ErrEmpty) {
		return snapshot.Snapshot{}, nil
	}
	if err != nil {
		return snapshot.Snapshot{}, err
	}
	return w.code.At(ctx, rev)
}

func (w *Writer) send(ctx context.Context, r Request, from snapshot.Snapshot, p plan) (Result, error) {
	if r.MustChange && len(p.operations) == 0 {
		return Result{}, errors.New("there is nothing to commit: the files are already as asked")
	}
	result := Result{SHA: from.Commit, Branch: r.Branch, Notes: p.notes}
	options := gitea.ChangeFilesOptions{Files: p.operations, Message: r.Message, Branch: r.Branch}
	isNew := from.Commit != "" && from.Branch != r.Branch
	if isNew {
		result.Base = from.Name()
	}
	made := ""
	if isNew && (from.Branch == "" || len(p.operations) == 0) { // a commit can branch off only from a branch
		if err := w.forge.CreateBranch(ctx, from.Revision, r.Branch); err != nil {
			return Result{}, err
		}
		made = fmt.Sprintf("branch %q was made, but nothing was committed: ", r.Branch)
	} else if isNew {
		if err := w.forge.CheckNewBranch(ctx, r.Repo, r.Branch); err != nil {
			return Result{}, err
		}
		options.Branch, options.NewBranch = from.Branch, r.Branch
	}
	if len(p.operations) == 0 {
		result.Notes = append(result.Notes, "no commit was made: the files are already as asked")
		return result, nil
	}
	commit, err := w.forge.ChangeFiles(ctx, r.Repo, options)
	if e, ok := errors.AsType[*forge.Error](err); ok && strings.HasPrefix(e.Message, "user cannot commit") {
		err = fmt.Errorf("this account may not commit to branch %q, which is protected; commit to a new branch, then pr_create", r.Branch)
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s%w", made, err)
	}
	result.SHA, result.URL = commit.SHA, commit.HTMLURL
	onTopOf := func(parent *gitea.CommitMeta) bool { return parent != nil && parent.SHA == from.Commit }
	if r.ExpectHead != "" && !slices.ContainsFunc(commit.Parents, onTopOf) {
		result.Notes = append(result.Notes, fmt.Sprintf("someone pushed to %s after expect_head was checked; this commit is on top of theirs", cmp.Or(from.Branch, r.Branch)))
	}
	return result, nil
}
