package tools

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	gitea "gitea.dev/sdk"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/toolkit"
)

// The arguments that many tools share.

type repoArgs struct {
	forge.Repo `json:"repo"`
}

type listArgs struct {
	forge.Repo `json:"repo"`
	toolkit.Paging
}

type numberArgs struct {
	forge.Repo `json:"repo"`
	Number     int64 `json:"number"`
}

// scope is one repository, or all of an owner's.
type scope struct {
	Repo  forge.Repo    `json:"repo,omitzero"`
	Owner toolkit.Owner `json:"owner,omitempty"`
}

// wide returns the owner, where the scope is not one repository.
func (s scope) wide(env toolkit.Env) (owner string, _ error) {
	only, ok := env.Owners.Only()
	switch {
	case s.Repo != forge.Repo{}:
		return "", nil
	case s.Owner != "":
		return string(s.Owner), nil
	case ok:
		return only, nil
	}
	return "", errors.New("give repo or owner")
}

type numbersArgs struct {
	forge.Repo `json:"repo"`
	Number     int64   `json:"number,omitempty"`
	Numbers    []int64 `json:"numbers,omitempty" max:"50"`
}

func (a numbersArgs) numbers() ([]int64, error) { return oneOrMany("number", a.Number, a.Numbers) }

// oneOrMany joins an argument and its plural, without repeats.
func oneOrMany[T comparable](name string, one T, many []T) (all []T, _ error) {
	var none T
	for _, item := range append([]T{one}, many...) {
		if item != none && !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("give " + name + " or " + name + "s")
	}
	return all, nil
}

// optional converts an argument that may be absent.
func optional[S ~string](s *S) *string {
	if s == nil {
		return nil
	}
	return new(string(*s))
}

// orElse is an argument's value, or another if it is absent.
func orElse[T any](argument *T, other T) T { return *cmp.Or(argument, &other) }

// everything is the filter for a list whose pages the forge sizes as it likes.
func everything[T any](T) bool { return true }

// failed is the error of a request whose reply says nothing.
func failed(_ *gitea.Response, err error) error { return err }

type ownerArgs struct {
	Owner toolkit.Owner `json:"owner"`
}

func (a ownerArgs) owner() string { return string(a.Owner) }

type ownerListArgs struct {
	ownerArgs
	toolkit.Paging
}

// holderArgs name a repository, or else an organisation. Unlike a [scope] they never stand for the
// one allowed owner, so that a forgotten repo does not put a secret into all of them.
type holderArgs scope

// Check implements [toolkit.Checker].
func (a holderArgs) Check() error {
	if a == (holderArgs{}) || a.Owner != "" && a.Repo.Owner != "" && !strings.EqualFold(a.Repo.Owner, string(a.Owner)) {
		return errors.New("give either repo, or owner for an organisation")
	}
	return nil
}

func (a holderArgs) holder() forge.Holder {
	return forge.Holder(cmp.Or(a.Repo, forge.Repo{Owner: string(a.Owner)}))
}

type holderListArgs struct {
	holderArgs
	toolkit.Paging
}

func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}
