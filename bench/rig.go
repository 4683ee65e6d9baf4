package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tiktoken-go/tokenizer"

	"gitea-mcp/internal/forgetest"
)

// A rig is what every section works with: the seeded forge, and a running
// server for each side.
type rig struct {
	options
	forge   *forgetest.Forge
	source  forgetest.Commit // that the fixture starts from
	fixture *fixture

	stdio   program   // gitea-mcp
	peers   []program // those whose binary was given
	sides   []side
	running map[string]*server // by label

	codec    tokenizer.Codec
	cleanups []func()
}

// open may fail half-way, so close must follow in any case.
func (r *rig) open(ctx context.Context) (err error) {
	if r.codec, err = tokenizer.Get(tokenizer.O200kBase); err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "bench-")
	if err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, func() { _ = os.RemoveAll(home) })
	binary := filepath.Join(home, "gitea-mcp")
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "gitea-mcp/cmd/gitea-mcp")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building gitea-mcp: %w\n%s", err, out)
	}

	if r.forge, err = forgetest.Start(ctx); err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, r.forge.Close)
	if r.source, err = goSource(ctx, "net"); err != nil {
		return err
	}
	if r.fixture, err = seed(ctx, r.forge, fullName, r.source); err != nil {
		return fmt.Errorf("seeding the forge: %w", err)
	}

	r.stdio = program{
		label: "stdio",
		role:  roleStdio,
		path:  binary,
		args:  []string{"stdio"},
		env:   []string{"GITEA_BASE_URL=" + r.forge.URL, "GITEA_MCP_DEFAULT_TOKEN=" + r.forge.Bot.Token, "GITEA_MCP_ALLOWED_OWNERS=" + owner},
		home:  home,
		calls: func(q read) []call { return []call{q.ours} },
		repo:  args{"repo": fullName},
	}
	return r.connectSides(ctx)
}

func (r *rig) connectSides(ctx context.Context) error {
	for _, p := range []program{r.stdio, r.http()} {
		if err := r.connect(ctx, p); err != nil {
			return err
		}
	}
	r.sides = append(r.sides, callSide(r.stdio))

	api := rest{bearerClient(r.forge.Bot.Token), r.forge.URL + "/api/v1"}
	for _, p := range knownPeers() {
		given := os.Getenv(p.variable)
		if given == "" {
			r.sides = append(r.sides, api.standIn(p))
			continue
		}
		path, err := filepath.Abs(given)
		if err != nil {
			return err
		}
		program := p.program(path, r.stdio.home, r.forge.URL, r.forge.Bot.Token)
		if err := r.connect(ctx, program); err != nil {
			return fmt.Errorf("%s: %w", p.variable, err)
		}
		r.peers = append(r.peers, program)
	}
	r.sides = append(r.sides, api.directSide())
	return nil
}

func (r *rig) connect(ctx context.Context, p program) error {
	s, err := p.start(ctx)
	if err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, s.stop)
	r.running[p.label] = s
	r.sides = append(r.sides, s.side())
	return nil
}

func (r *rig) close() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}

func (r *rig) http() program {
	bearer := rand.Text()
	p := r.stdio.with("GITEA_MCP_RATE_LIMIT=0", "GITEA_MCP_STATIC_TOKEN="+bearer)
	p.label, p.role, p.args, p.bearer = "HTTP", roleHTTP, []string{"serve"}, bearer
	return p
}

func (r *rig) preset(name string) program {
	p := r.stdio.with("GITEA_MCP_TOOLSETS=" + name)
	p.label = "`" + name + "`"
	return p
}

func (r *rig) programs() []program { return append([]program{r.stdio, r.http()}, r.peers...) }

func (r *rig) tokens(text string) int {
	n, err := r.codec.Count(strings.ToValidUTF8(text, "\uFFFD"))
	if err != nil {
		panic(err) // The codec refuses only invalid UTF-8.
	}
	return n
}
