package tools

import (
	"context"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/toolkit"
)

type variableRow struct {
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
}

type keyArgs struct {
	holderArgs
	Key toolkit.Key `json:"key"`
}

type keyValueArgs struct {
	keyArgs
	Value string `json:"value"`
}

var secretList = toolkit.Read("secret_list", "List the names of the Actions secrets of a repo or an organisation.",
	func(ctx context.Context, env toolkit.Env, in holderListArgs) (toolkit.List[variableRow], error) {
		return toolkit.Paged(in.Paging, env.Forge.Secrets(ctx, in.holder()), func(s *gitea.Secret) variableRow { return variableRow{Key: s.Name} })
	})

var secretSet = toolkit.Destroy("secret_set", "Create or replace an Actions secret.",
	func(ctx context.Context, env toolkit.Env, in keyValueArgs) (toolkit.Receipt, error) {
		return toolkit.Receipt{Name: string(in.Key)}, env.Forge.SetSecret(ctx, in.holder(), string(in.Key), in.Value)
	})

var secretDelete = toolkit.Destroy("secret_delete", "Delete an Actions secret.",
	func(ctx context.Context, env toolkit.Env, in keyArgs) (toolkit.Receipt, error) {
		return toolkit.Receipt{Name: string(in.Key), Deleted: true}, env.Forge.DeleteSecret(ctx, in.holder(), string(in.Key))
	})

var variableList = toolkit.Read("variable_list", "List the Actions variables of a repo or an organisation.",
	func(ctx context.Context, env toolkit.Env, in holderListArgs) (toolkit.List[variableRow], error) {
		return toolkit.Paged(in.Paging, env.Forge.Variables(ctx, in.holder()), func(v *gitea.ActionsVariable) variableRow { return variableRow{v.Name, v.Data} })
	})

var variableSet = toolkit.Destroy("variable_set", "Create or replace an Actions variable.",
	func(ctx context.Context, env toolkit.Env, in keyValueArgs) (toolkit.Receipt, error) {
		return toolkit.Receipt{Name: string(in.Key)}, env.Forge.SetVariable(ctx, in.holder(), string(in.Key), in.Value)
	})

var variableDelete = toolkit.Destroy("variable_delete", "Delete an Actions variable.",
	func(ctx context.Context, env toolkit.Env, in keyArgs) (toolkit.Receipt, error) {
		return toolkit.Receipt{Name: string(in.Key), Deleted: true}, env.Forge.DeleteVariable(ctx, in.holder(), string(in.Key))
	})
