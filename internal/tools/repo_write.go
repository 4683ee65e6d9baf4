package tools

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/policy"
	"gitea-mcp/internal/toolkit"
)

// mayBe refuses to make anything public unless the operator has allowed it.
func mayBe(env toolkit.Env, private bool) error {
	if private || env.Admin {
		return nil
	}
	return policy.Refusef("making a repository public needs the admin toolset (GITEA_MCP_TOOLSETS)")
}

func repoReceipt(r *gitea.Repository, _ *gitea.Response, err error) (toolkit.Receipt, error) {
	if err != nil {
		return toolkit.Receipt{}, err
	}
	return toolkit.Receipt{Repo: r.FullName, State: those(flag{"private", r.Private}, flag{"public", true})[0], URL: r.HTMLURL}, nil
}

// isMe tells the acting account from an organisation, for which the forge has other routes.
func isMe(ctx context.Context, env toolkit.Env, owner string) (bool, error) {
	me, err := env.Forge.Me(ctx)
	return strings.EqualFold(me.Login, owner), err
}

type repoCreateArgs struct {
	forge.Repo  `json:"repo"`
	Description string `json:"description,omitempty"`
	Private     bool   `json:"private,omitempty" default:"true"`
}

var repoCreate = toolkit.Write("repo_create", "Create an empty repository, private by default.",
	func(ctx context.Context, env toolkit.Env, in repoCreateArgs) (toolkit.Receipt, error) {
		if err := mayBe(env, in.Private); err != nil {
			return toolkit.Receipt{}, err
		}
		own, err := isMe(ctx, env, in.Owner)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		options := gitea.CreateRepoOption{Name: in.Name, Description: in.Description, Private: in.Private}
		if own {
			return repoReceipt(env.Forge.Repositories.CreateRepo(ctx, options))
		}
		return repoReceipt(env.Forge.Repositories.CreateOrgRepo(ctx, in.Owner, options))
	})

type templateArgs struct {
	Template    forge.Repo `json:"template"`
	forge.Repo  `json:"repo"`
	Description string `json:"description,omitempty"`
}

var createProjectFromTemplate = toolkit.Write("create_project_from_template", "Create a private repository with a template's files and labels.",
	func(ctx context.Context, env toolkit.Env, in templateArgs) (toolkit.Receipt, error) {
		return repoReceipt(env.Forge.Repositories.CreateRepoFromTemplate(ctx, in.Template.Owner, in.Template.Name, gitea.CreateRepoFromTemplateOption{
			Owner: in.Owner, Name: in.Name, Description: in.Description, Private: true, GitContent: true, Labels: true,
		}))
	})

type repoUpdateArgs struct {
	forge.Repo  `json:"repo"`
	Description *string `json:"description,omitempty"`
	Website     *string `json:"website,omitempty"`
	Private     *bool   `json:"private,omitempty"`
	Archived    *bool   `json:"archived,omitempty"`
	Template    *bool   `json:"template,omitempty"`
}

var errNoChange = errors.New("there is nothing to change: give at least one more argument")

var repoUpdate = toolkit.Destroy("repo_update", "Change a repository's settings.",
	func(ctx context.Context, env toolkit.Env, in repoUpdateArgs) (toolkit.Receipt, error) {
		if in == (repoUpdateArgs{Repo: in.Repo}) {
			return toolkit.Receipt{}, errNoChange
		}
		if err := mayBe(env, in.Private == nil || *in.Private); err != nil {
			return toolkit.Receipt{}, err
		}
		return repoReceipt(env.Forge.Repositories.EditRepo(ctx, in.Owner, in.Name, gitea.EditRepoOption{
			Description: in.Description, Website: in.Website, Private: in.Private, Archived: in.Archived, Template: in.Template,
		}))
	})

type topicsArgs struct {
	forge.Repo `json:"repo"`
	Topics     []toolkit.Name `json:"topics"`
}

var repoTopicsUpdate = toolkit.Destroy("repo_topics_update", "Replace a repository's topics.",
	func(ctx context.Context, env toolkit.Env, in topicsArgs) (toolkit.Receipt, error) {
		_, err := env.Forge.Repositories.SetRepoTopics(ctx, in.Owner, in.Name, toolkit.Strings(in.Topics))
		if forge.HasStatus(err, http.StatusUnprocessableEntity) {
			err = fmt.Errorf(`topics: give at most 25, each of up to 35 letters, digits, "-" and ".": %w`, err)
		}
		return toolkit.Receipt{Repo: in.String()}, err
	})
