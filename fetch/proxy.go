package fetch

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/proxy"

	"github.com/wend/wend/internal/policy/guard"
	"github.com/wend/wend/internal/wire/http1"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// A proxyEnvironment holds the variables that end in _proxy, by the rest of
// their names in lower case.
type proxyEnvironment map[string]string

func readProxyEnvironment(environ []string) proxyEnvironment {
	// A CGI program's HTTP_PROXY comes from its client's Proxy header.
	inCGI := slices.ContainsFunc(environ, func(v string) bool { return strings.HasPrefix(v, "REQUEST_METHOD=") })
	env := proxyEnvironment{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		lower := strings.ToLower(name)
		key, ok := strings.CutSuffix(lower, "_proxy")
		if !ok || value == "" || inCGI && name == "HTTP_PROXY" {
			continue
		}
		if name == lower || env[key] == "" {
			env[key] = strings.TrimSpace(value)
		}
	}
	return env
}

// proxyFor follows curl, and so makes no exception for loopback addresses.
func (env proxyEnvironment) proxyFor(u weburl.URL) (weburl.URL, error) {
	if len(env) == 0 || u.Scheme() == "no" {
		return weburl.URL{}, nil
	}
	// A shell cannot set z39.50r_proxy, so z39_50r_proxy counts too.
	key := strings.ReplaceAll(u.Scheme(), ".", "_")
	if env[key] == "" {
		key = u.Scheme()
	}
	if env[key] == "" && isHTTP(key) {
		key = "all"
	}
	value := env[key]
	if value == "" || env.bypasses(u) {
		return weburl.URL{}, nil
	}
	if !strings.Contains(value, "://") {
		value = "http://" + value
	}
	via, err := weburl.Parse(value)
	if err != nil {
		// The value may hold a password, so it is not shown.
		return via, proxyError("the variable %s_proxy is not a URL", key)
	}
	return via, nil
}

// bypasses reports whether no_proxy covers u. Its entries are "*", domains,
// addresses and CIDR ranges; a domain or an address may have a port.
func (env proxyEnvironment) bypasses(u weburl.URL) bool {
	host := strings.TrimSuffix(networkHost(u.Hostname()), ".")
	addr, _ := netip.ParseAddr(host)
	for entry := range strings.FieldsFuncSeq(strings.ToLower(env["no"]), func(r rune) bool { return r == ',' || r == ' ' }) {
		if prefix, err := netip.ParsePrefix(entry); entry == "*" || err == nil && prefix.Contains(addr) {
			return true
		}
		if name, port, err := net.SplitHostPort(entry); err == nil {
			if port != strconv.Itoa(scheme.Port(u)) {
				continue
			}
			entry = name
		}
		entry = strings.Trim(entry, "*.[]")
		if entry != "" && (host == entry || !addr.IsValid() && strings.HasSuffix(host, "."+entry)) {
			return true
		}
	}
	return false
}

// proxyFor returns u's proxy, or the zero URL. A proxy resolves names itself,
// so Allow is applied here, to what is known without DNS.
func (c *Client) proxyFor(u weburl.URL) (via weburl.URL, err error) {
	if c.Proxy != nil {
		if via, err = c.Proxy(u); err != nil {
			err = proxyError("proxy: %w", err)
		}
	} else {
		c.environmentOnce.Do(func() { c.environment = readProxyEnvironment(os.Environ()) })
		via, err = c.environment.proxyFor(u)
	}
	switch {
	case err != nil || via.IsZero():
		return weburl.URL{}, err
	case !isHTTP(via.Scheme()) && !isSOCKS(via):
		return via, proxyError("a proxy must be http, https or socks5, not %s", via.Scheme())
	case isSOCKS(via) && !isHTTP(u.Scheme()):
		return via, proxyError("a SOCKS proxy serves only http and https")
	case c.Allow == nil:
		return via, nil
	}
	host := networkHost(u.Hostname())
	addr, err := netip.ParseAddr(host)
	if guard.IsLocalhost(host) {
		addr, err = loopbackAddrs()[0], nil
	}
	if err == nil && !c.Allow(addr.Unmap()) {
		return via, forbidden(addr.Unmap())
	}
	return via, nil
}

func isSOCKS(via weburl.URL) bool { return via.Scheme() == "socks5" || via.Scheme() == "socks5h" }

