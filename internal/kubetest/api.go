package kubetest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

// connect trusts the certificate that the API server writes as it starts.
func (c *Cluster) connect() error {
	ca, err := os.ReadFile(c.CAFile)
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(ca) {
		return errors.New("the API server has not written its certificate")
	}
	c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	return nil
}

// Do sends a request as the administrator, with a body of YAML or JSON, and
// decodes the answer into reply unless that is nil. A refusal is an error.
func (c *Cluster) Do(ctx context.Context, method, path, body string, reply any) error {
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.adminToken)
	req.Header.Set("Content-Type", "application/yaml")
	resp, err := c.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, answer)
	}
	if err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(answer, reply)
}

// A ServiceAccount has no rights but those that every one has.
type ServiceAccount struct {
	Subject string // the "sub" of its tokens

	cluster *Cluster
	path    string
}

// NewServiceAccount makes an account in the namespace default.
func (c *Cluster) NewServiceAccount(ctx context.Context, name string) (ServiceAccount, error) {
	return c.newServiceAccount(ctx, "default", name)
}

// NewServiceAccountIn makes an account, and its namespace if that is missing.
func (c *Cluster) NewServiceAccountIn(ctx context.Context, namespace, name string) (ServiceAccount, error) {
	created := c.Do(ctx, http.MethodPost, "/api/v1/namespaces", fmt.Sprintf("metadata: {name: %q}", namespace), nil)
	account, err := c.newServiceAccount(ctx, namespace, name)
	if err != nil {
		return account, errors.Join(created, err)
	}
	return account, nil
}

func (c *Cluster) newServiceAccount(ctx context.Context, namespace, name string) (ServiceAccount, error) {
	accounts := "/api/v1/namespaces/" + namespace + "/serviceaccounts"
	account := ServiceAccount{Subject: "system:serviceaccount:" + namespace + ":" + name, cluster: c, path: accounts + "/" + name}
	return account, c.Do(ctx, http.MethodPost, accounts, fmt.Sprintf("metadata: {name: %q}", name), nil)
}

// Token mints a token as the kubelet does. The token that a pod gets unasked
// has the cluster's URL as its audience.
func (a ServiceAccount) Token(ctx context.Context, audience string) (string, error) {
	var reply struct{ Status struct{ Token string } }
	err := a.cluster.Do(ctx, http.MethodPost, a.path+"/token", fmt.Sprintf("spec: {audiences: [%q]}", audience), &reply)
	return reply.Status.Token, err
}
