package e2e

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gitea-mcp/internal/forgetest"
)

// TestScripts runs testdata/*.txtar. The package comment describes the commands.
func TestScripts(t *testing.T) {
	t.Parallel()
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range map[string]func(*script, []string) error{
		"gitea-mcp": (*script).giteaMCP,
		"newrepo":   (*script).newRepo,
		"push":      (*script).push,
		"api":       (*script).api,
		"forgegit":  (*script).forgeGit,
		"capture":   (*script).capture,
		"load":      (*script).load,
		"token":     (*script).token,
		"proxy":     (*script).startProxy,
		"requests":  (*script).requests,
	} {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			s := ts.Value(scriptKey{}).(*script)
			s.TestScript = ts
			if err := command(s, args); !negated {
				ts.Check(err)
			} else if err == nil {
				ts.Fatalf("unexpected success")
			}
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: commands,
		Setup: func(env *testscript.Env) error {
			env.Values[scriptKey{}] = &script{ctx: t.Context()}
			env.Vars = append(env.Vars, settings{"URL": site.URL, "UNIQUE": uniqueName()}.environ()...)
			for _, account := range site.Accounts() {
				env.Setenv(strings.ToUpper(account.Name)+"_TOKEN", account.Token)
			}
			return nil
		},
	})
}

type scriptKey struct{}

// A script is one running .txtar file. Its commands return the failure that "!"
// may expect; a mistake in the script itself is always fatal.
type script struct {
	*testscript.TestScript
	ctx   context.Context
	proxy *forgetest.Proxy
}

func (s *script) giteaMCP(args []string) error {
	err := s.Exec(binary, args...)
	if raced(s.ReadFile("stderr")) {
		s.Fatalf("data race")
	}
	return err
}

func (s *script) newRepo(args []string) error {
	var flags flag.FlagSet
	owner := flags.String("owner", "acme", "")
	variable := flags.String("var", "REPO", "")
	empty := flags.Bool("empty", false, "")
	commits := s.commits(&flags, args)
	if *empty {
		commits = nil
	} else if commits[0].Files == nil {
		commits[0].Files = forgetest.Files{"README.md": "# Sample\n"}
	}
	repo, err := site.NewRepo(s.ctx, *owner+"/"+uniqueName(), commits...)
	s.Check(err)
	s.Setenv(*variable, repo.String())
	s.Setenv(*variable+"_NAME", repo.Name)
	return nil
}

func (s *script) push(args []string) error {
	var flags flag.FlagSet
	repo := flags.String("repo", s.Getenv("REPO"), "")
	commits := s.commits(&flags, args)
	return site.Repo(*repo).Push(s.ctx, commits...)
}

// commits parses "COMMIT [+ COMMIT]...". The first may also set the command's flags.
func (s *script) commits(flags *flag.FlagSet, args []string) []forgetest.Commit {
	var rest []forgetest.Commit
	if i := slices.Index(args, "+"); i >= 0 {
		args, rest = args[:i], s.commits(new(flag.FlagSet), args[i+1:])
	}
	var c forgetest.Commit
	flags.StringVar(&c.Branch, "branch", "", "")
	flags.StringVar(&c.From, "from", "", "")
	flags.StringVar(&c.Message, "m", "", "")
	flags.StringVar(&c.Author, "author", "", "")
	flags.StringVar(&c.Tag, "tag", "", "")
	flags.Func("delete", "", func(path string) error {
		c.Delete = append(c.Delete, path)
		return nil
	})
	args = s.parse(flags, args)
	s.usage(len(args) <= 1, "a commit is [flags] [FOLDER]")
	if len(args) == 1 {
		folder, err := forgetest.ReadFolder(os.DirFS(s.MkAbs(args[0])))
		s.Check(err)
		c.Files, c.Modes = folder.Files, folder.Modes
	}
	return append([]forgetest.Commit{c}, rest...)
}

