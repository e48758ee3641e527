// Package guard holds the rules on where text written by strangers may lead.
package guard

import (
	"net/netip"
	"strings"

	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// MaxRedirects is how many redirects in a row are followed. It is the Fetch
// standard's limit.
const MaxRedirects = 20

// A Range is a class of IP addresses.
type Range uint8

// The ranges.
const (
	Public    Range = iota
	Loopback        // this machine
	Private         // RFC 1918, RFC 4193 and RFC 6598
	LinkLocal       // with multicast, and the metadata services of cloud hosts
)

var (
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	carrierNAT  = netip.MustParsePrefix("100.64.0.0/10")
	siteLocal   = netip.MustParsePrefix("fec0::/10")
	nat64       = netip.MustParsePrefix("64:ff9b::/96")
	broadcast   = netip.MustParseAddr("255.255.255.255")
	// These metadata services have addresses inside the private ranges.
	amazonMetadata  = netip.MustParseAddr("fd00:ec2::254")
	alibabaMetadata = netip.MustParseAddr("100.100.100.200")
)

// RangeOf classes an address. An IPv4 address inside an IPv6 one counts as itself.
func RangeOf(addr netip.Addr) Range {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	switch {
	case addr.IsLoopback(), addr.IsUnspecified(), thisNetwork.Contains(addr):
		return Loopback
	case addr.IsLinkLocalUnicast(), addr.IsMulticast(), addr == broadcast, addr == amazonMetadata, addr == alibabaMetadata:
		return LinkLocal
	case addr.IsPrivate(), carrierNAT.Contains(addr), siteLocal.Contains(addr):
		return Private
	}
	return Public
}

// IsLocalhost reports whether a name always means loopback (RFC 6761, section 6.3).
func IsLocalhost(name string) bool {
	name = strings.TrimSuffix(name, ".")
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// LiteralRange classes a host whose name alone says where it is.
func LiteralRange(hostname string) (Range, bool) {
	if addr, err := netip.ParseAddr(strings.Trim(hostname, "[]")); err == nil {
		return RangeOf(addr), true
	}
	if IsLocalhost(hostname) {
		return Loopback, true
	}
	return Public, false
}

// ForeignPort reports whether a link would speak a protocol other than HTTP to
// another service's well-known port, where a Gopher selector could pass for a
// command. A server may always link to itself.
func ForeignPort(from, to weburl.URL) bool {
	const phoneBookPort = 105
	name, port := to.Scheme(), scheme.Port(to)
	switch {
	case name == "http", name == "https", port == scheme.DefaultPort(name):
		return false
	case name == from.Scheme() && to.Host() == from.Host():
		return false
	case name == "ftps" && port == scheme.DefaultPort("ftp"):
		return false
	case name == "gopher" && port == phoneBookPort && strings.HasPrefix(to.Path(), "/2"):
		return false
	}
	switch port {
	case 2049, 2375, 3306, 5432, 5672, 6000, 6379, 6667, 9200, 11211, 27017:
		return true
	}
	return port < 1024
}

// IsTerminal reports whether a URL names a service that one logs in to.
func IsTerminal(u weburl.URL) bool {
	name := u.Scheme()
	return name == "telnet" || name == "tn3270" || name == "rlogin"
}
