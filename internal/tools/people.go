package tools

import (
	"context"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type userRow struct {
	User string `json:"user"`
	Name string `json:"name,omitempty"`
}

func userRowOf(u *gitea.User) userRow { return userRow{u.UserName, u.FullName} }

type userSearchArgs struct {
	Query toolkit.Name `json:"query"`
	toolkit.Paging
}

var userSearch = toolkit.Read("user_search", "Find people by login or name.",
	func(ctx context.Context, env toolkit.Env, in userSearchArgs) (toolkit.List[userRow], error) {
		return toolkit.Paged(in.Paging, func(o gitea.ListOptions) ([]*gitea.User, *gitea.Response, error) {
			return env.Forge.Users.SearchUsers(ctx, gitea.SearchUsersOption{ListOptions: o, KeyWord: string(in.Query)})
		}, userRowOf)
	})

type accountView struct {
	userRow
	Admin bool `json:"site_admin,omitempty"`
}

var accountGet = toolkit.Read("account_get", "The account in use.",
	func(ctx context.Context, env toolkit.Env, _ struct{}) (accountView, error) {
		me, _, err := env.Forge.Users.GetMyUserInfo(ctx)
		if err != nil {
			return accountView{}, err
		}
		return accountView{userRowOf(me), me.IsAdmin}, nil
	})

var forkList = toolkit.Read("fork_list", "List a repository's forks.",
	func(ctx context.Context, env toolkit.Env, in listArgs) (toolkit.List[repoRow], error) {
		return toolkit.Filtered(in.Paging, func(o gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
			return env.Forge.Repositories.ListForks(ctx, in.Owner, in.Name, gitea.ListForksOptions{ListOptions: o})
		}, env.Forge.InReach, repoRowOf)
	})

type forkArgs struct {
	forge.Repo `json:"repo"`
	To         forge.Repo `json:"to_repo" doc:"owner/name of the fork"`
}

var forkCreate = toolkit.Write("fork_create", "Fork a repository. The fork is as private as its source.",
	func(ctx context.Context, env toolkit.Env, in forkArgs) (toolkit.Receipt, error) {
		own, err := isMe(ctx, env, in.To.Owner)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		options := gitea.CreateForkOption{Name: &in.To.Name}
		if !own {
			options.Organization = &in.To.Owner
		}
		return repoReceipt(env.Forge.Repositories.CreateFork(ctx, in.Owner, in.Name, options))
	})
