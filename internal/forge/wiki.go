package forge

import (
	"context"
	"encoding/base64"
	"net/http"

	gitea "gitea.dev/sdk"
)

// WikiPages lists a wiki's pages. One that was never written to has none.
func (c *Client) WikiPages(ctx context.Context, repo Repo) Lister[*gitea.WikiPageMetaData] {
	list := listOf[*gitea.WikiPageMetaData](ctx, c, repo.route("wiki", "pages")+"?")
	return func(o gitea.ListOptions) ([]*gitea.WikiPageMetaData, *gitea.Response, error) {
		pages, resp, err := list(o)
		if NotFound(err) {
			if r, found, repoErr := c.Repositories.GetRepo(ctx, repo.Owner, repo.Name); repoErr == nil && r.HasWiki && r.ExternalWiki == nil {
				return nil, found, nil
			}
		}
		return pages, resp, err
	}
}

// wikiRoute ends in the page's name as the forge has escaped it, which the SDK would escape again.
func wikiRoute(repo Repo, kind string, page *gitea.WikiPageMetaData) string {
	return repo.route("wiki", kind) + "/" + page.SubURL
}

// WikiText reads a listed page, and the commit that last changed it.
func (c *Client) WikiText(ctx context.Context, repo Repo, page *gitea.WikiPageMetaData) ([]byte, *gitea.WikiCommit, error) {
	reply, _, err := get[gitea.WikiPage](ctx, c, wikiRoute(repo, "page", page))
	if err != nil {
		return nil, nil, err
	}
	text, err := base64.StdEncoding.DecodeString(reply.ContentBase64)
	return text, reply.LastCommit, err
}

// WriteWiki replaces a listed page, or with none makes one. Both the title and the text are always
// sent, since the forge takes a missing one for an empty one.
func (c *Client) WriteWiki(ctx context.Context, repo Repo, page *gitea.WikiPageMetaData, title string, text []byte, message string) (gitea.WikiPage, error) {
	method, route := http.MethodPost, repo.route("wiki", "new")
	if page != nil {
		method, route = http.MethodPatch, wikiRoute(repo, "page", page)
	}
	written, _, err := send[gitea.WikiPage](ctx, c, method, route,
		gitea.CreateWikiPageOptions{Title: title, ContentBase64: base64.StdEncoding.EncodeToString(text), Message: message})
	return written, err
}

// DeleteWiki removes a listed page.
func (c *Client) DeleteWiki(ctx context.Context, repo Repo, page *gitea.WikiPageMetaData) error {
	return c.do(ctx, http.MethodDelete, wikiRoute(repo, "page", page), nil)
}

// WikiHistory lists the commits that changed a page. The forge chooses the size of its pages.
func (c *Client) WikiHistory(ctx context.Context, repo Repo, page *gitea.WikiPageMetaData) Lister[*gitea.WikiCommit] {
	return func(o gitea.ListOptions) ([]*gitea.WikiCommit, *gitea.Response, error) {
		reply, resp, err := get[gitea.WikiCommitList](ctx, c, wikiRoute(repo, "revisions", page)+"?"+pageQuery(o))
		return reply.WikiCommits, resp, err
	}
}
