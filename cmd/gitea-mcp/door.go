package main

import (
	"context"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/config"
	"gitea-mcp/internal/server"
)

// door builds the ways in that the settings ask for. It closes when ctx ends.
func (a *app) door(ctx context.Context) (server.Door, error) {
	s := a.settings
	jwt, err := chassis.NewValidator(chassis.ValidatorOptions{Issuers: issuers(s), Refresh: s.JWKSRefresh, Retry: s.IssuerRetry, Log: a.log})
	if err != nil {
		return server.Door{}, err
	}
	door := server.Door{
		JWT:          jwt,
		OnlyJWT:      !s.StaticToken.IsSet() && !*s.Passthrough && !s.AllowAnonymous,
		ServiceToken: s.Token.Reveal,
		Origins:      s.OriginAllowlist,
		PublicURL:    s.ResourceURL,
		RateLimit:    int(s.RateLimit),
		SSE:          s.SSE,
		Stopping:     ctx.Done(),
	}
	guard := chassis.Options{
		JWT:                   jwt,
		Ways:                  []chassis.Way{server.PassthroughOff{}},
		Anonymous:             s.AllowAnonymous,
		TrustedProxies:        s.TrustedProxies,
		TrustedProxiesSetting: "GITEA_MCP_TRUSTED_PROXIES",
		Log:                   a.log,
	}
	if s.StaticToken.IsSet() {
		guard.StaticToken = s.StaticToken.Reveal
	}
	if *s.Passthrough {
		guard.Ways = []chassis.Way{server.NewPassthrough(a.forge.Me, !s.StaticToken.IsSet())}
	}
	if s.HasMetadata() {
		guard.ResourceMetadataURL = s.ResourceURL + chassis.MetadataPath
		door.Metadata = &chassis.Metadata{
			Resource: s.ResourceURL + "/mcp",
			// Nobody can sign in at a cluster, so its issuer is left out.
			AuthorizationServers: func(ctx context.Context) []string { return []string{jwt.Spelling(ctx, s.IssuerURL)} },
			Scopes:               []string{"openid", "profile", "email", "offline_access"},
		}
	}
	door.Guard, err = chassis.New(guard)
	return door, err
}

func issuers(s *config.Settings) []chassis.Issuer {
	var list []chassis.Issuer
	if s.IssuerURL != "" {
		list = append(list, chassis.Issuer{URL: s.IssuerURL, Audience: s.Audience, Subjects: s.Subjects})
	}
	if s.WantsKubernetes() {
		list = append(list, chassis.Issuer{
			URL: s.K8sIssuerURL, Audience: s.K8sAudience, Subjects: s.K8sSubjects, Off: s.KubernetesOff(),
			Client: chassis.KubernetesClient(s.K8sIssuerURL, s.K8sCAFile, s.K8sTokenFile),
		})
	}
	return list
}
