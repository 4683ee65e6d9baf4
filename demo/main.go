// Demo runs gitea-mcp in front of a throwaway Gitea that holds a sample project.
// It makes a few calls, says how to connect a client, and runs until it is
// interrupted. Start it with "make demo".
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"

	"gitea-mcp/internal/forgetest"
)

const invitation = `
Now try it from your own client. For Claude Code:

  claude mcp add --transport http gitea-demo %[1]s --header "Authorization: Bearer %[2]s"

For a client that takes JSON:

  {"mcpServers": {"gitea-demo": {"type": "http", "url": "%[1]s", "headers": {"Authorization": "Bearer %[2]s"}}}}

Or give a client only %[1]s, and sign in as %[5]s when it opens the browser.

Then ask: Review the open pull request of %[3]s.

Watch at %[4]s/user/login?redirect_to=/%[3]s as %[5]s, password %[6]s

Ctrl-C stops both servers and removes their data.
`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("give the path of the gitea-mcp binary, or run make demo")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := demo(ctx, args[0]); ctx.Err() == nil {
		return err
	}
	return nil
}

func demo(ctx context.Context, binary string) error {
	fmt.Println("Starting a throwaway Gitea. The first run downloads it, which can take a minute.")
	forge, err := forgetest.Start(ctx)
	if err != nil {
		return err
	}
	defer forge.Close()
	repo, err := seed(ctx, forge)
	if err != nil {
		return err
	}
	runner, err := repo.NewRunner(ctx)
	if err != nil {
		return err
	}
	go runner.Serve(ctx, func(*forgetest.Task) (passed bool, log string) {
		return true, "This runner is simulated: it runs nothing, and passes every job."
	})

	port, err := forgetest.FreePort()
	if err != nil {
		return err
	}
	url, bearer := "http://127.0.0.1:"+strconv.Itoa(port), rand.Text()
	serve := exec.Command(binary, "serve")
	serve.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"GITEA_BASE_URL=" + forge.URL,
		"GITEA_MCP_DEFAULT_TOKEN=" + forge.Bot.Token,
		"GITEA_MCP_STATIC_TOKEN=" + bearer,
		"GITEA_MCP_ALLOWED_OWNERS=acme",
		"GITEA_MCP_PORT=" + strconv.Itoa(port),
	}
	signIn, err := forge.SignIn(ctx, url)
	if err != nil {
		return err
	}
	for name, value := range signIn {
		serve.Env = append(serve.Env, name+"="+value)
	}
	server, err := forgetest.Supervise(serve, "")
	if err != nil {
		return err
	}
	defer server.Stop()
	if err := server.AwaitHTTP(ctx, url+"/healthz"); err != nil {
		return err
	}

	fmt.Printf("Gitea is at %s, and gitea-mcp at %s/mcp. An agent fixes two bugs, and may merge only one:\n", forge.URL, url)
	if err := tour(ctx, url+"/mcp", bearer); err != nil {
		return err
	}
	fmt.Printf(invitation, url+"/mcp", bearer, sampleRepo, forge.URL, forge.Alice.Name, forge.Alice.Password)
	<-ctx.Done()
	return nil
}
