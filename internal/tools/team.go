package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/toolkit"
)

// ownersTeam is the name by which the forge knows an organisation's owners.
const ownersTeam = "Owners"

type teamRow struct {
	Team        string   `json:"team"`
	Access      []string `json:"access"`
	Flags       []string `json:"flags,omitempty"`
	Description string   `json:"description,omitempty"`
}

func teamRowOf(t *gitea.Team) teamRow {
	access := []string{string(t.Permission)}
	if t.Permission != gitea.AccessModeOwner && t.Permission != gitea.AccessModeAdmin {
		access = forge.Map(slices.Sorted(maps.Keys(t.UnitsMap)), func(unit string) string { return strings.TrimPrefix(unit, "repo.") + ":" + t.UnitsMap[unit] })
	}
	return teamRow{t.Name, access, those(flag{"all_repos", t.IncludesAllRepositories}, flag{"create_repos", t.CanCreateOrgRepo}), t.Description}
}

func teamsOf(ctx context.Context, env toolkit.Env, owner string) forge.Lister[*gitea.Team] {
	return func(o gitea.ListOptions) ([]*gitea.Team, *gitea.Response, error) {
		return env.Forge.Organizations.ListOrgTeams(ctx, owner, gitea.ListTeamsOptions{ListOptions: o})
	}
}

func teamMembers(ctx context.Context, env toolkit.Env, team *gitea.Team) forge.Lister[*gitea.User] {
	return func(o gitea.ListOptions) ([]*gitea.User, *gitea.Response, error) {
		return env.Forge.Organizations.ListTeamMembers(ctx, team.ID, gitea.ListTeamMembersOptions{ListOptions: o})
	}
}

// checkLeaving refuses a user who is not among members, whom the forge would report as removed,
// and, if team is the owners', its last member, for whom the forge has a bare 500.
func checkLeaving(ctx context.Context, env toolkit.Env, members forge.Lister[*gitea.User], team *gitea.Team, user toolkit.Login) error {
	all, err := members.All()
	if err != nil {
		return err
	}
	member, err := forge.One("member", all, forge.Login, string(user))
	if err != nil || team.Name != ownersTeam {
		return err
	}
	owners, err := teamMembers(ctx, env, team).All()
	if len(owners) == 1 && owners[0].ID == member.ID {
		return fmt.Errorf("%s is the organisation's last owner; add another to the team %s first", user, ownersTeam)
	}
	return err
}

type teamListArgs struct {
	ownerListArgs
	Query toolkit.Name `json:"query,omitempty"`
}

var teamList = toolkit.Read("team_list", "List or search an organisation's teams.",
	func(ctx context.Context, env toolkit.Env, in teamListArgs) (toolkit.List[teamRow], error) {
		return toolkit.Filtered(in.Paging, teamsOf(ctx, env, in.owner()), func(t *gitea.Team) bool {
			return strings.Contains(strings.ToLower(t.Name+"\n"+t.Description), strings.ToLower(string(in.Query)))
		}, teamRowOf)
	})

type teamArgs struct {
	ownerArgs
	Team toolkit.Name `json:"team"`
}

// find is the only way to a team's id, whose routes name no owner.
func (in teamArgs) find(ctx context.Context, env toolkit.Env) (*gitea.Team, error) {
	teams, err := teamsOf(ctx, env, in.owner()).All()
	if err != nil {
		return nil, err
	}
	return forge.One("team", teams, func(t *gitea.Team) string { return t.Name }, string(in.Team))
}

// change finds the team, and makes one write to it.
func (in teamArgs) change(ctx context.Context, env toolkit.Env, note string, write func(*gitea.Team) (*gitea.Response, error)) (toolkit.Receipt, error) {
	team, err := in.find(ctx, env)
	if err != nil {
		return toolkit.Receipt{}, err
	}
	return toolkit.Receipt{Name: team.Name, Note: note}, failed(write(team))
}

type teamView struct {
	teamRow
	Members []userRow `json:"members"`
	Repos   []repoRow `json:"repos"`
}

var teamGet = toolkit.Read("team_get", "A team, its members and its repositories.",
	func(ctx context.Context, env toolkit.Env, in teamArgs) (view teamView, _ error) {
		team, err := in.find(ctx, env)
		if err != nil {
			return view, err
		}
		view.teamRow = teamRowOf(team)
		err = parallel.Run(func() error {
			members, err := teamMembers(ctx, env, team).All()
			view.Members = forge.Map(members, userRowOf)
			return err
		}, func() error {
			repos, err := forge.List(func(o gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
				return env.Forge.Organizations.ListTeamRepositories(ctx, team.ID, gitea.ListTeamRepositoriesOptions{ListOptions: o})
			}).All()
			view.Repos = forge.Map(repos, repoRowOf)
			return err
		})
		return view, err
	})

type teamFields struct {
	Access      gitea.AccessMode `json:"access,omitempty" enum:"read,write,admin"`
	Description *string          `json:"description,omitempty"`
	AllRepos    *bool            `json:"all_repos,omitempty"`
	CreateRepos *bool            `json:"create_repos,omitempty"`
}

// units gives one access to every part of a repository.
func units(access gitea.AccessMode) map[string]string {
	all := map[string]string{}
	for unit := range strings.FieldsSeq("code issues pulls releases wiki projects packages actions") {
		all["repo."+unit] = string(access)
	}
	return all
}

type teamCreateArgs struct {
	teamArgs
	teamFields
}