func (s *script) api(args []string) error {
	var flags flag.FlagSet
	as := flags.String("as", "bot", "")
	until := flags.String("until", "", "")
	args = s.parse(&flags, args)
	s.usage(len(args) == 2 || len(args) == 3, "api [-as USER] [-until REGEXP] METHOD PATH [JSON | @FILE]")
	body := strings.Join(args[2:], "")
	if file, ok := strings.CutPrefix(body, "@"); ok {
		body = s.ReadFile(file)
	}
	account, awaited := s.account(*as), s.regexp(*until)
	var status int
	var reply string
	err := forgetest.Poll(s.ctx, "a reply that matches "+*until, func(ctx context.Context) (_ bool, err error) {
		status, reply, err = account.API(ctx, args[0], args[1], body)
		return awaited.MatchString(reply), err
	})
	fmt.Fprint(s.Stdout(), reply)
	s.Check(err)
	if status >= 400 {
		fmt.Fprintln(s.Stderr(), "status", status)
		return fmt.Errorf("status %d", status)
	}
	return nil
}

func (s *script) forgeGit(args []string) error {
	var flags flag.FlagSet
	repo := flags.String("repo", s.Getenv("REPO"), "")
	args = s.parse(&flags, args)
	out, err := site.Repo(*repo).Git(s.ctx, args...)
	if stdout := s.Stdout(); out != "" {
		fmt.Fprintln(stdout, out)
	}
	return err
}

func (s *script) capture(args []string) error {
	s.usage(len(args) == 2, "capture VAR REGEXP")
	match := s.regexp(args[1]).FindStringSubmatch(s.ReadFile("stdout"))
	if match == nil {
		return fmt.Errorf("no match for %#q in stdout", args[1])
	}
	s.Setenv(args[0], match[min(1, len(match)-1)])
	return nil
}

func (s *script) load(args []string) error {
	s.usage(len(args) == 2, "load VAR FILE")
	s.Setenv(args[0], s.ReadFile(args[1]))
	return nil
}

func (s *script) token(args []string) error {
	s.usage(len(args) >= 3, "token VAR USER SCOPE...")
	token, err := s.account(args[1]).NewToken(s.ctx, args[2:]...)
	s.Setenv(args[0], token)
	return err
}

func (s *script) startProxy(args []string) error {
	s.usage(len(args) == 0 || len(args) == 3, "proxy [STATUS METHOD PART | cut METHOD PART]")
	if s.proxy == nil {
		s.proxy = site.NewProxy()
		s.Defer(s.proxy.Close)
	}
	s.Setenv("GITEA_BASE_URL", s.proxy.URL)
	switch {
	case len(args) == 0:
		s.proxy.SetHook(nil)
	case args[0] == "cut":
		s.proxy.SetHook(forgetest.On(args[1], args[2], forgetest.Cut))
	default:
		status, err := strconv.Atoi(args[0])
		s.Check(err)
		s.proxy.SetHook(forgetest.On(args[1], args[2], forgetest.Fail(status)))
	}
	return nil
}

func (s *script) requests(args []string) error {
	s.usage(len(args) == 0 && s.proxy != nil, "requests, after proxy")
	stdout := s.Stdout()
	for _, request := range s.proxy.Take() {
		fmt.Fprintln(stdout, request)
	}
	return nil
}

func (s *script) account(name string) *forgetest.Account {
	accounts := site.Accounts()
	i := slices.IndexFunc(accounts, func(a *forgetest.Account) bool { return a.Name == name })
	s.usage(i >= 0, "USER is admin, owner, bot, alice or mallory")
	return accounts[i]
}

// regexp compiles a pattern as testscript's stdout does: ^ and $ match at lines.
func (s *script) regexp(pattern string) *regexp.Regexp {
	re, err := regexp.Compile("(?m)" + pattern)
	s.Check(err)
	return re
}

func (s *script) parse(flags *flag.FlagSet, args []string) []string {
	flags.SetOutput(io.Discard)
	s.Check(flags.Parse(args))
	return flags.Args()
}

func (s *script) usage(ok bool, usage string) {
	if !ok {
		s.Fatalf("usage: %s", usage)
	}
}
