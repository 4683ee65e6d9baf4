package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/alecthomas/kong"

	"gitea-mcp/internal/gate"
	"gitea-mcp/internal/policy"
)

// A Use is what a command does, and so which settings it needs.
type Use int

// Each use after the first needs the forge.
const (
	Describe Use = iota // shows the tools
	Act                 // calls the forge for whoever started the process
	Serve               // calls it for those who come over HTTP
)

const maxCacheMB = 1 << 20

// Load completes s, which kong has parsed as part of cli, from the host. It
// checks what the use needs, and leaves that in its plain form: a URL is a
// site's root with no final slash, and an origin is as browsers send it.
func (s *Settings) Load(cli *kong.Context, host Host, use Use) error {
	if err := host.fill(cli); err != nil {
		return err
	}
	s.warn = host.Warn
	s.Bind = cmp.Or(s.Bind, host.defaultBind())
	s.CacheMB = cmp.Or(s.CacheMB, new(host.defaultCacheMB()))
	if use == Serve {
		s.MergeGate = cmp.Or(s.MergeGate, new(gate.Risk))
	}
	s.MergeGate = cmp.Or(s.MergeGate, new(gate.CI))

	switch use {
	case Act:
		return cmp.Or(s.checkForge(), s.needServiceToken())
	case Serve:
		return cmp.Or(s.checkForge(), s.checkStaticToken(), s.checkIssuers(), s.checkAddresses(), s.checkSignIn(), s.checkWaysIn())
	}
	return nil
}

// Owners returns the users and organisations in reach.
func (s *Settings) Owners() (policy.Owners, error) {
	owners, err := policy.ParseOwners(s.AllowedOwners)
	if err != nil {
		return owners, fmt.Errorf("GITEA_MCP_ALLOWED_OWNERS: %w", err)
	}
	return owners, nil
}

func (s *Settings) checkForge() (err error) {
	if s.URL == "" {
		return errors.New("GITEA_BASE_URL (--url) is not set: give the address of your Gitea or Forgejo, such as https://git.example.com")
	}
	if s.URL, err = siteRoot(s.URL, "/api/v1"); err != nil {
		return fmt.Errorf("GITEA_BASE_URL (--url) %w, such as https://git.example.com", err)
	}
	if err := s.Token.settle("GITEA_MCP_DEFAULT_TOKEN", s.TokenFile, s.warn, checkToken); err != nil {
		return err
	}
	switch {
	case s.Timeout <= 0:
		return errors.New("GITEA_MCP_TIMEOUT (--timeout) must be more than zero, such as 30s")
	case *s.CacheMB < 1 || *s.CacheMB > maxCacheMB:
		return fmt.Errorf("GITEA_MCP_CACHE_MB (--cache-mb) must be from 1 to %d, such as 512", maxCacheMB)
	}
	return nil
}

func (s *Settings) needServiceToken() error {
	if s.Token.IsSet() {
		return nil
	}
	return fmt.Errorf("GITEA_MCP_DEFAULT_TOKEN (--token) is not set: make an access token at %s/user/settings/applications", s.URL)
}

func (s *Settings) checkAddresses() (err error) {
	if _, _, err := net.SplitHostPort(s.Bind); err == nil {
		return fmt.Errorf("GITEA_MCP_BIND (--bind) cannot be %q: give the address alone, such as 0.0.0.0, and the port in GITEA_MCP_PORT", s.Bind)
	}
	s.Bind = strings.Trim(s.Bind, "[]")
	if _, _, err := net.SplitHostPort(s.MetricsAddr); err != nil && s.MetricsAddr != "" {
		return fmt.Errorf("GITEA_MCP_METRICS_ADDR (--metrics-addr) cannot be %q: give an address and a port, such as 127.0.0.1:9090, or :9090 for all interfaces", s.MetricsAddr)
	}

	if s.ResourceURL != "" {
		if s.ResourceURL, err = siteRoot(s.ResourceURL, "/mcp"); err != nil {
			return fmt.Errorf("MCP_RESOURCE_URL (--resource-url) %w, such as https://mcp.example.com", err)
		}
	}
	for i, item := range s.OriginAllowlist {
		var ok bool
		if s.OriginAllowlist[i], ok = origin(item); !ok {
			return fmt.Errorf("GITEA_MCP_ORIGIN_ALLOWLIST (--origin-allowlist) cannot hold %q: "+
				"list each origin in full and with no path, such as https://app.example.com", item)
		}
	}
	return nil
}

// siteRoot returns a web address less the given endpoint and final slashes.
// Its errors never quote the address, which may hold a password.
func siteRoot(address, endpoint string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return "", errors.New("is not a web address: give one that starts with https:// or http://")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return "", errors.New("holds a user, a password, a query or a fragment: give the address alone")
	}
	path := strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), endpoint)
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(path, "/"), nil
}

// origin spells an origin as a browser does: in lower case, with no default port.
func origin(text string) (string, bool) {
	text = strings.TrimRight(strings.ToLower(text), "/")
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || text != u.Scheme+"://"+u.Host || strings.Contains(text, "*") {
		return "", false
	}
	switch u.Scheme {
	case "http":
		return strings.TrimSuffix(text, ":80"), true
	case "https":
		return strings.TrimSuffix(text, ":443"), true
	}
	return text, true
}
