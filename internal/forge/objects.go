package forge

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// UploadPack sends a request of git's protocol, version 2, and streams the answer.
func (c *Client) UploadPack(ctx context.Context, repo Repo, request []byte) (io.ReadCloser, error) {
	address := c.site.JoinPath(repo.Owner, repo.Name+".git", "git-upload-pack").String()
	req, err := http.NewRequestWithContext(streaming(ctx), http.MethodPost, address, bytes.NewReader(request))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/x-git-upload-pack-request")
	req.Header.Set("Git-Protocol", "version=2")
	req.Header.Set("Accept-Encoding", "identity") // a pack is compressed already
	return c.stream(req)
}

// Raw streams the stored bytes of a file. A branch named like the commit is served in its place,
// so the caller must check them against the blob's id.
func (c *Client) Raw(ctx context.Context, rev Revision, path string) (io.ReadCloser, error) {
	return c.open(ctx, rev.Repo.pathRoute("raw/"+path)+"?ref="+url.QueryEscape(rev.Commit))
}

// CommitDiff streams what a commit changed.
func (c *Client) CommitDiff(ctx context.Context, rev Revision) (io.ReadCloser, error) {
	return c.open(ctx, rev.Repo.route("git", "commits", rev.Commit+".diff"))
}

// PullDiff streams what a pull request changes.
func (c *Client) PullDiff(ctx context.Context, repo Repo, number int64) (io.ReadCloser, error) {
	return c.open(ctx, fmt.Sprintf("%s/%d.diff", repo.route("pulls"), number))
}