// dialProxy connects to a proxy. The user chose it, so Allow is not asked.
func (c *Client) dialProxy(ctx context.Context, via weburl.URL) (conn net.Conn, err error) {
	port := scheme.Port(via)
	if port == 0 && isSOCKS(via) {
		port = 1080
	}
	dial := func() (net.Conn, error) { return c.dialAllowed(ctx, "tcp", via.Hostname(), port, nil) }
	if via.Scheme() == "https" {
		conn, err = c.dialTLS(ctx, via.Hostname(), true, dial)
	} else {
		conn, err = dial()
	}
	if err != nil {
		return nil, proxyFailure(ctx, err)
	}
	return conn, nil
}

// blameProxy makes a classified error an ErrProxy as well.
func blameProxy(err error) error { return &reason{ErrProxy, err.Error(), err} }

func proxyError(format string, args ...any) error {
	return blameProxy(failure(ErrUnreachable, format, args...))
}

func proxyFailure(ctx context.Context, err error) error {
	return proxyError("proxy: %w", classify(ctx, err))
}

// tunnel returns a connection through a proxy to a host.
func (c *Client) tunnel(ctx context.Context, via weburl.URL, hostname string, port int) (net.Conn, error) {
	conn, err := c.dialProxy(ctx, via)
	if err != nil {
		return nil, err
	}
	defer closeOnCancel(ctx, conn)()
	open := openHTTPTunnel
	if isSOCKS(via) {
		open = openSOCKSTunnel
	}
	if err := open(conn, via, hostname+":"+strconv.Itoa(port)); err != nil {
		closeTransport(conn)
		if isA[socksHostError](err) {
			return nil, failure(ErrUnreachable, "proxy: %w", err)
		}
		return nil, proxyFailure(ctx, err)
	}
	return conn, nil
}

func openHTTPTunnel(conn net.Conn, via weburl.URL, address string) error {
	fields := appendProxyLogin([]http1.Field{{Name: "Host", Value: address}}, via)
	if _, err := conn.Write(http1.AppendRequest(nil, http.MethodConnect, address, fields)); err != nil {
		return err
	}
	var reader http1.Reader
	reader.Reset(conn)
	head, err := reader.ReadHead(http.MethodConnect)
	switch {
	case err != nil:
		return err
	case head.Code/100 != 2:
		return proxyError("%d %s", head.Code, head.Reason)
	case reader.Buffered() > 0:
		return errors.New("data before the TLS handshake")
	}
	return nil
}

func openSOCKSTunnel(conn net.Conn, via weburl.URL, address string) error {
	var auth *proxy.Auth
	if via.Username() != "" {
		auth = &proxy.Auth{User: weburl.Unescape(via.Username()), Password: weburl.Unescape(via.Password())}
	}
	watched := &socksConn{Conn: conn}
	dialer, err := proxy.SOCKS5("tcp", via.Host(), auth, watched)
	if err == nil {
		_, err = dialer.Dial("tcp", address)
	}
	switch { // RFC 1928, section 6
	case err == nil:
	case bytes.HasPrefix(watched.reply, []byte{5, 4}):
		return socksHostError("host unreachable")
	case bytes.HasPrefix(watched.reply, []byte{5, 5}):
		return socksHostError("connection refused")
	}
	return err
}

// A socksHostError is a working proxy's word that the host cannot be reached.
type socksHostError string

func (e socksHostError) Error() string { return string(e) }

// A socksConn is a dialer whose connection has been made already. It keeps the
// last reply, whose code the SOCKS package gives only in words.
type socksConn struct {
	net.Conn
	reply []byte
}

func (c *socksConn) Dial(_, _ string) (net.Conn, error) { return c, nil }

func (c *socksConn) Write(p []byte) (int, error) {
	c.reply = nil
	return c.Conn.Write(p)
}

func (c *socksConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.reply = append(c.reply, p[:n]...)
	return n, err
}

func appendProxyLogin(fields []http1.Field, via weburl.URL) []http1.Field {
	if via.Username() == "" && via.Password() == "" {
		return fields
	}
	value := basicAuth(weburl.Unescape(via.Username()), weburl.Unescape(via.Password()))
	return append(fields, http1.Field{Name: "Proxy-Authorization", Value: value})
}

func basicAuth(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}
