package forge

import (
	"context"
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
