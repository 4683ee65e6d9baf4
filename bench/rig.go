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

	stdio  program // gitea-mcp
	lineup         // on the small fixture

	tree      *fixture       // see goTree
	smallTour []*toolFigures // once that section has run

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
	r.lineup, err = r.lineUp(ctx, r.forge.URL, smallPlace())
	return err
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
