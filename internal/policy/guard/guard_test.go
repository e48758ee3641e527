package guard

import (
	"net/netip"
	"testing"

	"github.com/wend/wend/weburl"
)

func TestRangeOf(t *testing.T) {
	for want, addresses := range map[Range][]string{
		Public:    {"192.0.2.1", "172.32.0.1", "2001:db8::1", "64:ff9b::c000:201"},
		Loopback:  {"127.0.0.1", "127.9.9.9", "::1", "0.0.0.0", "::", "::ffff:127.0.0.1", "64:ff9b::7f00:1"},
		Private:   {"10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "fd12::1", "::ffff:10.0.0.1"},
		LinkLocal: {"169.254.1.1", "fe80::1%eth0", "224.0.0.1", "255.255.255.255", "fd00:ec2::254", "100.100.100.200"},
	} {
		for _, address := range addresses {
			if got := RangeOf(netip.MustParseAddr(address)); got != want {
				t.Errorf("RangeOf(%s) = %d, want %d", address, got, want)
			}
		}
	}
}

func TestForeignPort(t *testing.T) {
	from := weburl.MustParse("gopher://home.test:71/")
	for to, want := range map[string]bool{
		"http://a.test:25/":         false,
		"gopher://a.test/":          false,
		"gopher://a.test:7070/":     false,
		"gopher://a.test:105/2":     false,
		"gopher://home.test:71/1x":  false,
		"gopher://a.test:105/0x":    true,
		"gopher://a.test:25/0HELO":  true,
		"gopher://a.test:6379/0GET": true,
		"ftp://home.test:71/":       true,
		"telnet://a.test:22/":       true,
	} {
		if got := ForeignPort(from, weburl.MustParse(to)); got != want {
			t.Errorf("ForeignPort(%s) = %t", to, got)
		}
	}
}
