package config

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/signin"
)

// SignsIn reports whether people sign in with their forge account.
func (s *Settings) SignsIn() bool { return s.OAuthClientID != "" }

// SigninKeys are the keys as they are now; none while their file is bad.
func (s *Settings) SigninKeys() []signin.Key {
	keys, _ := parseKeys("", s.SigninKey.Reveal()) // what Reveal gives has passed this
	return keys
}

func parseKeys(setting, list string) (keys []signin.Key, _ error) {
	for _, item := range items([]byte(list)) {
		key, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(item))
		if err != nil || len(key) != len(signin.Key{}) {
			keys = nil
			break
		}
		keys = append(keys, signin.Key(key))
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s must be 32 random bytes in base64, or a list of such: make one with `openssl rand -base64 32`", setting)
	}
	return keys, nil
}

func (s *Settings) checkSignIn() error {
	if err := cmp.Or(
		s.OAuthClientSecret.settle("GITEA_MCP_OAUTH_CLIENT_SECRET", s.OAuthClientSecretFile, s.warn, checkToken),
		s.SigninKey.settle("GITEA_MCP_SIGNIN_KEY", s.SigninKeyFile, s.warn, func(setting, list string) error {
			_, err := parseKeys(setting, list)
			return err
		}),
	); err != nil {
		return err
	}
	s.OAuthClientID = strings.TrimSpace(s.OAuthClientID)
	public, _ := url.Parse(s.ResourceURL) // it has been checked
	switch {
	case !s.SignsIn() && !s.OAuthClientSecret.IsSet() && !s.SigninKey.IsSet():
		return nil
	case s.ResourceURL == "":
		return errors.New("MCP_RESOURCE_URL (--resource-url) is not set, and sign-in needs it: give this server's public address, such as https://mcp.example.com")
	case !signin.Protected(public):
		return errors.New("MCP_RESOURCE_URL (--resource-url) is plain HTTP, over which sign-in would hand out tokens: give an HTTPS address, or one on localhost")
	case !s.SignsIn() || !s.OAuthClientSecret.IsSet():
		return fmt.Errorf("sign-in needs both GITEA_MCP_OAUTH_CLIENT_ID and GITEA_MCP_OAUTH_CLIENT_SECRET: "+
			"make an OAuth2 application at %s/user/settings/applications, with the redirect %s", s.URL, s.Application().Redirect)
	case !s.SigninKey.IsSet():
		return errors.New("GITEA_MCP_SIGNIN_KEY (--signin-key) is not set, and sign-in needs it: make one with `openssl rand -base64 32`")
	}
	return nil
}

// Application is the forge's OAuth application that people sign in through.
func (s *Settings) Application() forge.Application {
	return signin.Application(s.ResourceURL, s.OAuthClientID, s.OAuthClientSecret.Reveal)
}
