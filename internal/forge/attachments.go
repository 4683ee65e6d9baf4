package forge

import (
	"bytes"
	"context"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"

	gitea "gitea.dev/sdk"
)

// Attachments are the files of one issue, comment or release.
type Attachments struct {
	Collection[*gitea.Attachment, struct{}, gitea.EditAttachmentOptions]
}

// An Attachee is a kind of thing that has attachments.
type Attachee string

// Issues go by their number, and the others by their id.
const (
	OfIssue   Attachee = "issues"
	OfComment Attachee = "issues/comments"
	OfRelease Attachee = "releases"
)

// Attachments returns those of one thing.
func (c *Client) Attachments(repo Repo, of Attachee, id int64) (a Attachments) {
	a.client, a.route = c, repo.pathRoute(string(of)+"/"+strconv.FormatInt(id, 10)+"/assets")
	return a
}

// All lists them: the forge does not page this list.
func (a Attachments) All(ctx context.Context) ([]*gitea.Attachment, error) {
	all, _, err := get[[]*gitea.Attachment](ctx, a.client, a.route)
	return all, err
}

// Upload adds a file.
func (a Attachments) Upload(ctx context.Context, name string, data []byte) (*gitea.Attachment, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("attachment", "upload") // the name goes in the query, where it may be any text
	if err != nil {
		return nil, err
	}
	_, _ = part.Write(data) // a buffer takes all
	_ = form.Close()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, a.client.site.String()+a.route+"?name="+url.QueryEscape(name), &body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", form.FormDataContentType())
	made, _, err := exchangeJSON[*gitea.Attachment](a.client, req)
	return made, err
}

// Open streams one that [Attachments.All] has listed. Its own URL is not followed: it names the
// forge's public address, or on Forgejo any other.
func (a Attachments) Open(ctx context.Context, file *gitea.Attachment) (io.ReadCloser, error) {
	return a.client.open(ctx, "/attachments/"+url.PathEscape(file.UUID))
}
