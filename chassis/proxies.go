package chassis

import (
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// maxWarned bounds the memory and the log lines spent on untrusted peers.
const maxWarned = 256

// proxies reads what trusted proxies say about a request.
type proxies struct {
	trusted []netip.Prefix
	setting string
	log     *slog.Logger

	mu     sync.Mutex
	warned map[netip.Addr]bool
}

func (p *proxies) trusts(addr netip.Addr) bool {
	return slices.ContainsFunc(p.trusted, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// remote returns the client's address. Each proxy appends its own peer to
// X-Forwarded-For, so the list is read from the end, and only as far as trusted
// proxies wrote it: what comes before is the client's own claim.
func (p *proxies) remote(r *http.Request) string {
	addr := parseAddr(r.RemoteAddr)
	if !addr.IsValid() {
		return r.RemoteAddr
	}
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next := parseAddr(strings.TrimSpace(hop))
		if !p.trusts(addr) || !next.IsValid() {
			break
		}
		addr = next
	}
	return addr.String()
}

// caller returns the user that the credential names, or else a trusted proxy.
func (p *proxies) caller(r *http.Request, credited string) string {
	var names []string // the most credible first
	for _, header := range []string{"X-Auth-Request-User", "X-Forwarded-User"} {
		// A proxy that adds a header, and keeps the client's, puts its own last.
		for _, name := range slices.Backward(r.Header.Values(header)) {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return credited
	}
	peer := parseAddr(r.RemoteAddr)
	if !p.trusts(peer) {
		if p.firstWarning(peer) {
			p.log.WarnContext(r.Context(), "mcp identity header ignored", "peer", peer.String(),
				"cure", "if this is your proxy, add its address to "+p.setting)
		}
		return credited
	}
	if credited != "" {
		names = append([]string{credited}, slices.DeleteFunc(names, func(name string) bool { return name == credited })...)
	}
	if len(names) > 1 {
		p.log.WarnContext(r.Context(), "mcp identity headers disagree",
			"caller", names[0], "ignored", strings.Join(names[1:], ","), "peer", peer.String())
	}
	return names[0]
}

func (p *proxies) firstWarning(peer netip.Addr) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.warned[peer] || len(p.warned) >= maxWarned {
		return false
	}
	p.warned[peer] = true
	return true
}

// parseAddr reads an IP address with or without a port. Anything else gives the
// zero Addr, which no network contains.
func parseAddr(s string) netip.Addr {
	addr, err := netip.ParseAddr(s)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(s)
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}
