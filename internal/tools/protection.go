package tools

import (
	"context"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type ruleRow struct {
	Rule           string   `json:"rule"`
	Push           bool     `json:"push"`
	PushUsers      []string `json:"push_users,omitempty"`
	PushTeams      []string `json:"push_teams,omitempty"`
	MergeUsers     []string `json:"merge_users,omitempty"`
	MergeTeams     []string `json:"merge_teams,omitempty"`
	Approvals      int64    `json:"approvals"`
	Checks         []string `json:"checks,omitempty"`
	Flags          []string `json:"flags,omitempty"`
	ProtectedFiles string   `json:"protected_files,omitempty"`
}

var branchProtectionList = toolkit.Read("branch_protection_list", "List the rules that protect branches.",
	func(ctx context.Context, env toolkit.Env, in listArgs) (toolkit.List[ruleRow], error) {
		rules, _, err := env.Forge.Repositories.ListBranchProtections(ctx, in.Owner, in.Name, gitea.ListBranchProtectionsOptions{}) // it is not paged
		return toolkit.Sliced(in.Paging, rules, func(r *gitea.BranchProtection) ruleRow {
			row := ruleRow{
				Rule: r.RuleName, Push: r.EnablePush, Approvals: r.RequiredApprovals, ProtectedFiles: r.ProtectedFilePatterns,
				Flags: those(flag{"block_on_rejected", r.BlockOnRejectedReviews}, flag{"block_on_outdated", r.BlockOnOutdatedBranch},
					flag{"dismiss_stale", r.DismissStaleApprovals}, flag{"signed_commits", r.RequireSignedCommits}),
			}
			// The forge remembers the lists that it no longer applies.
			if r.EnablePushWhitelist {
				row.PushUsers, row.PushTeams = r.PushWhitelistUsernames, r.PushWhitelistTeams
			}
			if r.EnableMergeWhitelist {
				row.MergeUsers, row.MergeTeams = r.MergeWhitelistUsernames, r.MergeWhitelistTeams
			}
			if r.EnableStatusCheck {
				row.Checks = r.StatusCheckContexts
			}
			return row
		}), err
	})

type ruleArgs struct {
	forge.Repo `json:"repo"`
	Rule       toolkit.Name `json:"rule" doc:"a branch or a glob"`
}

type ruleSetArgs struct {
	ruleArgs
	Push            *bool           `json:"push,omitempty"`
	PushUsers       []toolkit.Login `json:"push_users,omitempty" doc:"only these may push"`
	MergeUsers      []toolkit.Login `json:"merge_users,omitempty" doc:"only these may merge"`
	Approvals       *int64          `json:"approvals,omitempty"`
	Checks          []toolkit.Name  `json:"checks,omitempty" doc:"globs of the required checks"`
	BlockOnRejected *bool           `json:"block_on_rejected,omitempty"`
	BlockOnOutdated *bool           `json:"block_on_outdated,omitempty"`
	DismissStale    *bool           `json:"dismiss_stale,omitempty"`
	SignedCommits   *bool           `json:"signed_commits,omitempty"`
	ProtectedFiles  *string         `json:"protected_files,omitempty" doc:"globs, separated by ;"`
}

var branchProtectionSet = toolkit.Destroy("branch_protection_set", "Create or change a rule that protects branches. A new one allows no push unless asked.",
	func(ctx context.Context, env toolkit.Env, in ruleSetArgs) (toolkit.Receipt, error) {
		repos, rule := env.Forge.Repositories, string(in.Rule)
		old, _, err := repos.GetBranchProtection(ctx, in.Owner, in.Name, rule)
		if err != nil && !forge.NotFound(err) {
			return toolkit.Receipt{}, err
		}
		var steps toolkit.Steps
		steps.Do(err != nil, "a rule that allows no push", func() (err error) {
			old, _, err = repos.CreateBranchProtection(ctx, in.Owner, in.Name, gitea.CreateBranchProtectionOption{RuleName: rule})
			return err
		})
		steps.Do(true, "its settings", func() error {
			_, _, err := repos.EditBranchProtection(ctx, in.Owner, in.Name, rule, in.options(old))
			return err
		})
		return toolkit.Receipt{Name: rule}, steps.Err()
	})

func (in ruleSetArgs) options(old *gitea.BranchProtection) gitea.EditBranchProtectionOption {
	o := gitea.EditBranchProtectionOption{
		EnablePush: in.Push, RequiredApprovals: in.Approvals, ProtectedFilePatterns: in.ProtectedFiles, RequireSignedCommits: in.SignedCommits,
		BlockOnRejectedReviews: in.BlockOnRejected, BlockOnOutdatedBranch: in.BlockOnOutdated, DismissStaleApprovals: in.DismissStale,
		PushWhitelistUsernames: toolkit.Strings(in.PushUsers), MergeWhitelistUsernames: toolkit.Strings(in.MergeUsers), StatusCheckContexts: toolkit.Strings(in.Checks),
	}
	if in.PushUsers != nil {
		o.EnablePush, o.EnablePushWhitelist = new(orElse(in.Push, old.EnablePush || len(in.PushUsers) > 0)), new(len(in.PushUsers)+len(old.PushWhitelistTeams) > 0)
	}
	if in.MergeUsers != nil {
		o.EnableMergeWhitelist = new(len(in.MergeUsers)+len(old.MergeWhitelistTeams) > 0)
	}
	if in.Checks != nil {
		o.EnableStatusCheck = new(len(in.Checks) > 0)
	}
	return o
}

var branchProtectionDelete = toolkit.Destroy("branch_protection_delete", "Delete a rule that protects branches.",
	func(ctx context.Context, env toolkit.Env, in ruleArgs) (toolkit.Receipt, error) {
		return toolkit.Receipt{Name: string(in.Rule), Deleted: true}, failed(env.Forge.Repositories.DeleteBranchProtection(ctx, in.Owner, in.Name, string(in.Rule)))
	})
