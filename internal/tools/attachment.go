package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

// attacheeArgs name an issue or a pull request, a comment, or a release.
type attacheeArgs struct {
	postArgs
	Tag toolkit.Ref `json:"tag,omitempty"`
}

func (in attacheeArgs) attachments(ctx context.Context, env toolkit.Env) (forge.Attachments, error) {
	switch onPost := in.Number != 0 || in.CommentID != 0; {
	case onPost == (in.Tag != ""):
		return forge.Attachments{}, errors.New("give one of number, comment_id and tag")
	case in.CommentID != 0:
		return env.Forge.Attachments(in.Repo, forge.OfComment, in.CommentID), nil
	case onPost:
		return env.Forge.Attachments(in.Repo, forge.OfIssue, in.Number), nil
	}
	release, err := releaseByTag(ctx, env, in.Repo, in.Tag)
	if err != nil {
		return forge.Attachments{}, err
	}
	return env.Forge.Attachments(in.Repo, forge.OfRelease, release.ID), nil
}

type storedRow struct {
	ID      int64  `json:"id,omitempty"`
	File    string `json:"file"`
	Bytes   int64  `json:"bytes"`
	Date    string `json:"date,omitempty"`
	Run     int64  `json:"run,omitempty"`
	Expired bool   `json:"expired,omitempty"`
	SHA256  string `json:"sha256,omitempty"`
}

var attachmentList = toolkit.Read("attachment_list", "List the files attached to an issue or PR (number), a comment (comment_id) or a release (tag).",
	func(ctx context.Context, env toolkit.Env, in attacheeArgs) (toolkit.List[storedRow], error) {
		attachments, err := in.attachments(ctx, env)
		if err != nil {
			return toolkit.List[storedRow]{}, err
		}
		all, err := attachments.All(ctx)
		return toolkit.List[storedRow]{Rows: forge.Map(all, func(a *gitea.Attachment) storedRow {
			return storedRow{ID: a.ID, File: a.Name, Bytes: a.Size, Date: toolkit.Day(a.Created)}
		})}, err
	})

type attachmentArgs struct {
	attacheeArgs
	File toolkit.Name `json:"file" doc:"its name, or its id"`
}

func (in attachmentArgs) find(ctx context.Context, env toolkit.Env) (forge.Attachments, *gitea.Attachment, error) {
	attachments, err := in.attachments(ctx, env)
	if err != nil {
		return attachments, nil, err
	}
	all, err := attachments.All(ctx)
	if err != nil {
		return attachments, nil, err
	}
	var found []*gitea.Attachment
	for _, a := range all {
		if a.Name == string(in.File) || strconv.FormatInt(a.ID, 10) == string(in.File) {
			found = append(found, a)
		}
	}
	switch len(found) {
	case 0:
		file, err := forge.One("attachment", all, func(a *gitea.Attachment) string { return a.Name }, string(in.File))
		return attachments, file, err
	case 1:
		return attachments, found[0], nil
	}
	return attachments, nil, fmt.Errorf("%d attachments go by %q; give the id from attachment_list", len(found), in.File)
}

// download reads a file that is said to be of a size, unless that or the file itself is over the limit.
func download(name string, size int64, open func() (io.ReadCloser, error)) ([]byte, error) {
	tooLarge := fmt.Errorf("%q is over the limit of %d MiB for one file", name, snapshot.MaxFile>>20)
	if size < 0 || size > snapshot.MaxFile {
		return nil, tooLarge
	}
	body, err := open()
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, snapshot.MaxFile+1))
	if len(data) > snapshot.MaxFile {
		return nil, tooLarge
	}
	return data, err
}

type attachmentReadArgs struct {
	attachmentArgs
	showArgs
}

var attachmentRead = toolkit.Read("attachment_read", "Read an attached file, as file_read does.",
	func(ctx context.Context, env toolkit.Env, in attachmentReadArgs) (fileViews, error) {
		attachments, file, err := in.find(ctx, env)
		if err != nil {
			return fileViews{}, err
		}
		data, err := download(file.Name, file.Size, func() (io.ReadCloser, error) { return attachments.Open(ctx, file) })
		if err != nil {
			return fileViews{}, err
		}
		return in.show(file.Name, data)
	}).Long()

type attachmentAddArgs struct {
	attacheeArgs
	File     toolkit.Name `json:"file" max:"255" doc:"its name"`
	Content  string       `json:"content"`
	Encoding string       `json:"encoding,omitempty" enum:"text,base64"`
}

var attachmentAdd = toolkit.Write("attachment_add", "Attach content as a file.",
	func(ctx context.Context, env toolkit.Env, in attachmentAddArgs) (toolkit.Receipt, error) {
		data, err := change.File{Content: &in.Content, Encoding: in.Encoding}.Bytes()
		if err != nil {
			return toolkit.Receipt{}, err
		}
		attachments, err := in.attachments(ctx, env)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return attachmentReceipt(attachments.Upload(ctx, string(in.File), data))
	})

func attachmentReceipt(a *gitea.Attachment, err error) (toolkit.Receipt, error) {
	if err != nil {
		return toolkit.Receipt{}, err
	}
	return toolkit.Receipt{ID: a.ID, Name: a.Name, URL: a.DownloadURL}, nil
}

type attachmentRenameArgs struct {
	attachmentArgs
	NewName toolkit.Name `json:"new_name" max:"255"`
}

var attachmentRename = toolkit.Write("attachment_rename", "Rename an attached file.",
	func(ctx context.Context, env toolkit.Env, in attachmentRenameArgs) (toolkit.Receipt, error) {
		attachments, file, err := in.find(ctx, env)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return attachmentReceipt(attachments.Edit(ctx, file.ID, gitea.EditAttachmentOptions{Name: string(in.NewName)}))
	})

var attachmentDelete = toolkit.Destroy("attachment_delete", "Delete an attached file.",
	func(ctx context.Context, env toolkit.Env, in attachmentArgs) (toolkit.Receipt, error) {
		attachments, file, err := in.find(ctx, env)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{ID: file.ID, Name: file.Name, Deleted: true}, attachments.Delete(ctx, file.ID)
	})
