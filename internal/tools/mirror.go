package tools

import (
	"context"
	"errors"
	"fmt"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type mirrorArgs struct {
	forge.Repo `json:"repo"`
	Action     string `json:"action" enum:"add,list,sync,remove"`
	URL        string `json:"url,omitempty" doc:"add: the other repository's HTTP(S) address"`
	Username   string `json:"username,omitempty"`
	Password   string `json:"password,omitempty"`
	Interval   string `json:"interval,omitempty" default:"8h" doc:"add: time between pushes, beside the one after each commit"`
	Remote     string `json:"remote,omitempty" doc:"remove: from list"`
}

type mirror struct {
	Remote    string `json:"remote"`
	URL       string `json:"url"`
	Interval  string `json:"interval"`
	Updated   string `json:"updated,omitempty"`
	LastError string `json:"last_error,omitempty"`
}

type mirrors struct {
	Done    string   `json:"done"`
	Mirrors []mirror `json:"mirrors,omitzero"`
}

func mirrorOf(m *gitea.PushMirrorResponse) mirror {
	updated, _ := time.Parse(time.RFC3339, m.LastUpdate) // what is no time shows as never
	return mirror{m.RemoteName, forge.Redact(m.RemoteAddress), m.Interval, toolkit.Minute(updated), forge.Redact(m.LastError)}
}

// checkRemote keeps a mirror within this forge to the allowed owners.
func checkRemote(env toolkit.Env, address string) error {
	if !isWebAddress(address) {
		return errors.New("give the other repository's HTTP(S) address")
	}
	if repo, err := env.Forge.ParseRepo(address, ""); err == nil {
		return env.Owners.Check(repo.Owner)
	}
	return nil
}

var repoMirrorPush = toolkit.Destroy("repo_mirror_push", "Manage push mirrors. A mirror overwrites the other repository with all of this one.",
	func(ctx context.Context, env toolkit.Env, in mirrorArgs) (out mirrors, err error) {
		repos := env.Forge.Repositories
		var found []*gitea.PushMirrorResponse
		switch out.Done = in.Action; in.Action {
		case "add":
			if err := checkRemote(env, in.URL); err != nil {
				return out, fmt.Errorf("url: %w", err)
			}
			found = make([]*gitea.PushMirrorResponse, 1)
			found[0], _, err = repos.PushMirrors(ctx, in.Owner, in.Name, gitea.CreatePushMirrorOption{
				RemoteAddress: in.URL, RemoteUsername: in.Username, RemotePassword: in.Password, Interval: in.Interval, SyncONCommit: true,
			})
		case "list":
			found, err = forge.List(func(o gitea.ListOptions) ([]*gitea.PushMirrorResponse, *gitea.Response, error) {
				return repos.ListPushMirrors(ctx, in.Owner, in.Name, o)
			}).All()
		case "sync":
			_, err = repos.TriggerPushMirrorsSync(ctx, in.Owner, in.Name)
			return out, err
		case "remove":
			if in.Remote == "" {
				return out, errors.New("remote is missing; action=list shows each mirror's")
			}
			_, err = repos.DeletePushMirror(ctx, in.Owner, in.Name, in.Remote)
			return out, err
		}
		if err == nil {
			out.Mirrors = forge.Map(found, mirrorOf)
		}
		return out, err
	})
