package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	maxRedirects = 8
	maxAddress   = 512
	maxName      = 80
)

// A client is a program that people sign in to. None has a secret: PKCE ties a code to the one that asked for it.
type client struct {
	Name      string   `json:"client_name"`
	Redirects []string `json:"redirect_uris"`

	publisher string // the host of its metadata document, if it has one
}

// tidy keeps what may be used of a client's own description.
func (c client) tidy() (client, error) {
	visible := strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, c.Name)
	c.Name = fmt.Sprintf("%.*s", maxName, cmp.Or(strings.Join(strings.Fields(visible), " "), "A program with no name"))
	c.Redirects = slices.DeleteFunc(c.Redirects, func(address string) bool { return parseRedirect(address) == nil })
	if len(c.Redirects) == 0 || len(c.Redirects) > maxRedirects {
		return c, problem{"invalid_redirect_uri", fmt.Sprintf("give 1 to %d redirect_uris, each HTTPS or on localhost, in ASCII and with no fragment", maxRedirects)}
	}
	return c, nil
}

// parseAddress takes only what a browser and a person will read as net/url does.
func parseAddress(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil || len(address) > maxAddress || u.Hostname() == "" || u.User != nil || strings.Contains(u.Host, "%") ||
		strings.ContainsFunc(address+u.Host, func(r rune) bool { return r <= ' ' || r > '~' || r == '#' || r == '\\' }) {
		return nil
	}
	return u
}

func parseRedirect(address string) *url.URL {
	if u := parseAddress(address); u != nil && Protected(u) {
		return u
	}
	return nil
}

// Protected reports whether nobody on the network can read what is sent to u.
func Protected(u *url.URL) bool { return u.Scheme == "https" || u.Scheme == "http" && onThisMachine(u) }

func onThisMachine(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || ip.IsLoopback()
}

// registered matches exactly, but for the port of a loopback address, which a program picks as it starts.
func (c client) registered(address string) bool {
	portless := func(address string) string {
		if u := parseRedirect(address); u != nil && u.Scheme == "http" && u.Port() != "" {
			return strings.Replace(address, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
		}
		return address
	}
	return parseRedirect(address) != nil && slices.ContainsFunc(c.Redirects, func(own string) bool { return portless(own) == portless(address) })
}

func (s *Server) findClient(ctx context.Context, id string) (client, error) {
	if strings.HasPrefix(id, "https://") {
		return s.documents.find(ctx, id)
	}
	c, err := clientIDs.open(s, id)
	if err != nil {
		return c, problem{"invalid_client", "the client_id is unknown or has expired; remove this server from the client, and add it again"}
	}
	return c, nil
}

// register answers with the client itself, sealed, as its id.
func (s *Server) register(w http.ResponseWriter, r *http.Request) error {
	var c client
	if json.NewDecoder(r.Body).Decode(&c) != nil {
		return problem{"invalid_client_metadata", "send a JSON object of at most 32 KiB"}
	}
	c, err := c.tidy()
	if err != nil {
		return err
	}
	id, err := clientIDs.seal(s, c)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusCreated, struct {
		client
		ID        string   `json:"client_id"`
		Issued    int64    `json:"client_id_issued_at"`
		Auth      string   `json:"token_endpoint_auth_method"`
		Grants    []string `json:"grant_types"`
		Responses []string `json:"response_types"`
	}{c, id, time.Now().Unix(), "none", grantTypes(), []string{"code"}})
}
