package config_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/alecthomas/kong"

	"gitea-mcp/internal/config"
)

const (
	serviceToken = "secret-service-token"
	staticToken  = "secret-static-token"
)

type env map[string]string

// load reads settings that are enough to serve, with the given changes.
func load(use config.Use, changes env, root fstest.MapFS, args ...string) (*config.Settings, error) {
	vars := env{
		"GITEA_BASE_URL":           "https://git.example.com",
		"GITEA_MCP_DEFAULT_TOKEN":  serviceToken,
		"GITEA_MCP_STATIC_TOKEN":   staticToken,
		"GITEA_MCP_ALLOWED_OWNERS": "*",
	}
	maps.Copy(vars, changes)
	s := new(config.Settings)
	cli, err := kong.Must(s).Parse(args)
	if err != nil {
		return nil, err
	}
	return s, s.Load(cli, config.Host{Getenv: func(name string) string { return vars[name] }, Root: root}, use)
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// fields lists the settings as " Name:value ", with the service token revealed.
func fields(s *config.Settings) string {
	return fmt.Sprintf(" %s Service:%s Cache:%d ", strings.Trim(fmt.Sprintf("%+v", *s), "{}"), s.Token.Reveal(), *s.CacheMB)
}

func TestValuesWorkAsPeopleTypeThem(t *testing.T) {
	for _, tc := range []struct {
		env        env
		args, want string
	}{
		{nil, "", "Bind:127.0.0.1 Port:8080"},
		{nil, "", "Cache:512"},
		{env{"GITEA_BASE_URL": " https://Git.example.com/\n"}, "", "URL:https://git.example.com"},
		{env{"GITEA_BASE_URL": "http://host:3000/My%20Git/api/v1/"}, "", "URL:http://host:3000/My%20Git"},
		{env{"GITEA_READONLY": "true"}, "", "ReadOnly:true"},
		{env{"GITEA_BASE_URL": "", "GITEA_HOST": "https://b", "FORGEJO_URL": "https://c"}, "", "URL:https://b"},
		{env{"GITEA_BASE_URL": " ", "FORGEJO_URL": "https://c"}, "", "URL:https://c"},
		{nil, "--url https://flag", "URL:https://flag"},
		{env{"GITEA_MCP_DEFAULT_TOKEN": "", "FORGEJO_ACCESS_TOKEN": "abc\n"}, "", "Service:abc"},
		{env{"GITEA_MCP_DEFAULT_TOKEN": "", "GITEA_MCP_DEFAULT_TOKEN_FILE": file(t, "\ufeffabc\r\n")}, "", "Service:abc"},
		{env{"GITEA_MCP_PORT": "", "GITEA_MCP_READ_ONLY": ""}, "", "Port:8080"},
		{env{"GITEA_MCP_PORT": "9000 "}, "", "Port:9000"},
		{env{"GITEA_MCP_PORT": "tcp://10.0.0.1:80", "KUBERNETES_SERVICE_HOST": "10.0.0.2"}, "", "Bind:0.0.0.0 Port:8080"},
		{env{"GITEA_MCP_BIND": "[::1]", "KUBERNETES_SERVICE_HOST": "10.0.0.2"}, "", "Bind:::1"},
		{env{"GITEA_MCP_READ_ONLY": "True"}, "", "ReadOnly:true"},
		{env{"GITEA_MCP_READ_ONLY": "true"}, "--read-only=false", "ReadOnly:false"},
		{env{"GITEA_MCP_ALLOWED_OWNERS": " acme, ,bob,\n"}, "", "AllowedOwners:[acme bob]"},
		{env{"GITEA_MCP_TOOLSETS": "code, -file_delete"}, "", "Toolsets:[code -file_delete]"},
		{env{"GITEA_MCP_TOOLSETS": "code"}, "--toolsets issues --toolsets pulls", "Toolsets:[issues pulls]"},
		{env{"MCP_RESOURCE_URL": "https://mcp.example.com/mcp/"}, "", "ResourceURL:https://mcp.example.com"},
		{env{"MCP_RESOURCE_URL": "http://mcp"}, "", "ResourceURL:http://mcp"},
		{env{"GITEA_MCP_ORIGIN_ALLOWLIST": "https://App.example.com:443/, http://localhost:6274"}, "", "OriginAllowlist:[https://app.example.com http://localhost:6274]"},
		{env{"GITEA_MCP_TRUSTED_PROXIES": "10.0.0.0/8, ::1,192.0.2.1"}, "", "TrustedProxies:[10.0.0.0/8 ::1/128 192.0.2.1/32]"},
		{env{"GITEA_MCP_OUTPUT": "JSON", "GITEA_MCP_LOG_LEVEL": "debug"}, "", "Output:json LogFormat:text LogLevel:DEBUG"},
	} {
		s, err := load(config.Serve, tc.env, nil, strings.Fields(tc.args)...)
		if err != nil {
			t.Errorf("%q %s: %v", tc.env, tc.args, err)
		} else if got := fields(s); !strings.Contains(got, " "+tc.want+" ") {
			t.Errorf("%q %s: want %s in%s", tc.env, tc.args, tc.want, got)
		}
	}
}

func TestWrongSettingIsNamedWithItsCure(t *testing.T) {
	for _, tc := range []struct{ name, value, cure string }{
		{"GITEA_BASE_URL", "", "https://git.example.com"},
		{"GITEA_BASE_URL", "git.example.com", "starts with https://"},
		{"GITEA_BASE_URL", "https://bob:secret@git.example.com", "address alone"},
		{"GITEA_BASE_URL", "https://bob:secret%@git.example.com", "starts with https://"},
		{"GITEA_BASE_URL", "https://git.example.com?token=secret", "address alone"},
		{"GITEA_MCP_DEFAULT_TOKEN", "", "/user/settings/applications"},
		{"GITEA_MCP_DEFAULT_TOKEN", "Bearer secret", "token alone"},
		{"GITEA_MCP_DEFAULT_TOKEN_FILE", file(t, "secret"), "keep one"},
		{"GITEA_MCP_STATIC_TOKEN", "secret-15-chars", "16 characters"},
		{"GITEA_MCP_STATIC_TOKEN", serviceToken, "is the service token"},
		{"GITEA_MCP_ALLOWED_OWNERS", " , ", "* for all"},
		{"GITEA_MCP_BIND", "0.0.0.0:8080", "GITEA_MCP_PORT"},
		{"GITEA_MCP_PORT", "70000", "65535"},
		{"GITEA_MCP_READ_ONLY", "maybe", "true or false"},
		{"GITEA_MCP_TIMEOUT", "30", "30s"},
		{"GITEA_MCP_TIMEOUT", "0s", "30s"},
		{"GITEA_MCP_CACHE_MB", "1G", "whole number"},
		{"GITEA_MCP_CACHE_MB", "0", "512"},
		{"MCP_RESOURCE_URL", "mcp.example.com", "https://mcp.example.com"},
		{"GITEA_MCP_ORIGIN_ALLOWLIST", "*", "each origin"},
		{"GITEA_MCP_ORIGIN_ALLOWLIST", "https://*.example.com", "each origin"},
		{"GITEA_MCP_ORIGIN_ALLOWLIST", "https://example.com/app", "no path"},
		{"GITEA_MCP_TRUSTED_PROXIES", "proxy.local", "10.0.0.0/8"},
		{"DEX_ISSUER_URL", "https://dex.example.com", "MCP_AUDIENCE"},
		{"DEX_ISSUER_URL", "https://bob:secret@dex.example.com", "address alone"},
		{"K8S_ISSUER_URL", "kubernetes.default", "starts with https://"},
		{"GITEA_MCP_JWKS_REFRESH", "0s", "1h"},
		{"GITEA_MCP_ISSUER_RETRY", "-1s", "30s"},
		{"GITEA_MCP_PASSTHROUGH", "maybe", "true or false"},
		{"GITEA_MCP_RATE_LIMIT", "-1", "whole number"},
		{"GITEA_MCP_OUTPUT", "xml", "text or json"},
		{"GITEA_MCP_LOG_LEVEL", "loud", "debug, info"},
	} {
		_, err := load(config.Serve, env{tc.name: tc.value}, nil)
		wantError(t, err, tc.name, tc.cure)
	}
}

func TestOnlyAWayInThatLendsTheServiceTokenNeedsItAndItsOwners(t *testing.T) {
	const (
		lent    = " --token t --allowed-owners acme"
		oidc    = "--issuer-url https://dex --audience mcp"
		cluster = "--k8s-issuer-url https://cluster --k8s-audience mcp"
	)
	bare := env{"GITEA_MCP_DEFAULT_TOKEN": "", "GITEA_MCP_STATIC_TOKEN": "", "GITEA_MCP_ALLOWED_OWNERS": ""}
	for _, tc := range []struct{ args, want string }{
		{"", "[passthrough]"},
		{"--token t", "[passthrough]"},
		{"--passthrough=false", "GITEA_MCP_PASSTHROUGH"},
		{"--audience mcp", "MCP_AUDIENCE or MCP_SUBJECTS is set without DEX_ISSUER_URL"},
		{"--allow-anonymous", "GITEA_MCP_DEFAULT_TOKEN"},
		{"--allow-anonymous --token t", "GITEA_MCP_ALLOWED_OWNERS"},
		{"--allow-anonymous" + lent, "[passthrough anonymous]"},
		{oidc + " --token t", "GITEA_MCP_ALLOWED_OWNERS"},
		{oidc + lent, "[oidc]"},
		{oidc + lent + " --passthrough", "[oidc passthrough]"},
		{oidc + lent + " --k8s-issuer-url https://dex/", "DEX_ISSUER_URL and K8S_ISSUER_URL"},
		{cluster, "[]"},
		{cluster + " --k8s-subjects *", "GITEA_MCP_DEFAULT_TOKEN"},
		{cluster + " --k8s-subjects *" + lent, "[kubernetes]"},
	} {
		s, err := load(config.Serve, bare, nil, strings.Fields(tc.args)...)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(s.WaysIn())
		}
		if !strings.HasPrefix(got, tc.want) {
			t.Errorf("%s: got %s, want %s", tc.args, got, tc.want)
		}
	}
}

