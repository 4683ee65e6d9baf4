package tools

import (
	"context"
	"slices"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

type labelRow struct {
	Name        string   `json:"name"`
	Flags       []string `json:"flags,omitempty"`
	Description string   `json:"description,omitempty"`
}

func labelRowOf(l *gitea.Label) labelRow {
	return labelRow{l.Name, those(flag{"exclusive", l.Exclusive}, flag{"archived", l.IsArchived}), l.Description}
}

var labelList = toolkit.Read("label_list", "List labels.",
	func(ctx context.Context, env toolkit.Env, in listArgs) (toolkit.List[labelRow], error) {
		labels, err := env.Forge.Labels(ctx, in.Repo)
		return toolkit.Sliced(in.Paging, labels.All(), func(l *gitea.Label) labelRow {
			row := labelRowOf(l)
			row.Flags = append(those(flag{"org", slices.Contains(labels.Org, l)}), row.Flags...)
			return row
		}), err
	})

func labelNames(labels []*gitea.Label) []string {
	if len(labels) == 0 {
		return nil
	}
	return forge.Map(labels, forge.LabelName)
}
