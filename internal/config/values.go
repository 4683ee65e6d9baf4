package config

import (
	"fmt"
	"net/netip"
	"strings"
)

// A List is written with commas. Spaces and empty items do not matter.
type List []string

// UnmarshalText adds the items of text, so that a flag may be repeated.
func (l *List) UnmarshalText(text []byte) error {
	*l = append(*l, items(text)...)
	return nil
}

func items(text []byte) []string {
	return strings.Fields(strings.ReplaceAll(string(text), ",", " "))
}

// Networks is a [List] of CIDRs and single addresses.
type Networks []netip.Prefix

// UnmarshalText adds the networks of text.
func (n *Networks) UnmarshalText(text []byte) error {
	for _, item := range items(text) {
		network, err := netip.ParsePrefix(item)
		if addr, addrErr := netip.ParseAddr(item); addrErr == nil {
			network, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
		}
		if err != nil {
			return fmt.Errorf("%q is neither an IP address nor a CIDR such as 10.0.0.0/8", item)
		}
		*n = append(*n, network)
	}
	return nil
}

// A Format is the form of results or of the log.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

// UnmarshalText reads a format in any letter case.
func (f *Format) UnmarshalText(text []byte) error {
	*f = Format(strings.ToLower(strings.TrimSpace(string(text))))
	if *f != Text && *f != JSON {
		return fmt.Errorf("%q is neither text nor json", text)
	}
	return nil
}
