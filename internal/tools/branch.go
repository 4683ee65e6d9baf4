package tools

import (
	"context"
	"fmt"
	"strings"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

type branchRow struct {
	Branch  string `json:"branch"`
	SHA     string `json:"sha"`
	Default bool   `json:"default,omitempty"`
}

var branchList = toolkit.Read("branch_list", "List branches.",
	func(ctx context.Context, env toolkit.Env, in listArgs) (toolkit.List[branchRow], error) {
		var branches []forge.Revision
		var main string
		err := parallel.Run(
			func() (err error) { branches, err = env.Forge.Branches(ctx, in.Repo); return err },
			func() (err error) { main, err = env.Forge.RecentDefaultBranch(ctx, in.Repo); return err },
		)
		return toolkit.Sliced(in.Paging, branches, func(b forge.Revision) branchRow {
			return branchRow{b.Branch, forge.Short(b.Commit), b.Branch == main}
		}), err
	})

type branchCreateArgs struct {
	forge.Repo `json:"repo"`
	Branch     toolkit.NewRef `json:"branch"`
	Base       toolkit.Ref    `json:"base,omitempty"`
}

var branchCreate = toolkit.Write("branch_create", "Create a branch.",
	func(ctx context.Context, env toolkit.Env, in branchCreateArgs) (toolkit.Receipt, error) {
		base, err := env.Forge.ResolveFresh(ctx, in.Repo, string(in.Base))
		if err == nil {
			err = env.Forge.CreateBranch(ctx, base, string(in.Branch))
		}
		return toolkit.Receipt{Branch: string(in.Branch), SHA: base.Commit}, err
	})

type branchArgs struct {
	forge.Repo `json:"repo"`
	Branch     toolkit.Ref `json:"branch"`
}

func (a branchArgs) branch() string { return strings.TrimPrefix(string(a.Branch), "refs/heads/") }

var branchDelete = toolkit.Destroy("branch_delete", "Delete a branch.",
	func(ctx context.Context, env toolkit.Env, in branchArgs) (toolkit.Receipt, error) {
		tip, _, err := env.Forge.Repositories.GetRepoBranch(ctx, in.Owner, in.Name, in.branch())
		if err != nil {
			return toolkit.Receipt{}, err
		}
		_, _, err = env.Forge.Repositories.DeleteRepoBranch(ctx, in.Owner, in.Name, in.branch())
		return toolkit.Receipt{
			Branch: tip.Name, SHA: tip.Commit.ID, Deleted: true,
			Note: fmt.Sprintf("branch_create with base=%s brings it back", forge.Short(tip.Commit.ID)),
		}, err
	})

type protection struct {
	Branch            string   `json:"branch"`
	Protected         bool     `json:"protected"`
	RequiredApprovals int64    `json:"required_approvals"`
	RequiredChecks    []string `json:"required_checks,omitempty"`
	CanPush           bool     `json:"can_push"`
	CanMerge          bool     `json:"can_merge"`
}

// The rules themselves are hidden from a mere writer, and keyed by pattern; the branch has their outcome.
var branchProtectionGet = toolkit.Read("branch_protection_get", "What a branch requires.",
	func(ctx context.Context, env toolkit.Env, in branchArgs) (protection, error) {
		b, _, err := env.Forge.Repositories.GetRepoBranch(ctx, in.Owner, in.Name, in.branch())
		if err != nil {
			return protection{}, err
		}
		p := protection{Branch: b.Name, Protected: b.Protected, RequiredApprovals: b.RequiredApprovals, CanPush: b.UserCanPush, CanMerge: b.UserCanMerge}
		if b.EnableStatusCheck {
			p.RequiredChecks = b.StatusCheckContexts
		}
		return p, nil
	})
