package toolkit

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
	"gitea-mcp/internal/policy"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line, parsed later, may name another
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// registry allows only acme. Its calls carry no token, so no request can leave.
func registry(t rapid.TB, o Options, tools ...Tool) *Registry {
	var err error
	o.Owners, _ = policy.ParseOwners([]string{"acme"})
	if o.Forge, err = forge.New(forge.Options{URL: "https://git.example.com/sub"}); err != nil {
		t.Fatal(err)
	}
	r, err := NewRegistry(tools, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func use(r *Registry, tool, args string) Result {
	ctx := WithCaller(context.Background(), Caller{Name: "alice", Fingerprint: "f00d", Service: true})
	return r.Call(ctx, tool, json.RawMessage(args))
}

func giving[Out any](out Out) Func[struct{}, Out] {
	return func(context.Context, Env, struct{}) (Out, error) { return out, nil }
}

func catalogue() []Tool {
	f := giving(Receipt{Number: 1})
	tools := Default("code", Read("get", "", f).Lean(), Write("put", "", f))
	tools = append(tools, OptIn("wiki", Read("page", "", f))...)
	return append(tools, OptIn("admin", Destroy("drop", "", f))...)
}

func TestToolsetsSelectTools(t *testing.T) {
	for list, want := range map[string]string{
		"": "get put", "default": "get put", "lean": "get", "all": "get put page", "all admin": "get put page drop +admin",
		"lean Wiki": "get page", "-put": "get", "-code all": "page", "drop": "drop", "admin -drop get": "get +admin", "admin lean -admin": "get",
	} {
		r := registry(t, Options{Toolsets: strings.Fields(list)}, catalogue()...)
		on := forge.Map(r.Tools(), func(t Tool) string { return t.Name })
		if r.env.Admin {
			on = append(on, "+admin")
		}
		if got := strings.Join(on, " "); got != want {
			t.Errorf("%q selects %q, want %q", list, got, want)
		}
	}
	_, err := NewRegistry(catalogue(), Options{Toolsets: []string{"wikis"}})
	if err == nil || !strings.Contains(err.Error(), `GITEA_MCP_TOOLSETS: "wikis"`) || !strings.Contains(err.Error(), "code, wiki, admin") {
		t.Errorf("an unknown name: %v", err)
	}
}

func TestPanicFailsOneCallAndTellsOnlyTheLog(t *testing.T) {
	var log strings.Builder
	r := registry(t, Options{Log: slog.New(slog.NewTextHandler(&log, nil))}, append(catalogue(),
		Read("own", "", func(context.Context, Env, struct{}) (Receipt, error) { panic("inner detail") }),
		Read("part", "", func(context.Context, Env, struct{}) (Receipt, error) {
			return Receipt{}, parallel.Run(func() error { panic("inner detail") })
		}))...)
	for _, tool := range []string{"own", "part"} {
		log.Reset()
		if res := use(r, tool, ""); !res.IsError || strings.Contains(res.Text, "inner detail") || !strings.Contains(log.String(), "inner detail") {
			t.Errorf("%s: %+v, log %s", tool, res, &log)
		}
		if res := use(r, "put", "{}"); res.Text != `{"number":1}` {
			t.Errorf("the next call: %+v", res)
		}
	}
}

func TestCallLogsOneLineWithoutContent(t *testing.T) {
	var log strings.Builder
	r := registry(t, Options{Log: slog.New(slog.NewTextHandler(&log, nil))}, echo())
	for args, want := range map[string]string{
		`{"repo":"app","body":"secret"}`:   "repo=acme/app outcome=ok",
		`{"repo":"other/app"}`:             "repo=other/app outcome=refused",
		`{"repo":"app","number":"secret"}`: "repo=acme/app outcome=error",
		`{"repo":"secret\nINFO forged"}`:   "outcome=error",
	} {
		log.Reset()
		use(r, "echo", args)
		line := `^time=\S+ level=INFO msg="mcp tool called" tool=echo caller=alice token_fp=f00d ` + want + ` ms=\d+\n$`
		if !regexp.MustCompile(line).MatchString(log.String()) {
			t.Errorf("%s logs %q", args, &log)
		}
	}
}

func TestPartialWriteSaysWhichPartWasMade(t *testing.T) {
	var s Steps
	never := func() error { return errors.New("must not run") }
	s.Did("opened #%d", 7)
	s.Do(false, "assignees", never)
	s.Do(true, "labels", func() error { return nil })
	s.Do(true, "reviewers", func() error { return errors.New("no such user") })
	s.Do(true, "comment", never)
	if want := "done: opened #7; labels. Not done: reviewers, and what follows it: no such user"; s.Err().Error() != want {
		t.Errorf("got %v", s.Err())
	}
}
