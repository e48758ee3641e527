package fetch

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
)

func TestProxyFailures(t *testing.T) {
	socks := func(code string) string {
		return "socks5://" + testservers.Mock(t, func(conn net.Conn) {
			_, _ = io.ReadFull(conn, make([]byte, 3))
			testservers.Say(conn, "\x05\x00\x05"+code+"\x00\x01\x00\x00\x00\x00\x00\x00")
			testservers.Silence(conn)
		})
	}
	for _, tt := range []struct {
		proxy, url string
		blamed     bool
	}{
		{"socks4://p", "http://a.test", true},
		{"http://127.0.0.1:0", "http://a.test", true},
		{serveRaw(t, testservers.HangUp).url, "http://a.test", true},
		{serveRaw(t, testservers.Send("HTTP/1.1 407 Who?\r\n\r\n")).url, "https://a.test", true},
		{socks("\x02"), "http://a.test", true},
		{socks("\x05"), "http://a.test", false},
	} {
		err := drain(t.Context(), closing(t, &Client{Proxy: fixedProxy(tt.proxy)}), tt.url)
		if err == nil || errors.Is(err, ErrProxy) != tt.blamed {
			t.Errorf("%s through %s: %v, and ErrProxy should be %v", tt.url, tt.proxy, err, tt.blamed)
		}
	}
}

func TestShortages(t *testing.T) {
	for _, errno := range shortages() {
		failed := &net.OpError{Op: "dial", Err: os.NewSyscallError("socket", errno)}
		dialing := &Client{Dial: func(context.Context, string, string) (net.Conn, error) { return nil, failed }}
		resolving := &Client{LookupHost: func(context.Context, string) ([]netip.Addr, error) {
			return nil, &net.DNSError{Err: failed.Error(), IsTemporary: true}
		}}
		for _, c := range []*Client{dialing, resolving} {
			for _, url := range []string{"http://localhost", "ftp://localhost", "gopher://localhost"} {
				if err := drain(t.Context(), c, url); !errors.Is(err, ErrExhausted) || !errors.Is(err, ErrUnreachable) {
					t.Errorf("%s with %v: %v", url, errno, err)
				}
			}
		}
	}
}

func TestMissingIPv6IsNoShortage(t *testing.T) {
	c := &Client{
		LookupHost: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.IPv6Loopback(), loopbackAddrs()[0]}, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			if address == "[::1]:80" {
				return nil, errNoLocalAddress
			}
			return nil, errors.New("connection refused")
		},
	}
	wantReason(t, drain(t.Context(), c, "http://a.test"), ErrUnreachable, "connection refused")
}

func TestIdleConnectionsMakeRoom(t *testing.T) {
	c := closing(t, new(Client))
	c.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if c.pool.idleCount > 0 {
			return nil, shortages()[0]
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	for range 2 {
		wantBody(t, c, serveRaw(t, testservers.Send(okReply)).url, "ok")
	}
}
