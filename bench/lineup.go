package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// A lineup is every side, ready to read one repository.
type lineup struct {
	sides   []side
	peers   []program          // those whose binary was given
	running map[string]*server // by label
}

// lineUp starts servers that reach the forge at that address, and run until the rig is closed.
func (r *rig) lineUp(ctx context.Context, forgeURL string, at place) (lineup, error) {
	l := lineup{running: map[string]*server{}}
	connect := func(p program) error {
		s, err := p.start(ctx)
		if err == nil {
			r.cleanups = append(r.cleanups, s.stop)
			l.running[p.label], l.sides = s, append(l.sides, s.side())
		}
		return err
	}
	aimed := func(p program) program {
		p.repo = args{"repo": at.fullName()}
		return p.with("GITEA_BASE_URL=" + forgeURL)
	}
	for _, p := range []program{r.stdio, r.http()} {
		if err := connect(aimed(p)); err != nil {
			return l, err
		}
	}
	l.sides = append(l.sides, callSide(aimed(r.stdio)))

	api := rest{bearerClient(r.forge.Bot.Token), forgeURL + "/api/v1"}
	for _, p := range knownPeers() {
		given := os.Getenv(p.variable)
		if given == "" {
			l.sides = append(l.sides, api.standIn(p))
			continue
		}
		path, err := filepath.Abs(given)
		if err != nil {
			return l, err
		}
		program := p.program(path, r.stdio.home, forgeURL, r.forge.Bot.Token, at)
		if err := connect(program); err != nil {
			return l, fmt.Errorf("%s: %w", p.variable, err)
		}
		l.peers = append(l.peers, program)
	}
	l.sides = append(l.sides, api.directSide(at))
	return l, nil
}
