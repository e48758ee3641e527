package fetch

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

// A fakeNetwork resolves names from a table and connects nowhere: whatever is
// dialed, a mock on loopback answers.
type fakeNetwork struct {
	mu     sync.Mutex
	dialed []string
}

const (
	blackHole = "2001:db8::1" // never answers
	refusing  = "192.0.2.66"
)

// client returns a client that allows public addresses only.
func (n *fakeNetwork) client(t *testing.T, mock string) *Client {
	names := map[string][]string{
		"public.test": {"192.0.2.1"}, "private.test": {"10.0.0.1"}, "mapped.test": {"::ffff:10.0.0.1"},
		"mixed.test": {"10.0.0.1", "192.0.2.1"}, "localhost": {"127.0.0.1"}, "xn--bcher-kva.test": {"192.0.2.2"},
		"dual.test": {blackHole, "2001:db8::2", "192.0.2.1"}, "spare.test": {refusing, "192.0.2.1"},
	}
	return closing(t, &Client{
		Allow: func(addr netip.Addr) bool { return addr.IsGlobalUnicast() && !addr.IsPrivate() },
		LookupHost: func(_ context.Context, host string) (addrs []netip.Addr, _ error) {
			for _, addr := range names[host] {
				addrs = append(addrs, netip.MustParseAddr(addr))
			}
			return addrs, nil
		},
		Dial: func(ctx context.Context, _, address string) (net.Conn, error) {
			n.mu.Lock()
			n.dialed = append(n.dialed, address)
			n.mu.Unlock()
			switch host, _, _ := net.SplitHostPort(address); host {
			case blackHole:
				<-ctx.Done()
				return nil, ctx.Err()
			case refusing:
				return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
			}
			return new(net.Dialer).DialContext(ctx, "tcp", mock)
		},
	})
}

func TestAllowJudgesTheResolvedAddress(t *testing.T) {
	s := serveRaw(t, testservers.Send(okReply))
	for host, addr := range map[string]string{
		"private.test": "10.0.0.1", "mapped.test": "10.0.0.1", "localhost": "127.0.0.1", "0x7f.1": "127.0.0.1",
		"[::ffff:a00:1]": "10.0.0.1", "169.254.0.1": "169.254.0.1", "[fe80::1]": "fe80::1", "0": "0.0.0.0",
	} {
		var network fakeNetwork
		c := network.client(t, s.address)
		text := "address " + addr + " is not allowed"
		wantReason(t, drain(t.Context(), c, "http://"+host), ErrForbiddenAddress, text)
		// The URL standard does not rewrite the host of such a scheme.
		wantReason(t, c.Probe(t.Context(), weburl.MustParse("gopher://"+host)), ErrForbiddenAddress, text)
		if len(network.dialed) > 0 {
			t.Errorf("%s: dialed %v", host, network.dialed)
		}
	}
}

func TestAllowJudgesEveryHop(t *testing.T) {
	var network fakeNetwork
	c := network.client(t, serveRaw(t, redirectReply("http://private.test/")).address)
	wantReason(t, drain(t.Context(), c, "http://public.test/"), ErrForbiddenAddress, "address 10.0.0.1 is not allowed")
	if want := []string{"192.0.2.1:80"}; !slices.Equal(network.dialed, want) {
		t.Errorf("dialed %v, want %v", network.dialed, want)
	}
}

func TestAllowBehindAProxy(t *testing.T) {
	var network fakeNetwork
	c := network.client(t, serveRaw(t, testservers.Send(okReply)).address)
	c.Proxy = fixedProxy("http://private.test:3128")
	for host, addr := range map[string]string{"10.0.0.2": "10.0.0.2", "a.LOCALHOST.": "127.0.0.1", "[::ffff:7f00:1]": "127.0.0.1"} {
		for _, name := range []string{"http", "https", "gopher"} {
			wantReason(t, drain(t.Context(), c, name+"://"+host), ErrForbiddenAddress, "address "+addr+" is not allowed")
		}
	}
	wantBody(t, c, "http://unresolved.test/", "ok")
	if want := []string{"10.0.0.1:3128"}; !slices.Equal(network.dialed, want) {
		t.Errorf("dialed %v, want %v", network.dialed, want)
	}
}

func TestChoiceOfAddress(t *testing.T) {
	s := serveRaw(t, testservers.Silence)
	for url, want := range map[string]string{
		"http://mixed.test":         "192.0.2.1:80",
		"https://spare.test":        refusing + ":443 192.0.2.1:443",
		"http://dual.test:81":       "[" + blackHole + "]:81 192.0.2.1:81",
		"gopher://b%C3%BCcher.test": "192.0.2.2:70",
	} {
		var network fakeNetwork
		if err := network.client(t, s.address).Probe(t.Context(), weburl.MustParse(url)); err != nil {
			t.Error(err)
		}
		// A slow machine may get as far as a further address.
		if got := strings.Join(network.dialed, " "); !strings.HasPrefix(got, want) {
			t.Errorf("%s: dialed %s, want %s", url, got, want)
		}
	}
}

func TestUnreachableHosts(t *testing.T) {
	c := new(fakeNetwork).client(t, "")
	c.Timeout = 50 * time.Millisecond
	wantReason(t, drain(t.Context(), c, "http://unknown.test"), ErrUnreachable, "no such host")
	wantReason(t, drain(t.Context(), c, "http://"+refusing), ErrUnreachable, "connection refused")
	wantReason(t, drain(t.Context(), c, "http://["+blackHole+"]"), ErrUnreachable, "connection timed out")
	wantReason(t, drain(t.Context(), c, "http://public.test:0"), ErrInvalidURL, "the URL has no usable port")
}
