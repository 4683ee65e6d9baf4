package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A Product is which forge this is.
type Product struct {
	Forgejo bool
	Version string
}

func (p Product) String() string {
	if p.Forgejo {
		return "Forgejo " + p.Version
	}
	return "Gitea " + p.Version
}

// Product asks the forge what it is, until it has answered once.
func (c *Client) Product(ctx context.Context) (Product, error) {
	if known := c.product.Load(); known != nil {
		return *known, nil
	}
	reply, _, err := get[struct{ Version string }](ctx, c, api+"/version")
	if err != nil {
		return Product{}, err
	}
	// Forgejo adds the version of Gitea that it began from: "11.0.1+gitea-1.22.0".
	version, _, forked := strings.Cut(reply.Version, "+gitea-")
	p := Product{forked, version}
	c.product.Store(&p)
	return p, nil
}

// AtLeast compares the version, number by number. One that is no number, as of a build from source, counts as new.
func (p Product) AtLeast(version string) bool {
	own := strings.FieldsFunc(strings.TrimPrefix(p.Version, "v"), func(r rune) bool { return strings.ContainsRune(".-+", r) })
	for i, digits := range strings.Split(version, ".") {
		if i == len(own) {
			break
		}
		has, err := strconv.Atoi(own[i])
		if wanted, _ := strconv.Atoi(digits); err != nil || has != wanted {
			return err != nil || has > wanted
		}
	}
	return true
}

// A feature is a part of the API, and the first version of each forge that has it.
type feature struct{ what, gitea, forgejo string }

var (
	runsAPI      = feature{"workflow runs", "1.25", "12"}
	jobsAPI      = feature{"the jobs and logs of a run", "1.25", "16"}
	artifactsAPI = feature{"artifacts", "1.24", "16"}
	cancelAPI    = feature{"cancelling a run", "28", "16"}
	rerunAPI     = feature{"running a run again", "1.26", "17"}
)

// A Lacking is a part of the API that this forge does not have yet.
type Lacking struct {
	what       string
	has, needs Product
}

func (l Lacking) Error() string {
	return fmt.Sprintf("%s has no API for %s; that needs %s, or the forge's own pages", l.has, l.what, l.needs)
}

// orLacking explains a route that was not found, where the version does. Asking first would cost
// a request, and refuse a forge that got the route early.
func (c *Client) orLacking(ctx context.Context, err error, f feature) error {
	if !HasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed) {
		return err
	}
	has, unknown := c.Product(ctx)
	needs := Product{has.Forgejo, f.gitea}
	if has.Forgejo {
		needs.Version = f.forgejo
	}
	if unknown != nil || has.AtLeast(needs.Version) {
		return err
	}
	return Lacking{f.what, has, needs}
}

// IsLacking reports whether err is a [Lacking].
func IsLacking(err error) bool {
	_, ok := errors.AsType[Lacking](err)
	return ok
}
