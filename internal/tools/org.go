package tools

import (
	"cmp"
	"context"
	"errors"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type orgRow struct {
	Org         string `json:"org"`
	Name        string `json:"name,omitempty"`
	Visibility  string `json:"visibility"`
	Description string `json:"description,omitempty"`
	Website     string `json:"website,omitempty"`
}

func orgRowOf(o *gitea.Organization) orgRow {
	return orgRow{o.Name, o.FullName, o.Visibility, o.Description, o.Website}
}

var orgList = toolkit.Read("org_list", "List this account's organisations.",
	func(ctx context.Context, env toolkit.Env, in toolkit.Paging) (toolkit.List[orgRow], error) {
		return toolkit.Filtered(in, func(o gitea.ListOptions) ([]*gitea.Organization, *gitea.Response, error) {
			return env.Forge.Organizations.ListMyOrgs(ctx, gitea.ListOrgsOptions{ListOptions: o})
		}, func(o *gitea.Organization) bool { return env.Owners.Allows(o.Name) }, orgRowOf)
	})

var orgGet = toolkit.Read("org_get", "An organisation's profile.",
	func(ctx context.Context, env toolkit.Env, in ownerArgs) (orgRow, error) {
		org, _, err := env.Forge.Organizations.GetOrg(ctx, in.owner())
		return orgRowOf(cmp.Or(org, &gitea.Organization{})), err
	})

func orgMembers(ctx context.Context, env toolkit.Env, org string) forge.Lister[*gitea.User] {
	return func(o gitea.ListOptions) ([]*gitea.User, *gitea.Response, error) {
		return env.Forge.Organizations.ListOrgMembership(ctx, org, gitea.ListOrgMembershipOption{ListOptions: o})
	}
}

var orgMemberList = toolkit.Read("org_member_list", "List an organisation's members.",
	func(ctx context.Context, env toolkit.Env, in ownerListArgs) (toolkit.List[userRow], error) {
		return toolkit.Paged(in.Paging, orgMembers(ctx, env, in.owner()), userRowOf)
	})

type orgFields struct {
	FullName    *string           `json:"full_name,omitempty"`
	Description *string           `json:"description,omitempty"`
	Website     *string           `json:"website,omitempty"`
	Visibility  gitea.VisibleType `json:"visibility,omitempty" enum:"private,limited,public"`
}

type orgWriteArgs struct {
	ownerArgs
	orgFields
}

var orgCreate = toolkit.Write("org_create", "Create an organisation, private by default.",
	func(ctx context.Context, env toolkit.Env, in orgWriteArgs) (toolkit.Receipt, error) {
		visibility := cmp.Or(in.Visibility, gitea.VisibleTypePrivate)
		_, _, err := env.Forge.Organizations.CreateOrg(ctx, gitea.CreateOrgOption{
			Name: in.owner(), FullName: orElse(in.FullName, ""), Description: orElse(in.Description, ""), Website: orElse(in.Website, ""), Visibility: visibility,
		})
		return toolkit.Receipt{Name: in.owner(), State: string(visibility)}, err
	})

var orgEdit = toolkit.Destroy("org_edit", "Change an organisation's profile.",
	func(ctx context.Context, env toolkit.Env, in orgWriteArgs) (toolkit.Receipt, error) {
		if in.orgFields == (orgFields{}) {
			return toolkit.Receipt{}, errNoChange
		}
		old, _, err := env.Forge.Organizations.GetOrg(ctx, in.owner()) // the forge clears what is not sent
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Name: old.Name}, failed(env.Forge.Organizations.EditOrg(ctx, in.owner(), gitea.EditOrgOption{
			FullName: orElse(in.FullName, old.FullName), Description: orElse(in.Description, old.Description), Website: orElse(in.Website, old.Website),
			Visibility: cmp.Or(in.Visibility, gitea.VisibleType(old.Visibility)), Email: old.Email, Location: old.Location,
		}))
	})

type orgDeleteArgs struct {
	ownerArgs
	Confirm string `json:"confirm" doc:"owner again"`
}

var orgDelete = toolkit.Destroy("org_delete", "Delete an organisation that has no repository left.",
	func(ctx context.Context, env toolkit.Env, in orgDeleteArgs) (toolkit.Receipt, error) {
		if err := confirmed(in.Confirm, in.owner()); err != nil {
			return toolkit.Receipt{}, err
		}
		_, err := env.Forge.Organizations.DeleteOrg(ctx, in.owner())
		if forge.Unsure(err) { // the forge answers that with a bare 500
			if repos, _, _ := env.Forge.Repositories.ListOrgRepos(ctx, in.owner(), gitea.ListOrgReposOptions{}); len(repos) > 0 {
				err = errors.New("nothing was deleted: the organisation still has repositories; repo_list shows them")
			}
		}
		return toolkit.Receipt{Name: in.owner(), Deleted: true}, err
	})

type orgMemberArgs struct {
	ownerArgs
	User toolkit.Login `json:"user"`
}

var orgMemberRemove = toolkit.Destroy("org_member_remove", "Take a member out of an organisation and all its teams.",
	func(ctx context.Context, env toolkit.Env, in orgMemberArgs) (toolkit.Receipt, error) {
		owners, err := teamArgs{in.ownerArgs, ownersTeam}.find(ctx, env)
		if err == nil {
			err = checkLeaving(ctx, env, orgMembers(ctx, env, in.owner()), owners, in.User)
		}
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Name: in.owner(), Note: "removed " + string(in.User)}, failed(env.Forge.Organizations.DeleteOrgMembership(ctx, in.owner(), string(in.User)))
	})
