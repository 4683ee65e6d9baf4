// Package chassis authenticates the callers of an MCP server that speaks HTTP.
//
// Make a [Guard], put it in front of the MCP handler with [Guard.Wrap], and ask [FromContext] who
// is calling. The package knows nothing of what the server does, and never reads the environment.
//
// # Ways in
//
// The Authorization header's scheme is Bearer or token, in any letter case. Its credential is
// classified once, in this order, and tried on that one path:
//
//   - [Static]: it equals [Options.StaticToken].
//   - [JWT]: it has a JWT's shape. The [Validator] in [Options.JWT] picks an [Issuer] by its "iss",
//     and checks signature, audience, expiry and subject. Any OpenID Connect provider will do, and
//     so will a Kubernetes cluster, through [KubernetesClient].
//   - A [Way] of your own takes it.
//   - [Anonymous]: there is no header at all, and [Options.Anonymous] is set.
//
// A request that names an identity never falls back to another.
//
// # No, and cannot tell
//
// A credential that is wrong gets 401. One that cannot be judged, because whoever could vouch for
// it is out of reach, gets 503 ([ErrUnavailable]), so that the client keeps it and tries again.
// Either is answered before the request's body is read.
//
// An issuer is tried when the validator is made, without delaying that, and afterwards when a
// token, [Validator.Ready] or [Validator.Health] needs it. There is no background loop and nothing
// to close. One that was down heals by itself, and meanwhile costs one request for each
// [ValidatorOptions.Retry], however many callers wait, and touches no other way in. Keys that were
// once fetched go on serving through an outage.
//
// # Discovery
//
// MCP clients that meet a 401 look for an authorization server. Serve a [Metadata] at
// [MetadataPath], and name it in [Options.ResourceMetadataURL]. Leave both out where nobody can
// sign in, or clients will try.
//
// # The log
//
// Each decision is one line, "mcp auth accepted" or "mcp auth rejected". It holds the credential's
// [Fingerprint] and never the credential, and its reason says what was presented: no_token,
// malformed_header, static_token_mismatch, jwt_auth_not_configured, jwt_invalid,
// jwt_dex_unavailable, or that of a [Way]'s own [Refusal].
//
// Identity and forwarding headers count only from [Options.TrustedProxies], and name the caller
// only where the credential does not.
//
// # Using it from another module
//
// The module has no public path yet, so name a checkout:
//
//	require gitea-mcp v0.0.0
//	replace gitea-mcp => ../gitea-mcp
//
// Package chassistest has an issuer for your tests.
package chassis
