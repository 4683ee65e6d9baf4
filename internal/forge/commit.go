package forge

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/parallel"
)

// Rename is the operation that moves a file as it is.
const Rename = "rename"

// ChangeFiles makes one commit. Forgejo has no [Rename], so there a move sends the contents again.
func (c *Client) ChangeFiles(ctx context.Context, repo Repo, options gitea.ChangeFilesOptions) (*gitea.FileCommitResponse, error) {
	if slices.ContainsFunc(options.Files, func(op *gitea.ChangeFileOperation) bool { return op.Operation == Rename }) {
		product, err := c.Product(ctx)
		if err == nil && product.Forgejo {
			options.Files, err = parallel.Map(options.Files, func(op *gitea.ChangeFileOperation) (*gitea.ChangeFileOperation, error) {
				return c.withoutRename(ctx, repo, op)
			})
		}
		if err != nil {
			return nil, err
		}
	}
	reply, _, err := c.Repositories.ChangeFiles(ctx, repo.Owner, repo.Name, options)
	if err != nil {
		return nil, err
	}
	return reply.Commit, nil
}

func (c *Client) withoutRename(ctx context.Context, repo Repo, op *gitea.ChangeFileOperation) (*gitea.ChangeFileOperation, error) {
	if op.Operation != Rename {
		return op, nil
	}
	blob, _, err := c.Git.GetBlob(ctx, repo.Owner, repo.Name, op.SHA)
	if err != nil {
		return nil, err
	}
	// A blob that is too large comes without its contents, and a pointer would be stored as an LFS object itself.
	if data, _ := base64.StdEncoding.DecodeString(blob.Content); int64(len(data)) != blob.Size || strings.HasPrefix(string(data), "version https://git-lfs") {
		return nil, fmt.Errorf("nothing was committed: Forgejo's API cannot move %q, which is large or in Git LFS; use git", op.FromPath)
	}
	return &gitea.ChangeFileOperation{Operation: "update", Path: op.Path, FromPath: op.FromPath, SHA: op.SHA, Content: blob.Content}, nil
}
