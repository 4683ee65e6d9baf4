package chassis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
)

const serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/"

// KubernetesClient returns the [Issuer.Client] for a cluster's ServiceAccount tokens. Empty file
// names stand for the pod's own.
//
// It trusts the cluster's CA alone, and sends the pod's token to the issuer's host alone, over
// HTTPS. Both files are read at each request, since the kubelet replaces them.
//
// Any pod can mint a token for any audience, so give such an issuer [Issuer.Subjects], such as
// "system:serviceaccount:agents:*".
func KubernetesClient(issuerURL, caFile, tokenFile string) *http.Client {
	c := cluster{caFile: cmp.Or(caFile, serviceAccount+"ca.crt"), tokenFile: cmp.Or(tokenFile, serviceAccount+"token")}
	if u, err := url.Parse(issuerURL); err == nil {
		c.host = u.Host
	}
	return &http.Client{Transport: c}
}

type cluster struct{ host, caFile, tokenFile string }

func (c cluster) RoundTrip(req *http.Request) (*http.Response, error) {
	ca, err := os.ReadFile(c.caFile)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(ca) {
		return nil, fmt.Errorf("%s holds no certificate", c.caFile)
	}
	req = req.Clone(req.Context())
	if req.URL.Path == "/openid/v1/jwks" {
		// The API server names one of its own addresses here, and serves the same under the issuer's.
		req.URL.Host, req.Host = c.host, ""
	}
	if req.URL.Scheme == "https" && req.URL.Host == c.host {
		token, err := os.ReadFile(c.tokenFile)
		if err != nil {
			return nil, err
		}
		req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	}
	transport := http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}
	return transport.RoundTrip(req)
}
