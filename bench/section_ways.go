package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"gitea-mcp/chassis/chassistest"
)

// pingsInRound makes up for the differences being a few microseconds.
const pingsInRound = 200

// A way is one way into the server.
type way struct {
	label    string
	settings []string // turn it on
	token    string
}

func waysIn() section {
	return section{name: "ways", title: "The cost of each way in", run: measureWays}
}

// measureWays uses one process for all ways, since two differ by more than the ways do.
func measureWays(ctx context.Context, r *rig, rep *report) error {
	issuer := chassistest.NewIssuer()
	defer issuer.Close()
	p := r.http()
	ways := []way{
		{"anonymous", []string{"GITEA_MCP_ALLOW_ANONYMOUS=true"}, ""}, // the first is the floor
		{"static", nil, p.bearer},
		{
			"JWT", []string{"DEX_ISSUER_URL=" + issuer.URL, "MCP_AUDIENCE=bench"},
			issuer.Token(chassistest.Claims{Subject: "1", Username: "alice", Audience: "bench"}),
		},
		{"pass-through", []string{"GITEA_MCP_PASSTHROUGH=true"}, r.forge.Alice.Token},
	}
	signIn, err := r.forge.SignIn(ctx, "https://mcp.example.com")
	if err != nil {
		return err
	}
	for name, value := range signIn {
		p = p.with(name + "=" + value)
	}
	for _, w := range ways {
		p = p.with(w.settings...)
	}
	s, err := p.start(ctx)
	if err != nil {
		return err
	}
	defer s.stop()

	signedIn, err := r.forge.Alice.SignInAt(ctx, strings.TrimSuffix(s.endpoint, "/mcp"))
	if err != nil {
		return err
	}
	ways = append(ways, way{label: "sign-in", token: signedIn})
	var all timings
	for _, w := range ways {
		all = append(all, &timing{label: w.label, role: roleHTTP, trial: ping(s.endpoint, w.token)})
	}
	all.interleave(ctx, r.rounds*pingsInRound)
	rep.noteFailures("ways in", all)
	for _, side := range all[1 : len(all)-1] {
		rep.judge("way in, "+side.label, all, addsUnder(200*time.Microsecond, side, all[0]))
	}
	rep.judge("way in, sign-in", all, addsUnder(200*time.Microsecond, all[len(all)-1], all[1]))
	rep.paragraph("Milliseconds for a whole `ping` over HTTP, warm: the median of %d requests, and the quartiles.", r.rounds*pingsInRound)
	rep.table([][]string{all.header(), all.row("`ping`", (*timing).toTheMicrosecond), all.row("99th percentile", func(t *timing) string {
		return fmt.Sprintf("%.3f", millis(t.quantile(0.99)))
	})})
	return nil
}

// ping does without an MCP client, whose own work would drown the differences.
func ping(endpoint, token string) trial {
	return func(ctx context.Context) (time.Duration, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		if err != nil {
			return 0, err
		}
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Accept", "application/json, text/event-stream")
		req.Header.Set("MCP-Protocol-Version", protocolVersion)
		if token != "" {
			req.Header.Set("Authorization", "Bearer "+token)
		}
		start := time.Now()
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return 0, err
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		took := time.Since(start)
		if !strings.Contains(string(body), `"result":`) {
			return 0, fmt.Errorf("ping: %s: %s", resp.Status, body)
		}
		return took, err
	}
}