func TestUnusableSecretFileStopsStartUp(t *testing.T) {
	for path, cure := range map[string]string{
		"secret-in-place-of-a-path": "give the path",
		file(t, "\n"):               "empty file",
		file(t, "secret\nsecret\n"): "token alone",
	} {
		_, err := load(config.Serve, env{"GITEA_MCP_STATIC_TOKEN": "", "GITEA_MCP_STATIC_TOKEN_FILE": path}, nil)
		wantError(t, err, "GITEA_MCP_STATIC_TOKEN_FILE", cure)
	}
}

func wantError(t *testing.T, err error, setting, cure string) {
	t.Helper()
	got := fmt.Sprint(err)
	if !strings.Contains(got, setting) || !strings.Contains(got, cure) || strings.Contains(got, "secret") {
		t.Errorf("error %q, want one with %s and %q, and no secret", got, setting, cure)
	}
}

func TestEachUseNeedsOnlyItsOwnSettings(t *testing.T) {
	missing := env{"GITEA_MCP_STATIC_TOKEN": "", "GITEA_MCP_ALLOWED_OWNERS": ""}
	if _, err := load(config.Act, missing, nil); err != nil {
		t.Error(err)
	}
	missing["GITEA_BASE_URL"], missing["GITEA_MCP_DEFAULT_TOKEN"] = "", ""
	if _, err := load(config.Describe, missing, nil); err != nil {
		t.Error(err)
	}
}

