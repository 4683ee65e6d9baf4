package toolkit

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gitea-mcp/internal/forge"
)

type echoFile struct {
	Branch NewRef `json:"branch"`
	Old    string `json:"old,omitempty"`
}

type echoArgs struct {
	Repo    forge.Repo        `json:"repo,omitzero"`
	Number  int64             `json:"number,omitempty" max:"600"`
	Draft   *bool             `json:"draft,omitempty"`
	State   string            `json:"state,omitempty" enum:"open,closed"`
	Events  []string          `json:"events,omitempty" enum:"push,fork"`
	Title   *Title            `json:"title,omitempty"`
	Body    *Body             `json:"body,omitempty"`
	Comment Remark            `json:"comment,omitempty"`
	Message Message           `json:"message,omitempty"`
	Path    Path              `json:"path,omitempty"`
	Labels  []Name            `json:"labels,omitzero" max:"3"`
	Files   []echoFile        `json:"files,omitempty"`
	Inputs  map[string]string `json:"inputs,omitempty"`
	Since   time.Time         `json:"since,omitzero"`
	Paging
}

// echo answers with the arguments as it received them.
func echo() Tool {
	return Write("echo", "", func(_ context.Context, _ Env, in echoArgs) (echoArgs, error) { return in, nil })
}

func TestWhatClientsSendIsUnderstood(t *testing.T) {
	const app, footer = `"repo":{"Owner":"acme","Name":"app"}`, "_Created via git-mcp on behalf of @alice_"
	r := registry(t, Options{}, echo())
	for _, c := range [][2]string{
		{`"repo":"acme/app"`, app},
		{`"repo":"app"`, app},
		{`"owner":"ACME","name":"app"`, strings.Replace(app, "acme", "ACME", 1)},
		{`"repo":"app","name":"x"`, app},
		{`"repo":"https://git.example.com/sub/acme/app/pulls/3?x#y"`, app},
		{`"repo":"git@git.example.com:acme/app.git"`, app},
		{`"number":"7"`, `"number":7`},
		{`"number":"#7"`, `"number":7`},
		{`"index":7.0`, `"number":7`},
		{`"index":1,"number":7`, `"number":7`},
		{`"index":7,"number":null`, `"number":7`},
		{`"draft":"False"`, `"draft":false`},
		{`"state":"OPEN","events":"Push"`, `"state":"open","events":["push"]`},
		{`"labels":"[\"bug\"]"`, `"labels":["bug"]`},
		{`"labels":"[wip] a, b"`, `"labels":["[wip] a, b"]`},
		{`"files":"{\"branch\":\"refs/heads/b\",\"old\":\" \"}"`, `"files":[{"branch":"b","old":" "}]`},
		{`"inputs":"{\"n\":1}"`, `"inputs":{"n":"1"}`},
		{`"since":"2026-03-31 14:00"`, `"since":"2026-03-31T14:00:00Z"`},
		{`"path":"./a b/ü#?/"`, `"path":"a b/ü#?"`},
		{`"title":"Map<K, V> & a<b"`, `"title":"Map<K, V> & a<b"`},
		{`"title":null,"labels":null,"draft":"","state":"","comment":" ","page":0`, ``},
		{`"title":"","labels":[]`, `"title":"","labels":[]`},
		{`"labels":""`, `"labels":[]`},
		{`"body":"","comment":"hi"`, `"body":"` + footer + `","comment":"hi\n\n` + footer + `"`},
		{`"message":"Fix"`, `"message":"Fix\n\nOn-behalf-of: alice"`},
	} {
		if res := use(r, "echo", "{"+c[0]+"}"); res.Text != "{"+c[1]+"}" {
			t.Errorf("{%s} arrives as %s, want {%s}", c[0], res.Text, c[1])
		}
	}
}

func TestBadArgumentIsNamedAndTheToolDoesNotRun(t *testing.T) {
	r := registry(t, Options{}, echo())
	for args, want := range map[string]string{
		`[]`:                         "the arguments must be an object",
		`{"lables":[]}`:              `unknown argument "lables"; valid: repo, number, draft`,
		`{"offset":1}`:               `unknown argument "offset"`,
		`{"number":7.5}`:             `number: "7.5" is not a whole number`,
		`{"number":"NaN"}`:           `number: "NaN" is not a whole number`,
		`{"number":601}`:             "number: 601 is over the limit of 600",
		`{"number":[7]}`:             "number: must be one integer",
		`{"page":-1}`:                "page: -1 is below 0",
		`{"draft":"maybe"}`:          `draft: "maybe" is not true or false`,
		`{"state":"done"}`:           `state: "done" is not one of open, closed`,
		`{"events":["push","pull"]}`: `events: item 2: "pull" is not one of push, fork`,
		`{"labels":[1,2,3,4]}`:       "labels: 4 items are over the limit of 3",
		`{"since":"yesterday"}`:      "since: must be a date",
		`{"path":"a/../b"}`:          "path: ",
		`{"files":[{}]}`:             "files: item 1: branch is missing or empty; valid arguments: branch, old",
		`{"files":[{"branch":" "}]}`: "branch is missing or empty",
		`{"files":[{"branch":"refs/heads/HEAD"}]}`: "may not be named HEAD",
		`{"repo":"acme/app?"}`:                     `repo: "acme/app?" is not "owner/name"`,
		`{"repo":"https://example.org/acme/a"}`:    "repo: the URL is not on this forge",
		`{"repo":"app","owner":["x"]}`:             "owner: must be one string",
		`{"repo":"app","owner":"other"}`:           "GITEA_MCP_ALLOWED_OWNERS",
		`{"repo":"acme/app","owner":"other"}`:      "GITEA_MCP_ALLOWED_OWNERS",
		`{"title":"closes other/app#1"}`:           "title: the text would close",
		`{"body":"closes other/app#1"}`:            "body: the text would close",
		`{"message":"closes other/app#1"}`:         "message: the text would close",
	} {
		if res := use(r, "echo", args); !res.IsError || !strings.Contains(res.Text, want) {
			t.Errorf("%s gives %+v, want an error with %q", args, res, want)
		}
	}
}

func TestDecodingNeverPanics(t *testing.T) {
	r := registry(t, Options{}, echo())
	names := rapid.SampledFrom(append(forge.Map(echo().Params(), func(p Param) string { return p.Name }), "owner", "name", "index", "branch"))
	var value *rapid.Generator[any]
	nested := rapid.Deferred(func() *rapid.Generator[any] { return value })
	value = rapid.OneOf(
		rapid.SampledFrom([]any{nil, true, "", "[", "[null]", "{}", "://", "#", "Inf"}), rapid.String().AsAny(), rapid.Float64().AsAny(),
		rapid.SliceOfN(nested, 0, 2).AsAny(), rapid.MapOfN(names, nested, 0, 2).AsAny())
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			args, _ := json.Marshal(map[string]any{names.Draw(t, "name"): value.Draw(t, "value")})
			if res := use(r, "echo", string(args)); strings.Contains(res.Text, "failed inside this server") {
				t.Fatalf("%s panics", args)
			}
		}
	})
}

func TestSchemaFollowsTheStruct(t *testing.T) {
	got, err := json.Marshal(echo().Schema())
	for _, want := range []string{
		`"repo":{"type":"string"}`, `"draft":{"type":"boolean"}`, `"limit":{"type":"integer"}`, `"required":["branch"]`,
		`"events":{"type":"array","items":{"type":"string","enum":["push","fork"]}}`,
	} {
		if !strings.Contains(string(got), want) {
			t.Errorf("%s is not in %s (%v)", want, got, err)
		}
	}
}
