package main

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"gitea-mcp/internal/forgetest"
)

// protocolVersion is the newest that all three servers speak.
const protocolVersion = "2025-11-25"

// A program is an MCP server that can be started any number of times.
type program struct {
	label string
	role  role
	path  string
	args  []string
	// env is the whole environment: no setting of the user's may point a server at another forge.
	env  []string
	home string

	bearer string // the static token, over HTTP

	calls func(read) []call
	repo  args // how its tools name the fixture's repository
}

// A server is a running program and the session with it.
type server struct {
	program
	cmd     *exec.Cmd
	session *mcp.ClientSession
	stop    func()

	endpoint string // over HTTP
}

func (p program) with(settings ...string) program {
	p.env = slices.Concat(p.env, settings)
	return p
}

func (p program) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.path, args...)
	cmd.Dir = p.home
	cmd.Env = append([]string{"HOME=" + p.home}, p.env...)
	return cmd
}

// start returns once the server has answered initialize. Its log goes to the
// null device, so it pays for writing one.
func (p program) start(ctx context.Context) (*server, error) {
	s := &server{program: p, cmd: p.command(ctx, p.args...)}
	var transport mcp.Transport = &mcp.CommandTransport{Command: s.cmd}
	kill := func() {} // Closing a stdio session ends its process.
	if p.role == roleHTTP {
		var err error
		if s.endpoint, kill, err = serveHTTP(ctx, s.cmd); err != nil {
			return nil, err
		}
		transport = &mcp.StreamableClientTransport{Endpoint: s.endpoint, HTTPClient: bearerClient(p.bearer), DisableStandaloneSSE: true}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	if err != nil {
		kill()
		return nil, fmt.Errorf("starting %s: %w", p.path, err)
	}
	s.session = session
	s.stop = func() {
		_ = session.Close()
		kill()
	}
	return s, nil
}

// serveHTTP starts `gitea-mcp serve` on a free loopback port and waits until it listens.
func serveHTTP(ctx context.Context, cmd *exec.Cmd) (endpoint string, kill func(), err error) {
	port, err := forgetest.FreePort()
	if err != nil {
		return "", nil, err
	}
	addr := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}

	cmd.Env = append(cmd.Env, fmt.Sprint("GITEA_MCP_PORT=", port))
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	// The pause between tries is short because start-up is timed through here.
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(250 * time.Microsecond) {
		conn, err := net.DialTCP("tcp", nil, addr)
		if err == nil {
			_ = conn.Close()
			break
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			kill()
			return "", nil, fmt.Errorf("gitea-mcp serve does not listen: %w", err)
		}
	}
	return "http://" + addr.String() + "/mcp", kill, nil
}

// bearerClient keeps enough connections open that no caller of a burst has to dial.
func bearerClient(token string) *http.Client {
	return &http.Client{Transport: &oauth2.Transport{
		Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}),
		Base:   &http.Transport{MaxIdleConnsPerHost: 2 * callers},
	}}
}

func (p program) arguments(c call) args {
	if c.ownerWide {
		return c.args
	}
	all := maps.Clone(p.repo)
	maps.Copy(all, c.args)
	return all
}
