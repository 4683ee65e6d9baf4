//go:build forgejo

package tools_test

const inRepo = " /repos/{owner}/{repo}/"

// newerRoutes have the version of Forgejo by which each came. They are checked only against a
// description that has them.
var newerRoutes = map[string]int{
	"GET" + inRepo + "actions/runs/{id}/jobs":      16,
	"GET" + inRepo + "actions/jobs/{id}/logs":      16,
	"POST" + inRepo + "actions/runs/{id}/cancel":   16,
	"GET" + inRepo + "actions/runs/{id}/artifacts": 16,
	"GET" + inRepo + "actions/artifacts":           16,
	"GET" + inRepo + "actions/artifacts/{id}":      16,
	"GET" + inRepo + "actions/artifacts/{id}/zip":  16,
	"DELETE" + inRepo + "actions/artifacts/{id}":   16,
	"POST" + inRepo + "actions/runs/{id}/rerun":    17,
}

// harmlessInRequests say why it does no harm to send what the description lacks.
var harmlessInRequests = map[string]string{
	"GET" + inRepo + "actions/runs ?branch":             filteredHere,
	"GET" + inRepo + "actions/runs ?ref":                filteredHere,
	"GET" + inRepo + "branch_protections ?limit":        unpaged,
	"GET" + inRepo + "branch_protections ?page":         unpaged,
	"GET" + inRepo + "issues/{index}/comments ?limit":   unpaged,
	"GET" + inRepo + "issues/{index}/comments ?page":    unpaged,
	"GET" + inRepo + "wiki/revisions/{pageName} ?limit": "the forge sets the size of a page, as Gitea does",
	"POST" + inRepo + "hooks/{id}/tests body":           "the SDK adds it, and the route reads no body",
}

const (
	filteredHere = "the server applies the filter again"
	unpaged      = "the SDK adds it; the list comes whole, and is asked for once"
)

// harmlessInReplies say why the tools do without what the description lacks.
var harmlessInReplies = map[string]string{
	"RepoActionRun.completed_at":  "only a job's is read",
	"RepoActionRun.conclusion":    "status stands in",
	"RepoActionRun.display_title": "name or title stands in",
	"RepoActionRun.html_url":      "url stands in",
	"RepoActionRun.path":          "workflow_id stands in",
	"RepoActionRun.repository":    "a run's is not read",
	"RepoActionRun.started_at":    "started stands in, or no time is shown",
	"User.username":               "login is read",
	"ActionVariable.description":  "it is left out",
	"Secret.description":          "it is left out",
}
