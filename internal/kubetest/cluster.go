// Package kubetest runs a real Kubernetes API server with its etcd on loopback,
// for tests. It has no nodes and no controllers: it stores objects, applies
// RBAC and mints ServiceAccount tokens, and runs no pod.
package kubetest

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"gitea-mcp/internal/forgetest"
)

// A Cluster is one API server. The zero value is a cluster that has not
// started, which costs nothing, so the tests of a package can share one.
type Cluster struct {
	URL    string // of the API server, and the issuer of its tokens
	CAFile string

	adminToken string
	client     *http.Client

	once      sync.Once
	err       error
	dir       string
	processes []*forgetest.Process
}

// Start returns once the cluster is ready. Only the first call starts it, and
// Close must follow even if it fails.
func (c *Cluster) Start() error {
	c.once.Do(func() { c.err = c.start(context.Background()) })
	return c.err
}

// Close stops what was started, and removes its files.
func (c *Cluster) Close() {
	for _, p := range slices.Backward(c.processes) {
		p.Stop()
	}
	_ = os.RemoveAll(c.dir) // left only if no process started
}

func (c *Cluster) start(ctx context.Context) (err error) {
	if c.dir, err = os.MkdirTemp("", "kubetest-"); err != nil {
		return err
	}
	etcd, err := c.startEtcd(ctx)
	if err != nil {
		return err
	}
	return c.startAPIServer(ctx, etcd)
}

func (c *Cluster) startEtcd(ctx context.Context) (url string, err error) {
	port, err := forgetest.FreePort()
	if err != nil {
		return "", err
	}
	url = fmt.Sprint("http://127.0.0.1:", port)
	etcd, err := c.run(ctx, "etcd", "--data-dir=etcd",
		"--listen-client-urls="+url, "--advertise-client-urls="+url, "--listen-peer-urls=http://127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return url, etcd.AwaitHTTP(ctx, url+"/health")
}

func (c *Cluster) startAPIServer(ctx context.Context, etcd string) error {
	if err := c.writeCredentials(); err != nil {
		return err
	}
	port, err := forgetest.FreePort()
	if err != nil {
		return err
	}
	c.URL, c.CAFile = fmt.Sprint("https://127.0.0.1:", port), filepath.Join(c.dir, "apiserver.crt")
	server, err := c.run(ctx, "kube-apiserver", "--etcd-servers="+etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", port), "--cert-dir=.",
		"--endpoint-reconciler-type=none", // it refuses a loopback address
		"--service-account-issuer="+c.URL, "--service-account-key-file=sa.key", "--service-account-signing-key-file=sa.key",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC")
	if err != nil {
		return err
	}
	// A fresh server reports ready a moment before it has made its namespaces.
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		var last error
		if err := forgetest.Poll(ctx, "kube-apiserver", func(ctx context.Context) (bool, error) {
			if last = c.connect(); last == nil {
				last = c.Do(ctx, http.MethodGet, path, "", nil)
			}
			return last == nil, nil
		}); err != nil {
			return fmt.Errorf("%w\n%s", errors.Join(err, last), server.Log())
		}
	}
	return nil
}

// writeCredentials makes the key that signs tokens, and the administrator.
func (c *Cluster) writeCredentials() error {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	c.adminToken = rand.Text()
	return errors.Join(
		os.WriteFile(filepath.Join(c.dir, "sa.key"), pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}), 0o600),
		os.WriteFile(filepath.Join(c.dir, "tokens.csv"), []byte(c.adminToken+",admin,1,system:masters\n"), 0o600))
}

// run starts a pinned program in the cluster's folder. It gets no environment
// but PATH, since etcd takes settings from there.
func (c *Cluster) run(ctx context.Context, name string, args ...string) (*forgetest.Process, error) {
	path, err := forgetest.Tool(ctx, name)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = c.dir, []string{"PATH=" + os.Getenv("PATH")}
	p, err := forgetest.Supervise(cmd, c.dir)
	if err == nil {
		c.processes = append(c.processes, p)
	}
	return p, err
}
