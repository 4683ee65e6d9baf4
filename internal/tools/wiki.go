package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/change"
	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/snapshot"
	"gitea-mcp/internal/toolkit"
)

type wikiRow struct {
	Title string `json:"title,omitempty"`
	commitRow
}

func wikiCommitRow(c *gitea.WikiCommit) commitRow {
	if c == nil || c.Author == nil {
		return commitRow{}
	}
	date, _ := time.Parse(time.RFC3339, c.Author.Date) // an odd date is shown as none
	return commitRowOf(snapshot.Commit{ID: c.ID, Author: c.Author.Name, Message: c.Message, Authored: date})
}

var wikiList = toolkit.Read("wiki_list", "List wiki pages.",
	func(ctx context.Context, env toolkit.Env, in listArgs) (toolkit.List[wikiRow], error) {
		return toolkit.Filtered(in.Paging, env.Forge.WikiPages(ctx, in.Repo), everything, func(p *gitea.WikiPageMetaData) wikiRow {
			return wikiRow{p.Title, wikiCommitRow(p.LastCommit)}
		})
	})

type wikiArgs struct {
	forge.Repo `json:"repo"`
	Title      toolkit.Name `json:"title" max:"255"`
}

func wikiTitle(p *gitea.WikiPageMetaData) string { return p.Title }

// find goes through the list, since only the forge knows how it has spelled a title in an address.
func (in wikiArgs) find(ctx context.Context, env toolkit.Env) (*gitea.WikiPageMetaData, error) {
	pages, err := env.Forge.WikiPages(ctx, in.Repo).All()
	if err != nil {
		return nil, err
	}
	return forge.One("wiki page", pages, wikiTitle, string(in.Title))
}

type wikiView struct {
	wikiRow
	Content toolkit.Prose `json:"content"`
}

var wikiRead = toolkit.Read("wiki_read", "Read a wiki page.",
	func(ctx context.Context, env toolkit.Env, in wikiArgs) (wikiView, error) {
		page, err := in.find(ctx, env)
		if err != nil {
			return wikiView{}, err
		}
		data, last, err := env.Forge.WikiText(ctx, in.Repo, page)
		text, _, _ := snapshot.Decode(data)
		return wikiView{wikiRow{page.Title, wikiCommitRow(last)}, toolkit.Prose(text)}, err
	}).Long()

type wikiHistoryArgs struct {
	wikiArgs
	toolkit.Paging
}

var wikiHistory = toolkit.Read("wiki_history", "List the changes to a wiki page.",
	func(ctx context.Context, env toolkit.Env, in wikiHistoryArgs) (toolkit.List[commitRow], error) {
		page, err := in.find(ctx, env)
		if err != nil {
			return toolkit.List[commitRow]{}, err
		}
		return toolkit.Filtered(in.Paging, env.Forge.WikiHistory(ctx, in.Repo, page), everything, wikiCommitRow)
	})

type wikiWriteArgs struct {
	wikiArgs
	Content  *string         `json:"content,omitempty"`
	SHA      string          `json:"sha,omitempty"`
	Edits    []change.Edit   `json:"edits,omitempty"`
	NewTitle toolkit.Name    `json:"new_title,omitempty" max:"255"`
	Message  toolkit.Message `json:"message,omitempty"`
}

var wikiWrite = toolkit.Destroy("wiki_write", "Create a wiki page from content, or change one: by edits, by content with the sha from wiki_read, or by new_title.",
	func(ctx context.Context, env toolkit.Env, in wikiWriteArgs) (toolkit.Receipt, error) {
		switch {
		case in.Content != nil && len(in.Edits) > 0:
			return toolkit.Receipt{}, errors.New("give content or edits, not both")
		case in.Content == nil && len(in.Edits) == 0 && in.NewTitle == "":
			return toolkit.Receipt{}, errNoChange
		}
		done, err := env.Turns.Take(ctx, fmt.Sprint("wiki ", in.Key()))
		if err != nil {
			return toolkit.Receipt{}, err
		}
		defer done()
		page, text, err := in.prepare(ctx, env)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		title := cmp.Or(string(in.NewTitle), cmp.Or(page, &gitea.WikiPageMetaData{}).Title, string(in.Title))
		written, err := env.Forge.WriteWiki(ctx, in.Repo, page, title, text, cmp.Or(string(in.Message), env.Author.SignCommit("Write a page")))
		return toolkit.Receipt{Name: written.Title, SHA: wikiCommitRow(written.LastCommit).SHA, URL: written.HTMLURL}, err
	})

// prepare returns the page, or nil for a new one, and the text that it is to have.
func (in wikiWriteArgs) prepare(ctx context.Context, env toolkit.Env) (*gitea.WikiPageMetaData, []byte, error) {
	pages, err := env.Forge.WikiPages(ctx, in.Repo).All()
	if err != nil {
		return nil, nil, err
	}
	page, unknown := forge.One("wiki page", pages, wikiTitle, string(in.Title))
	switch {
	case slices.ContainsFunc(pages, func(p *gitea.WikiPageMetaData) bool {
		return p != page && strings.EqualFold(p.Title, string(in.NewTitle))
	}):
		return nil, nil, errors.New("new_title: that page exists, and would be overwritten")
	case unknown != nil && in.Content != nil && in.SHA == "" && in.NewTitle == "":
		return nil, []byte(*in.Content), nil
	case unknown != nil:
		return nil, nil, unknown
	}
	text, last, err := env.Forge.WikiText(ctx, in.Repo, page)
	switch {
	case err != nil:
	case (in.Content != nil || in.SHA != "") && (last == nil || !forge.Abbreviates(in.SHA, last.ID)):
		err = errors.New("the page exists, and sha is missing or not its latest; read it with wiki_read first, or use edits")
	case in.Content != nil:
		text = []byte(*in.Content)
	case len(in.Edits) > 0:
		text, err = change.Apply(text, in.Edits)
	}
	return page, text, err
}

var wikiDelete = toolkit.Destroy("wiki_delete", "Delete a wiki page.",
	func(ctx context.Context, env toolkit.Env, in wikiArgs) (toolkit.Receipt, error) {
		page, err := in.find(ctx, env)
		if err != nil {
			return toolkit.Receipt{}, err
		}
		return toolkit.Receipt{Name: page.Title, Deleted: true}, env.Forge.DeleteWiki(ctx, in.Repo, page)
	})
