package tools

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

var orgLabelList = toolkit.Read("org_label_list", "List the labels that an organisation gives all its repositories.",
	func(ctx context.Context, env toolkit.Env, in ownerListArgs) (toolkit.List[labelRow], error) {
		return toolkit.Paged(in.Paging, env.Forge.LabelsOf(forge.Holder{Owner: in.owner()}).List(ctx), labelRowOf)
	})

type labelArgs struct {
	holderArgs
	Label toolkit.Name `json:"label" max:"50"`
}

// find returns the label, or if it is to be made nil, once no other has the name that it is to have.
func (in labelArgs) find(ctx context.Context, env toolkit.Env, exists bool, newName toolkit.Name) (label *gitea.Label, _ error) {
	all, err := env.Forge.LabelsOf(in.holder()).List(ctx).All()
	if err == nil && exists {
		label, err = forge.One("label", all, forge.LabelName, string(in.Label))
	}
	if slices.ContainsFunc(all, func(l *gitea.Label) bool { return l != label && strings.EqualFold(l.Name, string(newName)) }) {
		err = cmp.Or(err, fmt.Errorf("there is a label %q already", newName))
	}
	return label, err
}

type labelFields struct {
	Color       *string `json:"color,omitempty" doc:"such as #d73a4a"`
	Description *string `json:"description,omitempty"`
	Exclusive   *bool   `json:"exclusive,omitempty" doc:"pushes out other labels of the same scope/"`
}

var hexColor = regexp.MustCompile(`^#?([[:xdigit:]]{3}){1,2}$`)

func (f labelFields) checkColor() error {
	if f.Color != nil && !hexColor.MatchString(*f.Color) {
		return fmt.Errorf("color: %.40q is not one such as #d73a4a", *f.Color)
	}
	return nil
}

type labelCreateArgs struct {
	labelArgs
	labelFields
}

var labelCreate = toolkit.Write("label_create", "Create a label in a repo, or for all of an organisation.",
	func(ctx context.Context, env toolkit.Env, in labelCreateArgs) (toolkit.Receipt, error) {
		if err := cmp.Or(in.checkColor(), env.Gate.CheckLabelChange(string(in.Label))); err != nil {
			return toolkit.Receipt{}, err
		}
		if _, err := in.find(ctx, env, false, in.Label); err != nil {
			return toolkit.Receipt{}, err
		}
		_, err := env.Forge.LabelsOf(in.holder()).Create(ctx, gitea.CreateLabelOption{
			Name: string(in.Label), Color: orElse(in.Color, "#cccccc"), Description: orElse(in.Description, ""), Exclusive: orElse(in.Exclusive, false),
		})
		return toolkit.Receipt{Name: string(in.Label)}, err
	})

type labelEditArgs struct {
	labelCreateArgs
	NewName  toolkit.Name `json:"new_name,omitempty" max:"50"`
	Archived *bool        `json:"archived,omitempty"`
}

var labelEdit = toolkit.Destroy("label_edit", "Change a label of a repo or an organisation.",
	func(ctx context.Context, env toolkit.Env, in labelEditArgs) (toolkit.Receipt, error) {
		if in.labelFields == (labelFields{}) && in.NewName == "" && in.Archived == nil {
			return toolkit.Receipt{}, errNoChange
		}
		label, err := in.find(ctx, env, true, in.NewName)
		if err == nil && (in.NewName != "" || in.Exclusive != nil || in.Archived != nil) {
			err = env.Gate.CheckLabelChange(label.Name, string(in.NewName))
		}
		if err := cmp.Or(in.checkColor(), err); err != nil {
			return toolkit.Receipt{}, err
		}
		name := cmp.Or(string(in.NewName), label.Name)
		_, err = env.Forge.LabelsOf(in.holder()).Edit(ctx, label.ID, gitea.EditLabelOption{
			Name: &name, Color: in.Color, Description: in.Description, Exclusive: in.Exclusive,
			IsArchived: cmp.Or(in.Archived, &label.IsArchived), // left out, it would be restored
		})
		return toolkit.Receipt{Name: name}, err
	})

var labelDelete = toolkit.Destroy("label_delete", "Delete a label of a repo or an organisation, and so take it off every issue.",
	func(ctx context.Context, env toolkit.Env, in labelArgs) (toolkit.Receipt, error) {
		label, err := in.find(ctx, env, true, "")
		if err == nil {
			err = env.Gate.CheckLabelChange(label.Name)
		}
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Name: label.Name, Deleted: true}, env.Forge.LabelsOf(in.holder()).Delete(ctx, label.ID)
	})
