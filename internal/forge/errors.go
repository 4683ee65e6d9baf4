package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// An Error is a request that the forge refused or did not answer.
type Error struct {
	Status  int    // 0 where no whole reply came
	Message string // the forge's own words
	Unsure  bool   // it was a write, and may have been made

	route      route
	cause      error
	location   *url.URL
	retryAfter time.Duration
}

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) Error() string {
	if e.Unsure {
		return e.reason() + ". The write may have been made and may exist now: read or list it before you try again"
	}
	return e.reason()
}

func (e *Error) reason() string {
	said := ""
	if e.Message != "" {
		said = ": " + e.Message
	}
	switch s := e.Status; {
	case s == 0:
		return fmt.Sprintf("the forge did not answer: %v", e.cause)
	case s < 300:
		return "the forge answered with a web page, such as a proxy's login page, instead of its API; check GITEA_BASE_URL"
	case s < 400:
		return fmt.Sprintf("the forge redirects elsewhere (%d), as to a login page or to HTTPS; check GITEA_BASE_URL", s)
	case s == http.StatusUnauthorized:
		return "the forge does not accept the token (401): it is wrong, expired or revoked"
	case s == http.StatusForbidden:
		return "the token lacks a scope, or its account a right, for " + e.subject() + " (403)" + said
	case s == http.StatusNotFound:
		return e.subject() + " not found" + said
	case s == http.StatusTooManyRequests:
		return "the forge is limiting requests (429); try again later"
	case s >= 500:
		return fmt.Sprintf("the forge failed (%d %s)%s", s, http.StatusText(s), said)
	}
	return fmt.Sprintf("the forge refused (%d)%s", e.Status, said)
}

// subject names what the request was about, such as `acme/app: issue 7`.
func (e *Error) subject() string {
	repo, below, ok := e.route.repo()
	switch {
	case !ok:
		return describe(e.route.segments)
	case len(below) == 0:
		return "repository " + repo.String()
	}
	return repo.String() + ": " + describe(below)
}

// describe names the last thing that a route picks out.
func describe(segments []string) string {
	nouns := map[string]string{
		"issues": "issue", "pulls": "pull request", "comments": "comment", "reviews": "review",
		"branches": "branch", "tags": "tag", "commits": "commit", "releases": "release",
		"runs": "run", "jobs": "job", "workflows": "workflow", "orgs": "organisation", "users": "user",
	}
	for i := len(segments) - 2; i >= 0; i-- {
		switch noun := nouns[segments[i]]; noun {
		case "":
		case "branch", "tag":
			return noun + " " + strings.Join(segments[i+1:], "/")
		default:
			return noun + " " + segments[i+1]
		}
	}
	return strings.Join(segments, "/")
}

// passing reports whether the same request could succeed in a moment.
func (e *Error) passing() bool {
	if e.Status == 0 {
		return !errors.Is(e.cause, errTimeout) && !errors.Is(e.cause, context.Canceled)
	}
	return (e.Status == http.StatusTooManyRequests || e.Status >= 500) && e.retryAfter <= longestPause
}

// HasStatus reports whether err is the forge's answer with one of these statuses.
func HasStatus(err error, statuses ...int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(statuses, e.Status)
}

// NotFound reports whether err is the forge's 404.
func NotFound(err error) bool { return HasStatus(err, http.StatusNotFound) }

// Unsure reports whether err leaves open if a write was made.
func Unsure(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Unsure
}

// Words is err as a sentence for a caller, without the address that net/http puts before it.
func Words(err error) string {
	words := err.Error()
	if u, ok := errors.AsType[*url.Error](err); ok {
		words = strings.Replace(words, u.Error(), u.Err.Error(), 1)
	}
	return words
}

// Explain is [Words], but asks the forge whether a 404 meant the whole repository.
func (c *Client) Explain(ctx context.Context, err error) string {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Status != http.StatusNotFound {
		return Words(err)
	}
	repo, below, ok := e.route.repo()
	if !ok {
		return Words(err)
	}
	if len(below) > 0 {
		if _, _, again := c.Repositories.GetRepo(ctx, repo.Owner, repo.Name); !NotFound(again) {
			return Words(err)
		}
	}
	missing := fmt.Sprintf("repository %s not found, or this account may not see it; repo_search lists those it may", repo)
	return strings.Replace(Words(err), e.Error(), missing, 1)
}

// messageIn takes the forge's explanation from a reply, unless it only repeats the status.
func messageIn(resp *http.Response, body []byte) string {
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") {
		return ""
	}
	var reply struct {
		Message, Error string
		OAuth          string `json:"error_description"`
	}
	if json.Unmarshal(body, &reply) != nil {
		reply.Message = string(body)
	}
	message := strings.Join(strings.Fields(cmp.Or(reply.Message, reply.OAuth, reply.Error)), " ")
	if resp.StatusCode == http.StatusNotFound && (!strings.Contains(message, " ") || bareNotFound.MatchString(message)) {
		return ""
	}
	return message
}

var (
	bareNotFound = regexp.MustCompile(`(?i)^(not found|the target couldn't be found)\.?$`)
	userInfo     = regexp.MustCompile(`://[^/\s]+@`)
)

// Redact removes the user and password from every URL in text.
func Redact(text string) string { return userInfo.ReplaceAllString(text, "://") }
