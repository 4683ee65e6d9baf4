package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"
)

const (
	maxDocument  = 16 << 10
	documentTime = 5 * time.Second
)

// documents fetches the metadata of clients whose id is a URL. It is the one place where a
// stranger names an address for this server to visit.
type documents struct {
	http    http.Client
	fetches *rate.Limiter
	known   *otter.Cache[string, *document]
}

type document struct {
	client
	until time.Time
}

// newDocuments fetches from public addresses only, unless a test brings its own client.
func newDocuments(own *http.Client) *documents {
	d := &documents{
		// No proxy: it would make the connection, unchecked.
		http: *cmp.Or(own, &http.Client{Transport: &http.Transport{
			DialContext: (&net.Dialer{Control: onlyPublic}).DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: maxDocument,
		}}),
		fetches: rate.NewLimiter(5, 20),
		known:   otter.Must(&otter.Options[string, *document]{MaximumSize: 1000}),
	}
	d.http.Timeout, d.http.CheckRedirect = documentTime, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return d
}

// onlyPublic judges the address that is really dialled, so that no answer from DNS can get round it.
func onlyPublic(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !public(target.Addr()) {
		return errors.New("the address is not public")
	}
	return nil
}

func public(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	in := func(networks string) bool {
		return slices.ContainsFunc(strings.Fields(networks), func(n string) bool { return netip.MustParsePrefix(n).Contains(ip) })
	}
	// Shared, reserved and documentation networks, Azure's host agent, and IPv6 that stands for IPv4.
	const special = `0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15
		198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 2001::/23 2001:db8::/32 2002::/16 3fff::/20`
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && in("0.0.0.0/0 2000::/3") && !in(special)
}

func (d *documents) find(ctx context.Context, id string) (client, error) {
	u := parseAddress(id)
	if u == nil || u.Path == "/" || path.Clean(u.Path) != strings.TrimSuffix(u.Path, "/") {
		return client{}, problem{"invalid_client", "a client_id that is a URL needs a plain path, and no user or fragment"}
	}
	if known, ok := d.known.GetIfPresent(id); ok && time.Now().Before(known.until) {
		return known.client, nil
	}
	if !d.fetches.Allow() {
		return client{}, problem{"temporarily_unavailable", "too many clients are being looked up; try again"}
	}
	found, err := d.fetch(ctx, id)
	if err != nil {
		return client{}, err
	}
	found.publisher = u.Host
	d.known.Set(id, found)
	return found.client, nil
}

func (d *documents) fetch(ctx context.Context, id string) (*document, error) {
	// One wording for every failure, so that nobody can scan with it.
	unfetched := problem{"invalid_client", "the client's metadata must come from a public HTTPS address, within 5 seconds and 16 KiB, and with no redirect"}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return nil, unfetched
	}
	req.Header.Set("Accept", "application/json")
	resp, err := d.http.Do(req)
	if err != nil {
		return nil, errors.Join(unfetched, errors.Unwrap(err))
	}
	defer resp.Body.Close()
	var described struct {
		client
		ID   string `json:"client_id"`
		Auth string `json:"token_endpoint_auth_method"`
	}
	switch {
	case resp.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(resp.Body, maxDocument)).Decode(&described) != nil:
		return nil, unfetched
	case described.ID != id || described.Name == "" || cmp.Or(described.Auth, "none") != "none":
		return nil, problem{"invalid_client", `the client's metadata needs its own URL as client_id, a client_name, and the token_endpoint_auth_method "none"`}
	}
	c, err := described.tidy()
	return &document{c, time.Now().Add(freshFor(resp.Header.Get("Cache-Control")))}, err
}

var maxAge = regexp.MustCompile(`\bmax-age=(\d{1,9})\b`)

func freshFor(cacheControl string) time.Duration {
	if strings.Contains(cacheControl, "no-store") || strings.Contains(cacheControl, "no-cache") {
		return 0
	}
	if age := maxAge.FindStringSubmatch(cacheControl); age != nil {
		seconds, _ := strconv.Atoi(age[1])
		return min(time.Duration(seconds)*time.Second, time.Hour)
	}
	return 5 * time.Minute
}
