package forge

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/policy"
)

// A Repo names a repository.
type Repo struct{ Owner, Name string }

func (r Repo) String() string { return r.Owner + "/" + r.Name }

// Key is the same for every spelling of the name.
func (r Repo) Key() Repo { return Repo{strings.ToLower(r.Owner), strings.ToLower(r.Name)} }

// RepoOf names a repository that the forge described.
func RepoOf(r *gitea.Repository) Repo { return RepoNamed(r.FullName) }

// RepoNamed reads a full name that the forge gave.
func RepoNamed(fullName string) Repo {
	owner, name, _ := strings.Cut(fullName, "/")
	return Repo{owner, name}
}

// route is an API route below the repository. Each segment is escaped, its slashes too.
func (r Repo) route(segments ...string) string {
	return api + "/repos/" + strings.Join(Map(append([]string{r.Owner, r.Name}, segments...), url.PathEscape), "/")
}

// pathRoute is a route that ends in a path or a ref, whose slashes stay.
func (r Repo) pathRoute(path string) string { return r.route(strings.Split(path, "/")...) }

var scpAddress = regexp.MustCompile(`^([\w.-]+@[\w.-]+):/?`)

// ParseRepo reads "owner/name", a web or clone URL on this forge, or a bare name, which is owner's.
func (c *Client) ParseRepo(text, owner string) (Repo, error) {
	text = scpAddress.ReplaceAllString(text, "ssh://$1/")
	if strings.Contains(text, "://") {
		u, err := url.Parse(text)
		if err != nil || !strings.EqualFold(u.Hostname(), c.site.Hostname()) {
			return Repo{}, fmt.Errorf(`the URL is not on this forge (%s); give "owner/name"`, c.site.Hostname())
		}
		path := u.Path
		if u.Scheme != "ssh" {
			path = strings.TrimPrefix(path, c.site.Path+"/")
		}
		parts := strings.Split(strings.Trim(path, "/"), "/")
		text = strings.Join(parts[:min(2, len(parts))], "/")
	}
	r := Repo{owner, strings.TrimSuffix(strings.TrimSuffix(text, "/"), ".git")}
	if named, name, ok := strings.Cut(r.Name, "/"); ok {
		r = Repo{named, name}
	}
	if !policy.ValidName(r.Owner) || !policy.ValidName(r.Name) {
		return Repo{}, fmt.Errorf(`%q is not "owner/name" (letters, digits, ".", "-" and "_")`, text)
	}
	return r, nil
}

// InReach reports whether a repository that a reply embeds belongs to an allowed owner.
func (c *Client) InReach(r *gitea.Repository) bool {
	return r != nil && c.owners.Allows(RepoOf(r).Owner)
}

// Repos lists an owner's repositories that match query; with no owner, everyone's.
func (c *Client) Repos(ctx context.Context, owner, query string) (Lister[*gitea.Repository], error) {
	search := gitea.SearchRepoOptions{Keyword: strings.TrimSpace(query), KeywordInDescription: true, Sort: "alpha"}
	if owner != "" { // the search takes an id, and ignores a name
		user, _, err := c.Users.GetUserInfo(ctx, owner)
		if err == nil {
			err = c.owners.Check(user.UserName) // it may have been renamed
		}
		if err != nil {
			return nil, err
		}
		search.OwnerID = user.ID
	}
	return func(o gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
		search.ListOptions = o
		repos, resp, err := c.Repositories.SearchRepos(ctx, search)
		return slices.DeleteFunc(repos, func(r *gitea.Repository) bool { return !c.InReach(r) }), resp, err
	}, nil
}
