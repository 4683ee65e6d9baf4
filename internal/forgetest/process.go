package forgetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// supervisor runs a server until its own standard input closes, which the
// kernel sees to even when the parent is killed. It then ends what is left of
// its process group and removes the folder in $0, if one is named.
const supervisor = `
exec 3<&0
"$@" 3<&- &
server=$!
(read -r _ <&3; kill -KILL $server) &
wait $server 2>/dev/null
trap '' TERM
kill 0
[ -z "$0" ] || rm -rf "$0" 2>/dev/null || { sleep 1; rm -rf "$0"; }
`

// A Process is a server that cannot outlive the program that started it.
type Process struct {
	lifeline io.Closer
	exited   chan struct{}
	log      Transcript
}

// Supervise starts the program that cmd describes (its arguments, directory
// and environment). Once that has ended, the folder scratch is removed, unless
// scratch is empty.
func Supervise(cmd *exec.Cmd, scratch string) (*Process, error) {
	p := &Process{exited: make(chan struct{})}
	sh := exec.Command("sh", append([]string{"-c", supervisor, scratch, cmd.Path}, cmd.Args[1:]...)...)
	sh.Dir, sh.Env, sh.Stdout, sh.Stderr = cmd.Dir, cmd.Env, &p.log, &p.log
	sh.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // confines "kill 0", and keeps Ctrl-C from the clean-up
	sh.WaitDelay = time.Second
	var err error
	if p.lifeline, err = sh.StdinPipe(); err != nil {
		return nil, err
	}
	if err := sh.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = sh.Wait() // what went wrong is in the log
		close(p.exited)
	}()
	return p, nil
}

// Stop kills the server and waits until nothing of it is left.
func (p *Process) Stop() {
	_ = p.lifeline.Close() // already closed if the server ended by itself
	<-p.exited
}

// Log returns all that the server has printed.
func (p *Process) Log() string { return p.log.String() }

// AwaitHTTP waits until url answers 200, and gives up if the server ends.
func (p *Process) AwaitHTTP(ctx context.Context, url string) error {
	if err := AwaitHTTP(ctx, url, p.exited); err != nil {
		return fmt.Errorf("%w\n%s", err, p.Log())
	}
	return nil
}

// AwaitHTTP waits until url answers 200, and gives up once exited is closed.
func AwaitHTTP(ctx context.Context, url string, exited <-chan struct{}) error {
	return Poll(ctx, url, func(ctx context.Context) (bool, error) {
		select {
		case <-exited:
			return false, errors.New("the server has exited")
		default:
		}
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return false, err
		}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return false, nil // not listening yet
		}
		return resp.StatusCode == http.StatusOK, resp.Body.Close()
	})
}

// Poll calls done, ever less often, until it reports true or an error, for two
// minutes at most. The error says what was being waited for.
func Poll(ctx context.Context, what string, done func(context.Context) (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for pause := 10 * time.Millisecond; ; pause = min(pause*3/2, 200*time.Millisecond) {
		ok, err := done(ctx)
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
		if ok {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, ctx.Err())
		case <-time.After(pause):
		}
	}
}

// FreePort returns a loopback port that was free a moment ago.
func FreePort() (int, error) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}

// A Transcript collects a program's output, and may be read meanwhile.
type Transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *Transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *Transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
