package forge

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

// A route is a request's path below the site's root, read the way the forge will read it.
type route struct {
	api      bool
	segments []string // decoded, without "api/v1"
}

// parseRoute refuses a URL that leaves the site, or that a proxy or the forge could clean into another.
func parseRoute(site, u *url.URL) (route, error) {
	path, ok := strings.CutPrefix(u.Path, site.Path+"/")
	if !ok || u.Scheme != site.Scheme || u.Host != site.Host {
		return route{}, errors.New("the address is outside the forge")
	}
	// Only an argument that was not escaped can cut the route short, or replace the caller's identity.
	if query := u.Query(); u.Fragment != "" || slices.ContainsFunc([]string{"sudo", "token", "access_token"}, query.Has) {
		return route{}, errors.New(`a name may not hold "#", "?" or "&" here`)
	}
	path, isAPI := strings.CutPrefix(path, "api/v1/")
	r := route{isAPI, strings.Split(path, "/")}
	if slices.ContainsFunc(r.segments, func(s string) bool { return s == "" || s == "." || s == ".." }) {
		return route{}, errors.New(`a name or path may not hold an empty, "." or ".." segment`)
	}
	return r, nil
}

func (r route) String() string { return "/" + strings.Join(r.segments, "/") }

// git reports whether this is git's own protocol for reading a repository.
func (r route) git() bool {
	return !r.api && len(r.segments) == 3 && r.segments[2] == "git-upload-pack"
}

// repo returns the repository that the route lies in, and the segments below it.
func (r route) repo() (_ Repo, below []string, ok bool) {
	switch s := r.segments; {
	case r.git():
		return Repo{s[0], strings.TrimSuffix(s[1], ".git")}, nil, true
	case r.api && len(s) >= 3 && s[0] == "repos" && r.String() != "/repos/issues/search":
		return Repo{s[1], s[2]}, s[3:], true
	}
	return Repo{}, nil, false
}

// owner returns the user or organisation whose things the route reaches.
// Searches name none: their callers filter the reply.
func (r route) owner() (string, bool) {
	if repo, _, ok := r.repo(); ok {
		return repo.Owner, true
	}
	s := r.segments
	if r.api && len(s) >= 2 && (slices.Contains([]string{"orgs", "org", "packages"}, s[0]) || s[0] == "users" && len(s) > 2) {
		return s[1], true
	}
	return "", false
}
