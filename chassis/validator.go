package chassis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// An Issuer is an OpenID Connect provider whose tokens get in.
type Issuer struct {
	// URL is the issuer's identifier, with or without a final slash.
	URL string

	// Audience is what a token must be meant for. It is required.
	Audience string

	// Subjects limit a token's "sub", if there are any. In them "*" stands for any characters and
	// "?" for one. The user name is never matched, since people can often choose their own.
	Subjects []string

	// Client fetches the issuer's keys. The default is [http.DefaultClient].
	Client *http.Client

	// Off, if set, says why the issuer is not trusted after all, such as a setting that is missing.
	// It is logged and shown by [Validator.Health], and should hold no address.
	Off string
}

// ValidatorOptions configure a [Validator]. With no issuer, JWTs are off.
type ValidatorOptions struct {
	Issuers []Issuer
	Refresh time.Duration // how long keys are used before they are fetched again; an hour by default
	Retry   time.Duration // the least time between tries at an issuer; 30 seconds by default
	Log     *slog.Logger  // the default is [slog.Default]
}

// A Validator checks JWTs. It is safe for concurrent use.
type Validator struct{ issuers []*issuer }

// NewValidator returns at once, while the issuers are tried for the first time.
func NewValidator(opts ValidatorOptions) (*Validator, error) {
	opts.Refresh, opts.Retry, opts.Log = cmp.Or(opts.Refresh, time.Hour), cmp.Or(opts.Retry, 30*time.Second), cmp.Or(opts.Log, slog.Default())
	v := &Validator{}
	for _, i := range opts.Issuers {
		switch u, err := url.Parse(i.URL); {
		case i.Off != "":
			opts.Log.Warn("jwt issuer is off", "cure", i.Off)
		case err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http":
			return nil, fmt.Errorf("chassis: the URL of issuer %d is not a plain web address", len(v.issuers)+1)
		case i.Audience == "":
			return nil, fmt.Errorf("chassis: issuer %s has no audience, so tokens for any other service would get in", i.URL)
		case v.find(i.URL) != nil:
			return nil, fmt.Errorf("chassis: issuer %s is listed twice", i.URL)
		}
		v.issuers = append(v.issuers, &issuer{Issuer: i, subjects: globs(i.Subjects), refresh: opts.Refresh, retry: opts.Retry, log: opts.Log})
	}
	for _, i := range v.issuers {
		i.update(false)
	}
	return v, nil
}

func (v *Validator) find(name string) *issuer {
	for _, i := range v.issuers {
		if name != "" && sameIssuer(i.URL, name) {
			return i
		}
	}
	return nil
}

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

func globs(patterns []string) *regexp.Regexp {
	if len(patterns) == 0 {
		return regexp.MustCompile(`.`)
	}
	choices := make([]string, len(patterns))
	for i, p := range patterns {
		choices[i] = strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(strings.ToValidUTF8(p, "?")))
	}
	return regexp.MustCompile(`^(?:` + strings.Join(choices, "|") + `)$`)
}

type claims struct {
	jwt.Claims
	Username string `json:"preferred_username"`
}

// Validate says who a token stands for. Its error is a [*Refusal].
func (v *Validator) Validate(ctx context.Context, token string) (Identity, error) {
	if len(v.issuers) == 0 {
		return Identity{}, notConfigured("")
	}
	signed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{
		jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
	})
	if _, ok := errors.AsType[*jose.ErrUnexpectedSignatureAlgorithm](err); ok {
		return Identity{}, invalid("algorithm")
	}
	var c claims
	if err != nil || signed.UnsafeClaimsWithoutVerification(&c) != nil {
		return Identity{}, invalid("malformed")
	}
	// What rules a token out whoever signed it is checked first, since that needs no issuer.
	i, now := v.find(c.Issuer), time.Now()
	switch {
	case i == nil:
		return Identity{}, invalid("issuer")
	case i.Off != "":
		return Identity{}, notConfigured("issuer_off")
	case !c.Audience.Contains(i.Audience):
		return Identity{}, invalid("audience")
	case c.Expiry == nil:
		return Identity{}, invalid("no_expiry")
	case !now.Before(c.Expiry.Time()):
		return Identity{}, invalid("expired")
	case c.NotBefore.Time().After(now.Add(jwt.DefaultLeeway)):
		return Identity{}, invalid("not_yet_valid")
	}
	if err := i.verify(ctx, token, signed); err != nil {
		return Identity{}, err
	}
	if !i.subjects.MatchString(c.Subject) {
		return Identity{}, invalid("subject")
	}
	return Identity{Path: JWT, Caller: cmp.Or(c.Username, c.Subject), Subject: c.Subject, Issuer: i.URL, Fingerprint: Fingerprint(token)}, nil
}

func invalid(detail string) *Refusal {
	return &Refusal{Reason: "jwt_invalid", Detail: detail, Advice: "the token is not valid here (" + detail + ")."}
}

func notConfigured(detail string) *Refusal {
	return &Refusal{Reason: "jwt_auth_not_configured", Detail: detail, Advice: "this server takes no such JWT; ask its operator how to get in."}
}
