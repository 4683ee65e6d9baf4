package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

const minStaticToken = 16

// WaysIn names the ways in that are on.
func (s *Settings) WaysIn() []string {
	var ways []string
	for _, way := range []struct {
		name string
		on   bool
	}{
		{"static", s.StaticToken.IsSet()},
		{"oidc", s.IssuerURL != ""},
		{"kubernetes", s.KubernetesOff() == ""},
		{"signin", s.SignsIn()},
		{"passthrough", *s.Passthrough},
		{"anonymous", s.AllowAnonymous},
	} {
		if way.on {
			ways = append(ways, way.name)
		}
	}
	return ways
}

// WantsKubernetes reports whether ServiceAccount tokens are meant to get in.
func (s *Settings) WantsKubernetes() bool {
	return s.K8sIssuerURL != "" || s.K8sAudience != "" || len(s.K8sSubjects) > 0
}

// KubernetesOff says why ServiceAccount tokens do not get in, or is empty if they do.
func (s *Settings) KubernetesOff() string {
	var missing []string
	if s.K8sIssuerURL == "" {
		missing = append(missing, "K8S_ISSUER_URL")
	}
	if s.K8sAudience == "" {
		missing = append(missing, "K8S_MCP_AUDIENCE")
	}
	if len(s.K8sSubjects) == 0 { // any pod can mint a token for any audience
		missing = append(missing, "K8S_MCP_SUBJECTS")
	}
	if len(missing) == 0 {
		return ""
	}
	return "ServiceAccount tokens are refused until you set " + strings.Join(missing, " and ")
}

// HasMetadata reports whether clients are told where to sign in.
func (s *Settings) HasMetadata() bool {
	return (s.IssuerURL != "" || s.SignsIn()) && s.ResourceURL != ""
}

func (s *Settings) checkStaticToken() error {
	const cure = "make one with `openssl rand -hex 32`"
	return s.StaticToken.settle("GITEA_MCP_STATIC_TOKEN", s.StaticTokenFile, s.warn, func(setting, token string) error {
		switch err := checkToken(setting, token); {
		case err != nil:
			return err
		case len(token) < minStaticToken:
			return fmt.Errorf("GITEA_MCP_STATIC_TOKEN (--static-token) is shorter than %d characters: %s", minStaticToken, cure)
		case token == s.Token.Reveal():
			return errors.New("GITEA_MCP_STATIC_TOKEN (--static-token) is the service token, with which callers could go around this server: " + cure)
		}
		return nil
	})
}

func (s *Settings) checkIssuers() error {
	if err := checkIssuerURL(&s.IssuerURL); err != nil {
		return fmt.Errorf("DEX_ISSUER_URL (--issuer-url) %w, such as https://dex.example.com", err)
	}
	if err := checkIssuerURL(&s.K8sIssuerURL); err != nil {
		return fmt.Errorf("K8S_ISSUER_URL (--k8s-issuer-url) %w, such as https://kubernetes.default.svc.cluster.local", err)
	}
	switch {
	case s.IssuerURL != "" && s.Audience == "":
		return errors.New("DEX_ISSUER_URL is set without MCP_AUDIENCE (--audience), so tokens meant for any other service would get in: " +
			"set it to this server's client id at the issuer")
	case s.IssuerURL != "" && strings.TrimSuffix(s.IssuerURL, "/") == strings.TrimSuffix(s.K8sIssuerURL, "/"):
		return errors.New("DEX_ISSUER_URL and K8S_ISSUER_URL name the same issuer: keep one")
	case s.JWKSRefresh <= 0:
		return errors.New("GITEA_MCP_JWKS_REFRESH (--jwks-refresh) must be more than zero, such as 1h")
	case s.IssuerRetry <= 0:
		return errors.New("GITEA_MCP_ISSUER_RETRY (--issuer-retry) must be more than zero, such as 30s")
	}
	return nil
}

// checkIssuerURL keeps the spelling, which tokens are compared with, but takes
// the address of the discovery document for the issuer's own.
func checkIssuerURL(address *string) error {
	if *address = strings.TrimSuffix(strings.TrimSpace(*address), "/.well-known/openid-configuration"); *address == "" {
		return nil
	}
	_, err := siteRoot(*address, "")
	return err
}

func (s *Settings) checkWaysIn() error {
	chosen := s.StaticToken.IsSet() || s.IssuerURL != "" || s.WantsKubernetes() || s.SignsIn()
	if !chosen && s.Passthrough == nil && (s.Audience != "" || len(s.Subjects) > 0) {
		// The operator means to name who gets in, and pass-through would let in every account.
		return errors.New("MCP_AUDIENCE or MCP_SUBJECTS is set without DEX_ISSUER_URL (--issuer-url): give the issuer's address, or unset them")
	}
	s.Passthrough = cmp.Or(s.Passthrough, new(!chosen))

	lends := s.StaticToken.IsSet() || s.IssuerURL != "" || s.KubernetesOff() == "" || s.AllowAnonymous
	switch {
	case !chosen && !*s.Passthrough && !s.AllowAnonymous:
		return errors.New("GITEA_MCP_PASSTHROUGH (--passthrough) is off and no other way in is set, so no caller could get in: " +
			"switch it on, or set GITEA_MCP_STATIC_TOKEN or DEX_ISSUER_URL")
	case !lends:
		return nil
	case s.Token.IsSet() && len(s.AllowedOwners) == 0:
		return errors.New("GITEA_MCP_ALLOWED_OWNERS (--allowed-owners) is not set, and callers would act with the service token: " +
			"list the users and organisations they may reach, or * for all")
	}
	return s.needServiceToken()
}
