package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gitea-mcp/internal/forgetest"
)

// seed posts n things to one path, and returns their names. body has a %s for the name.
func seed(t *testing.T, as *forgetest.Account, n int, path, body string) []string {
	t.Helper()
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("item-%03d", i+1)
		api(t, as, "POST", path, fmt.Sprintf(body, names[i]))
	}
	return names
}

var (
	seededName    = regexp.MustCompile(`item-\d{3}`)
	nextArguments = regexp.MustCompile(`\nmore: (.*)\n$`)
)

// wantEachOnce follows a tool's "more:" lines to the end, and expects the seeded names in any order.
func wantEachOnce(t *testing.T, env settings, want []string, tool string, args ...string) {
	t.Helper()
	var got, more []string
	for range want {
		text := call(t, env, tool, slices.Concat(args, more)...).succeeds(t)
		got = append(got, seededName.FindAllString(text, -1)...)
		next := nextArguments.FindStringSubmatch(text)
		if next == nil {
			break
		}
		more = strings.Fields(next[1])
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("%s %v gave %d names, not each of %d once: %v", tool, args, len(got), len(want), got)
	}
}

func TestEveryCommentIsReachedOnce(t *testing.T) {
	t.Parallel()
	repo := newRepo(t).String()
	api(t, site.Bot, "POST", "repos/"+repo+"/issues", `{"title":"Busy"}`)
	comments := seed(t, site.Bot, 120, "repos/"+repo+"/issues/1/comments", `{"body":"%s `+strings.Repeat("word ", 100)+`"}`)

	wantEachOnce(t, nil, comments, "issue_list_comments", "repo="+repo, "number=1")
	wantEachOnce(t, nil, comments, "issue_get", "repo="+repo, "number=1")
}

func TestEveryLabelIsReachedOnceAndTheLastIsFoundByName(t *testing.T) {
	t.Parallel()
	repo := newRepo(t).String()
	labels := seed(t, site.Bot, 70, "repos/"+repo+"/labels", `{"name":"%s","color":"ff0000"}`)

	wantEachOnce(t, nil, labels, "label_list", "repo="+repo)
	call(t, nil, "issue_create", "repo="+repo, "title=Labelled", "labels=item-070").succeeds(t)
	wantAll(t, api(t, site.Bot, "GET", "repos/"+repo+"/issues/1/labels", ""), "item-070")
}