func TestCacheTakesAThirdOfAContainerUnlessSet(t *testing.T) {
	for _, tc := range []struct {
		file, limit, set string
		wantMB           int64
	}{
		{"memory.max", "402653184\n", "", 128},
		{"memory.max", "402653184\n", "300", 300},
		{"memory.max", "max\n", "", 512},
		{"memory/memory.limit_in_bytes", "201326592\n", "", 64},
		{"memory/memory.limit_in_bytes", "9223372036854771712\n", "", 512},
	} {
		root := fstest.MapFS{"sys/fs/cgroup/" + tc.file: {Data: []byte(tc.limit)}}
		s, err := load(config.Act, env{"GITEA_MCP_CACHE_MB": tc.set}, root)
		if err != nil {
			t.Fatal(err)
		}
		if got := s.CacheBytes() >> 20; got != tc.wantMB {
			t.Errorf("%+v: got %d MB", tc, got)
		}
	}
}

func TestSecretsNeverPrint(t *testing.T) {
	s, err := load(config.Serve, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	for _, v := range []any{s, *s, s.Token, struct{ unexported config.Secret }{s.StaticToken}} {
		fmt.Fprintf(&out, "%v %+[1]v %#[1]v %[1]s %[1]q\n", v)
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", v)
		if err := json.NewEncoder(&out).Encode(v); err != nil {
			t.Fatal(err)
		}
	}
	if strings.Contains(out.String(), "secret-") {
		t.Errorf("a secret shows in:\n%s", &out)
	}
}

func TestManualNamesEveryFlagAndVariable(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, flag := range kong.Must(new(config.Settings), kong.NoDefaultHelp()).Model.Flags {
		for _, name := range append(strings.Split(flag.Tag.Get("vars"), ","), "--"+flag.Name) {
			if !bytes.Contains(manual, []byte("`"+name+"`")) {
				t.Errorf("docs/settings.md does not mention %s", name)
			}
		}
	}
}
