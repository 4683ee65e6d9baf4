package main

import (
	"context"
	"fmt"
	"net/http"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forgetest"
)

const (
	jobOwner   = "works"
	inboxOwner = "team"

	readme       = "Dials, listens and resolves names in the same way on every system."
	longSource   = "net/http/transport.go"
	workflowFile = ".gitea/workflows/ci.yml"
)

// A site is where the jobs are done: an organisation that the other sections'
// account cannot see, and an owner of it, whose token every side uses.
type site struct {
	forge  *forgetest.Forge
	user   *forgetest.Account
	source forgetest.Files
}

func newSite(ctx context.Context, forge *forgetest.Forge) (*site, error) {
	source, err := goSource(ctx, "net")
	if err != nil {
		return nil, err
	}
	s := &site{forge: forge, source: forgetest.Files{"README.md": "# net\n\n" + readme + "\n", "go.mod": "module example.com/net\n"}}
	for path, text := range source.Files {
		s.source["net/"+path] = text
	}
	if s.user, err = forge.NewAccount(ctx, "maintainer"); err != nil {
		return nil, err
	}
	if err := forge.NewOrg(ctx, jobOwner, forge.Alice); err != nil {
		return nil, err
	}
	teams, _, err := forge.Owner.Client.Organizations.ListOrgTeams(ctx, jobOwner, gitea.ListTeamsOptions{})
	if err != nil {
		return nil, err
	}
	for _, team := range teams {
		if _, err := forge.Owner.Client.Organizations.AddTeamMember(ctx, team.ID, s.user.Name); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *site) seed(ctx context.Context, name string, later ...forgetest.Commit) (*fixture, error) {
	return seed(ctx, s.forge, jobOwner+"/"+name, forgetest.Commit{Files: s.source}, later...)
}

// withCI makes a repository of the files and a workflow of one job, and a runner for it.
func (s *site) withCI(ctx context.Context, name, trigger string, files forgetest.Files) (*forgetest.Repo, *forgetest.Runner, error) {
	workflow := forgetest.Files{workflowFile: forgetest.Workflow("ci", trigger, "test")}
	repo, err := s.forge.NewRepo(ctx, jobOwner+"/"+name, forgetest.Commit{Files: files}, forgetest.Commit{Files: workflow})
	if err != nil {
		return nil, nil, err
	}
	runner, err := repo.NewRunner(ctx)
	return repo, runner, err
}

// A request is sent to the forge's API to arrange a job, or to undo it.
type request struct {
	as                 *forgetest.Account
	method, path, body string
}

func arrange(ctx context.Context, requests ...request) error {
	for _, r := range requests {
		status, reply, err := r.as.API(ctx, r.method, r.path, r.body)
		if err != nil {
			return err
		}
		if status >= http.StatusBadRequest {
			return fmt.Errorf("%s %s: status %d: %s", r.method, r.path, status, reply)
		}
	}
	return nil
}
