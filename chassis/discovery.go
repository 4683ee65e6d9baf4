package chassis

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// discovery is what an issuer says of itself.
type discovery struct {
	Issuer string `json:"issuer"`
	Keys   string `json:"jwks_uri"`
}

// A fetchError has a summary that anyone may see, and a cause, which may hold addresses.
type fetchError struct {
	summary string
	cause   error
	status  int
}

func (e *fetchError) Error() string { return e.summary + ": " + e.cause.Error() }

// fetchKeys asks where the keys are only if that is not known. It returns what is known even when it fails.
func (i *issuer) fetchKeys(ctx context.Context, known discovery) (discovery, *keySet, *fetchError) {
	if known.Keys == "" {
		var found discovery
		if err := i.get(ctx, strings.TrimSuffix(i.URL, "/")+"/.well-known/openid-configuration", &found); err != nil {
			return known, nil, err
		}
		if !sameIssuer(found.Issuer, i.URL) {
			return known, nil, &fetchError{summary: "the issuer goes by another name", cause: fmt.Errorf("it calls itself %.200q", found.Issuer)}
		}
		if strings.HasPrefix(i.URL, "https:") && !strings.HasPrefix(found.Keys, "https:") {
			return known, nil, &fetchError{summary: "the issuer's keys are not served over HTTPS", cause: fmt.Errorf("jwks_uri is %.200q", found.Keys)}
		}
		known = found
	}
	var set struct{ Keys []json.RawMessage }
	if err := i.get(ctx, known.Keys, &set); err != nil {
		if err.status == http.StatusNotFound { // they have moved
			known.Keys = ""
		}
		return known, nil, err
	}
	keys := newKeySet(set.Keys)
	if len(keys.keys) == 0 {
		return known, nil, &fetchError{summary: "the issuer has no public signing key", cause: errors.New("give the provider an RSA or EC key to sign with")}
	}
	return known, keys, nil
}

func (i *issuer) get(ctx context.Context, url string, reply any) *fetchError {
	const nonsense = "the issuer's answer is not OpenID Connect"
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return &fetchError{summary: nonsense, cause: err}
	}
	req.Header.Set("Accept", "application/json, application/jwk-set+json") // Kubernetes insists on the second
	resp, err := cmp.Or(i.Client, http.DefaultClient).Do(req)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return &fetchError{summary: "the issuer's certificate is not trusted", cause: err}
	}
	if err != nil {
		return &fetchError{summary: "the issuer cannot be reached", cause: err}
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return &fetchError{fmt.Sprintf("the issuer answers %d", resp.StatusCode), errors.New(url), resp.StatusCode}
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(reply); err != nil {
		return &fetchError{summary: nonsense, cause: err}
	}
	return nil
}

// Check fetches the issuer's keys once, to say why that fails. Its error may hold addresses.
func (i Issuer) Check(ctx context.Context) error {
	if _, _, err := (&issuer{Issuer: i}).fetchKeys(ctx, discovery{}); err != nil {
		return err
	}
	return nil
}
