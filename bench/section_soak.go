package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"gitea-mcp/internal/forgetest"
)

const (
	replicaCallers = 64
	writeEvery     = 4 // calls
	soakRepo       = owner + "/soak"

	soakCacheMB   = 32
	memorySamples = 10
	warmUpSamples = 2
	flatWithinMB  = 10
)

func soak() section {
	return section{name: "soak", rows: []string{"soak_restart", "soak_memory"}, title: "Soak", run: func(ctx context.Context, r *rig, rep *report) error {
		if r.only.has("soak", "soak_restart") {
			if err := restartUnderLoad(ctx, r, rep); err != nil {
				return err
			}
		}
		if r.only.has("soak", "soak_memory") {
			return memoryOverTime(ctx, r, rep)
		}
		return nil
	}}
}

// soakRead is the nth read of a mix in which every call needs the forge, though
// most need only a branch's head, which callers at once share.
func soakRead(ctx context.Context, s *server, f *fixture, n int) error {
	q := []func() read{smallPlace().fileSmall, smallPlace().dirList, smallPlace().fileSmall, smallPlace().commitList}[n%4]()
	if n%101 == 0 {
		q = smallPlace().issueGet()
	}
	_, _, err := s.side().time(ctx, q, f)
	return err
}

// A load is callers that read and write without pause, and what came of their calls.
type load struct {
	mu           sync.Mutex
	calls        int
	failures     []error
	acknowledged []string // the text of each write
}

func (l *load) run(ctx context.Context, s *server, f *fixture) (stop func()) {
	var running sync.WaitGroup
	var begun atomic.Int64
	var stopped atomic.Bool
	for range replicaCallers {
		running.Go(func() {
			for !stopped.Load() && ctx.Err() == nil {
				n := int(begun.Add(1))
				if n%writeEvery != 0 {
					l.record("", soakRead(ctx, s, f, n/writeEvery))
					continue
				}
				text := fmt.Sprintf("Write %d.", n)
				_, err := s.send(ctx, call{tool: "issue_comment", args: args{"repo": soakRepo, "number": 1, "body": text}})
				l.record(text, err)
			}
		})
	}
	return func() {
		stopped.Store(true)
		running.Wait()
	}
}

func (l *load) record(written string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls++
	if err != nil {
		l.failures = append(l.failures, err)
	} else if written != "" {
		l.acknowledged = append(l.acknowledged, written)
	}
}

// await returns once that many more calls have ended.
func (l *load) await(ctx context.Context, calls int) error {
	ended := func() int {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.calls
	}
	goal := ended() + calls
	return forgetest.Poll(ctx, "calls to end", func(context.Context) (bool, error) { return ended() >= goal, nil })
}

func restartUnderLoad(ctx context.Context, r *rig, rep *report) error {
	if _, err := r.forge.NewRepo(ctx, soakRepo); err != nil {
		return err
	}
	if err := arrange(ctx, request{r.forge.Bot, http.MethodPost, "repos/" + soakRepo + "/issues", `{"title":"Soak"}`}); err != nil {
		return err
	}
	p, b := r.http(), &balancer{next: http.Transport{MaxIdleConnsPerHost: replicaCallers}}
	for i := range b.replicas {
		replica, err := p.start(ctx)
		if err != nil {
			return err
		}
		b.replicas[i].Store(replica)
		defer func() { b.replicas[i].Load().stop() }()
	}
	front := b.listen()
	defer front.Close()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(ctx,
		&mcp.StreamableClientTransport{Endpoint: front.URL, HTTPClient: bearerClient(p.bearer), DisableStandaloneSSE: true},
		&mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	if err != nil {
		return err
	}
	defer session.Close()

	var l load
	stop := l.run(ctx, &server{program: p, session: session}, r.fixture)
	err = restart(ctx, &b.replicas[0], func() error { return l.await(ctx, 50*r.rounds) })
	if stop(); err != nil {
		return err
	}
	_, stored, err := r.forge.Bot.API(ctx, http.MethodGet, "repos/"+soakRepo+"/issues/1/comments", "")
	if err != nil {
		return err
	}
	once := len(slices.DeleteFunc(slices.Clone(l.acknowledged), func(text string) bool { return strings.Count(stored, text) != 1 }))

	const subject = "a replica restarts under load"
	rep.paragraph("%d callers made %d calls to two replicas while one was stopped with SIGTERM and started again. The balancer passed %d calls on to the other, and %d failed.",
		replicaCallers, l.calls, b.passedOn.Load(), len(l.failures))
	rep.noteFailures(subject, timings{{label: p.label, role: p.role, err: errors.Join(l.failures...)}})
	rep.verdicts = append(rep.verdicts,
		verdict{subject, "no failed call", fmt.Sprintf("%d of %d", len(l.failures), l.calls), len(l.failures) == 0},
		verdict{subject, "every acknowledged write is in the forge once", fmt.Sprintf("%d of %d", once, len(l.acknowledged)), once > 0 && once == len(l.acknowledged)})
	return nil
}

// restart stops a replica and starts another in its place, with a spell of load before, between and after.
func restart(ctx context.Context, replica *atomic.Pointer[server], spell func() error) error {
	old := replica.Load()
	if err := spell(); err != nil {
		return err
	}
	if err := old.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	if err := errors.Join(old.cmd.Wait(), spell()); err != nil {
		return fmt.Errorf("after SIGTERM: %w", err)
	}
	fresh, err := old.start(ctx)
	if err != nil {
		return err
	}
	replica.Swap(fresh).stop()
	return spell()
}

func memoryOverTime(ctx context.Context, r *rig, rep *report) error {
	s, err := r.http().with(fmt.Sprint("GITEA_MCP_CACHE_MB=", soakCacheMB)).start(ctx)
	if err != nil {
		return err
	}
	defer s.stop()
	between, start := 500*r.rounds, time.Now()
	header, row := []string{"after calls"}, []string{"resident MB"}
	var samples []float64
	for len(samples) < memorySamples {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(2 * callers)
		for n := 0; n < between && ctx.Err() == nil; n++ {
			group.Go(func() error { return soakRead(ctx, s, r.fixture, n) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		resident, err := s.memoryMB("VmRSS")
		if err != nil {
			return err
		}
		samples = append(samples, resident)
		header, row = append(header, fmt.Sprint(len(samples)*between)), append(row, fmt.Sprintf("%.0f", resident))
	}
	rep.paragraph("One server with `GITEA_MCP_CACHE_MB=%d` answered %d reads from %d callers in %.0f s.", soakCacheMB, memorySamples*between, 2*callers, time.Since(start).Seconds())
	rep.table([][]string{header, row})

	const bound = 1.5*soakCacheMB + 100
	subject := fmt.Sprintf("memory over %d calls", memorySamples*between)
	growth, most := slices.Max(samples[warmUpSamples:])-slices.Max(samples[:warmUpSamples]), slices.Max(samples)
	rep.verdicts = append(rep.verdicts,
		verdict{subject, fmt.Sprintf("grows under %d MB after the first %d", flatWithinMB, warmUpSamples*between), fmt.Sprintf("%+.1f MB", growth), growth < flatWithinMB},
		verdict{subject, fmt.Sprintf("under 1.5× the cache + 100 MB, which is %.0f MB", bound), fmt.Sprintf("%.0f MB", most), most < bound})
	return nil
}
