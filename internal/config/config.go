// Package config holds the settings of gitea-mcp. Each is a flag and an
// environment variable, declared once in [Settings] and validated once by
// [Settings.Load]. An error names the setting and the cure, and never a secret.
package config

import (
	"log/slog"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"gitea-mcp/internal/gate"
)

// Settings is embedded in a kong command line. The tag "vars" lists a setting's
// environment variables, of which the first with a value counts. Its help text
// is also the cure for a value that does not parse.
type Settings struct {
	URL       string        `group:"Forge" vars:"GITEA_BASE_URL,GITEA_HOST,FORGEJO_URL" placeholder:"URL" help:"Address of the Gitea or Forgejo, such as https://git.example.com."`
	Token     Secret        `group:"Forge" vars:"GITEA_MCP_DEFAULT_TOKEN,GITEA_ACCESS_TOKEN,FORGEJO_ACCESS_TOKEN" placeholder:"TOKEN" help:"The service token: an access token of the forge."`
	TokenFile string        `group:"Forge" vars:"GITEA_MCP_DEFAULT_TOKEN_FILE,GITEA_ACCESS_TOKEN_FILE,FORGEJO_ACCESS_TOKEN_FILE" placeholder:"PATH" help:"File that holds the service token."`
	Timeout   time.Duration `group:"Forge" vars:"GITEA_MCP_TIMEOUT" default:"30s" help:"Time for one request to the forge, with its unit: 30s, 2m."`
	CacheMB   *int          `group:"Forge" vars:"GITEA_MCP_CACHE_MB" name:"cache-mb" placeholder:"512" help:"Memory for repository contents, as a whole number of MB. By default at most a third of a container's limit."`

	AllowedOwners List        `group:"Reach" vars:"GITEA_MCP_ALLOWED_OWNERS" placeholder:"NAME" help:"Users and organisations in reach, or * for all. Required where HTTP callers use the service token; otherwise all."`
	ReadOnly      bool        `group:"Reach" vars:"GITEA_MCP_READ_ONLY,GITEA_READONLY" help:"Switch off every tool that writes: true or false."`
	MergeGate     *gate.Level `group:"Reach" vars:"GITEA_MCP_MERGE_GATE" placeholder:"risk" help:"What a merge needs: off, ci, risk or strict. The default for stdio and call is ci."`
	Toolsets      List        `group:"Reach" vars:"GITEA_MCP_TOOLSETS,GITEA_TOOLS" default:"default" help:"Presets, toolsets and single tools to offer; -name takes one out."`

	Bind            string   `group:"HTTP (serve)" vars:"GITEA_MCP_BIND" placeholder:"127.0.0.1" help:"Address to listen on. By default all interfaces in a Kubernetes pod."`
	Port            uint16   `group:"HTTP (serve)" vars:"GITEA_MCP_PORT" default:"8080" help:"Port to listen on, up to 65535; 0 picks a free one."`
	ResourceURL     string   `group:"HTTP (serve)" vars:"MCP_RESOURCE_URL" placeholder:"URL" help:"This server's public address, with or without /mcp."`
	OriginAllowlist List     `group:"HTTP (serve)" vars:"GITEA_MCP_ORIGIN_ALLOWLIST" placeholder:"ORIGIN" help:"Browser origins to let in, such as https://app.example.com."`
	TrustedProxies  Networks `group:"HTTP (serve)" vars:"GITEA_MCP_TRUSTED_PROXIES" placeholder:"CIDR" help:"IP addresses or CIDRs, such as 10.0.0.0/8, whose identity and forwarding headers count."`
	RateLimit       uint32   `group:"HTTP (serve)" vars:"GITEA_MCP_RATE_LIMIT" default:"600" help:"Tool calls a minute for each caller, as a whole number; 0 is no limit."`
	SSE             bool     `group:"HTTP (serve)" vars:"GITEA_MCP_SSE" name:"sse" help:"Also serve the older HTTP+SSE transport at /sse: true or false."`

	StaticToken           Secret        `group:"Ways in (serve)" vars:"GITEA_MCP_STATIC_TOKEN" placeholder:"TOKEN" help:"A bearer for scripts and services: 16 characters or more."`
	StaticTokenFile       string        `group:"Ways in (serve)" vars:"GITEA_MCP_STATIC_TOKEN_FILE" placeholder:"PATH" help:"File that holds the static token."`
	IssuerURL             string        `group:"Ways in (serve)" vars:"DEX_ISSUER_URL" placeholder:"URL" help:"An OpenID Connect issuer whose tokens get in, such as Dex, Authentik or Keycloak."`
	Audience              string        `group:"Ways in (serve)" vars:"MCP_AUDIENCE" placeholder:"AUD" help:"The audience that its tokens must have: usually the client id."`
	Subjects              List          `group:"Ways in (serve)" vars:"MCP_SUBJECTS" placeholder:"GLOB" help:"The subjects to let in. By default all."`
	K8sIssuerURL          string        `group:"Ways in (serve)" vars:"K8S_ISSUER_URL" name:"k8s-issuer-url" placeholder:"URL" help:"The issuer of a cluster's ServiceAccount tokens."`
	K8sAudience           string        `group:"Ways in (serve)" vars:"K8S_MCP_AUDIENCE" name:"k8s-audience" placeholder:"AUD" help:"The audience that those tokens must have."`
	K8sSubjects           List          `group:"Ways in (serve)" vars:"K8S_MCP_SUBJECTS" name:"k8s-subjects" placeholder:"GLOB" help:"The ServiceAccounts to let in, such as system:serviceaccount:agents:*."`
	K8sCAFile             string        `group:"Ways in (serve)" vars:"K8S_CA_FILE" name:"k8s-ca-file" placeholder:"PATH" help:"The cluster's CA certificate. By default the pod's own."`
	K8sTokenFile          string        `group:"Ways in (serve)" vars:"K8S_TOKEN_FILE" name:"k8s-token-file" placeholder:"PATH" help:"A token that may read the cluster's keys. By default the pod's own."`
	JWKSRefresh           time.Duration `group:"Ways in (serve)" vars:"GITEA_MCP_JWKS_REFRESH" name:"jwks-refresh" default:"1h" help:"How long an issuer's keys are used before they are fetched again, with its unit: 1h, 10m."`
	IssuerRetry           time.Duration `group:"Ways in (serve)" vars:"GITEA_MCP_ISSUER_RETRY" default:"30s" help:"Least time between tries at an issuer, with its unit: 30s, 2m."`
	OAuthClientID         string        `group:"Ways in (serve)" vars:"GITEA_MCP_OAUTH_CLIENT_ID" name:"oauth-client-id" placeholder:"ID" help:"For sign-in: the id of an OAuth application in the forge, whose redirect is /oauth/callback on this server."`
	OAuthClientSecret     Secret        `group:"Ways in (serve)" vars:"GITEA_MCP_OAUTH_CLIENT_SECRET" name:"oauth-client-secret" placeholder:"SECRET" help:"That application's secret."`
	OAuthClientSecretFile string        `group:"Ways in (serve)" vars:"GITEA_MCP_OAUTH_CLIENT_SECRET_FILE" name:"oauth-client-secret-file" placeholder:"PATH" help:"File that holds that secret."`
	SigninKey             Secret        `group:"Ways in (serve)" vars:"GITEA_MCP_SIGNIN_KEY" placeholder:"KEY" help:"32 random bytes in base64, which seal the tokens of sign-in. Of a list, the first seals and any opens."`
	SigninKeyFile         string        `group:"Ways in (serve)" vars:"GITEA_MCP_SIGNIN_KEY_FILE" placeholder:"PATH" help:"File that holds those keys."`
	Passthrough           *bool         `group:"Ways in (serve)" vars:"GITEA_MCP_PASSTHROUGH" help:"Let callers bring their own forge token: true or false. On unless a static token, an issuer or sign-in is set."`
	AllowAnonymous        bool          `group:"Ways in (serve)" vars:"GITEA_MCP_ALLOW_ANONYMOUS" help:"Lend the service token to requests with no Authorization header: true or false."`

	Output      Format      `group:"Output" vars:"GITEA_MCP_OUTPUT" default:"text" placeholder:"text" help:"Form of tool results: text or json."`
	LogFormat   Format      `group:"Output" vars:"GITEA_MCP_LOG_FORMAT" default:"text" placeholder:"text" help:"Form of the log: text or json."`
	LogLevel    *slog.Level `group:"Output" vars:"GITEA_MCP_LOG_LEVEL" placeholder:"info" help:"Least level to log: debug, info, warn or error. The default for call is error."`
	MetricsAddr string      `group:"Output" vars:"GITEA_MCP_METRICS_ADDR" placeholder:":9090" help:"Address and port on which serve offers Prometheus metrics, at /metrics."`

	warn func(error)
}

// CacheBytes is the memory for repository contents.
func (s *Settings) CacheBytes() int64 { return int64(*s.CacheMB) << 20 }

// Help is a [kong.HelpValueFormatter] that adds each setting's variable.
func Help(v *kong.Value) string {
	if names := variables(v); len(names) > 0 {
		return v.Help + " ($" + names[0] + ")"
	}
	return v.Help
}

func variables(v *kong.Value) []string {
	if !v.Tag.Has("vars") {
		return nil
	}
	return strings.Split(v.Tag.Get("vars"), ",")
}
