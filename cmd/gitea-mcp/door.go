package main

import (
	"context"
	"slices"

	"gitea-mcp/chassis"
	"gitea-mcp/internal/config"
	"gitea-mcp/internal/server"
	"gitea-mcp/internal/signin"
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
		OnlyJWT:      !s.StaticToken.IsSet() && !*s.Passthrough && !s.AllowAnonymous && !s.SignsIn(),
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
	if s.SignsIn() {
		issuer := signin.New(signin.Options{URL: s.ResourceURL, Forge: a.forge, Application: s.Application(), Keys: s.SigninKeys, Log: a.log})
		door.SignIn, guard.Ways = issuer, slices.Insert(guard.Ways, 0, chassis.Way(server.NewSignedIn(issuer, a.forge.Me)))
	}
	if s.HasMetadata() {
		guard.ResourceMetadataURL, door.Metadata = s.ResourceURL+chassis.MetadataPath, metadata(s, jwt)
	}
	door.Guard, err = chassis.New(guard)
	return door, err
}

// metadata names where clients sign in. They take the first; and nobody can sign in at a cluster, so its issuer is left out.
func metadata(s *config.Settings, jwt *chassis.Validator) *chassis.Metadata {
	m := &chassis.Metadata{Resource: s.ResourceURL + "/mcp", Scopes: []string{"openid", "profile", "email", "offline_access"}}
	if s.SignsIn() {
		m.Scopes = signin.Scopes()
	}
	m.AuthorizationServers = func(ctx context.Context) (servers []string) {
		if s.SignsIn() {
			servers = append(servers, s.ResourceURL)
		}
		if s.IssuerURL != "" {
			servers = append(servers, jwt.Spelling(ctx, s.IssuerURL))
		}
		return servers
	}
	return m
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