var teamCreate = toolkit.Write("team_create", "Create a team, by default with read access and no repository.",
	func(ctx context.Context, env toolkit.Env, in teamCreateArgs) (toolkit.Receipt, error) {
		access := cmp.Or(in.Access, gitea.AccessModeRead)
		_, _, err := env.Forge.Organizations.CreateTeam(ctx, in.owner(), gitea.CreateTeamOption{
			Name: string(in.Team), Permission: access, UnitsMap: units(access), Description: orElse(in.Description, ""),
			IncludesAllRepositories: orElse(in.AllRepos, false), CanCreateOrgRepo: orElse(in.CreateRepos, false),
		})
		return toolkit.Receipt{Name: string(in.Team)}, err
	})

type teamEditArgs struct {
	teamCreateArgs
	NewName toolkit.Name `json:"new_name,omitempty"`
}

var teamEdit = toolkit.Destroy("team_edit", "Change a team.",
	func(ctx context.Context, env toolkit.Env, in teamEditArgs) (toolkit.Receipt, error) {
		if in.teamFields == (teamFields{}) && in.NewName == "" {
			return toolkit.Receipt{}, errNoChange
		}
		note := "changed"
		if in.NewName != "" {
			note = "changed, and now named " + string(in.NewName)
		}
		return in.change(ctx, env, note, func(team *gitea.Team) (*gitea.Response, error) {
			if team.Name == ownersTeam && (in.NewName != "" || in.teamFields != teamFields{Description: in.Description}) {
				return nil, errors.New("of the owners' team only the description can be changed")
			}
			options := gitea.EditTeamOption{
				Name: cmp.Or(string(in.NewName), team.Name), Permission: in.Access, Description: in.Description,
				IncludesAllRepositories: in.AllRepos, CanCreateOrgRepo: in.CreateRepos,
			}
			switch {
			case in.Access != "":
				options.UnitsMap = units(in.Access)
			case in.AllRepos != nil: // the forge heeds it only beside a permission
				options.Permission, options.UnitsMap = team.Permission, team.UnitsMap
				if team.Permission == gitea.AccessModeNone { // it goes by unit, and the SDK will not send that
					options.Permission = gitea.AccessModeRead
				}
			}
			return env.Forge.Organizations.EditTeam(ctx, team.ID, options)
		})
	})

var teamDelete = toolkit.Destroy("team_delete", "Delete a team.",
	func(ctx context.Context, env toolkit.Env, in teamArgs) (toolkit.Receipt, error) {
		return in.change(ctx, env, "deleted", func(t *gitea.Team) (*gitea.Response, error) {
			if t.Name == ownersTeam {
				return nil, errors.New("the owners' team cannot be deleted: nobody could manage the organisation")
			}
			return env.Forge.Organizations.DeleteTeam(ctx, t.ID)
		})
	})

type teamMemberArgs struct {
	teamArgs
	User toolkit.Login `json:"user"`
}

var teamMemberAdd = toolkit.Write("team_member_add", "Add a user to a team, and so to its organisation.",
	func(ctx context.Context, env toolkit.Env, in teamMemberArgs) (toolkit.Receipt, error) {
		return in.change(ctx, env, "added "+string(in.User), func(t *gitea.Team) (*gitea.Response, error) {
			resp, err := env.Forge.Organizations.AddTeamMember(ctx, t.ID, string(in.User))
			if forge.NotFound(err) {
				err = fmt.Errorf("user %s not found; user_search finds people", in.User)
			}
			return resp, err
		})
	})

var teamMemberRemove = toolkit.Destroy("team_member_remove", "Take a user out of a team.",
	func(ctx context.Context, env toolkit.Env, in teamMemberArgs) (toolkit.Receipt, error) {
		return in.change(ctx, env, "removed "+string(in.User), func(t *gitea.Team) (*gitea.Response, error) {
			if err := checkLeaving(ctx, env, teamMembers(ctx, env, t), t, in.User); err != nil {
				return nil, err
			}
			return env.Forge.Organizations.RemoveTeamMember(ctx, t.ID, string(in.User))
		})
	})

type teamRepoArgs struct {
	forge.Repo `json:"repo"`
	Team       toolkit.Name `json:"team"`
}

func (in teamRepoArgs) team() teamArgs { return teamArgs{ownerArgs{toolkit.Owner(in.Owner)}, in.Team} }

var teamRepoAdd = toolkit.Write("team_repo_add", "Give a team of its owner access to a repository.",
	func(ctx context.Context, env toolkit.Env, in teamRepoArgs) (toolkit.Receipt, error) {
		return in.team().change(ctx, env, "added "+in.String(), func(t *gitea.Team) (*gitea.Response, error) {
			return env.Forge.Organizations.AddTeamRepository(ctx, t.ID, in.Owner, in.Name)
		})
	})

var teamRepoRemove = toolkit.Destroy("team_repo_remove", "Take a repository from a team.",
	func(ctx context.Context, env toolkit.Env, in teamRepoArgs) (toolkit.Receipt, error) {
		return in.team().change(ctx, env, "removed "+in.String(), func(t *gitea.Team) (*gitea.Response, error) {
			if t.IncludesAllRepositories { // the forge would keep it, and report success
				return nil, errors.New("the team has all_repos; turn that off with team_edit first")
			}
			return env.Forge.Organizations.RemoveTeamRepository(ctx, t.ID, in.Owner, in.Name)
		})
	})
