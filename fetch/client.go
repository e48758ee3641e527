// Package fetch retrieves a URL, whatever its scheme, and answers in terms
// that are the same for all of them.
//
// Start with [Client.Get]. A server's refusal is a [Response] whose [Status]
// says so; an error means that no answer could be had. For a POST, or for
// headers of your own, give a [Request] to [Client.Follow] or [Client.Send].
package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/wend/wend/internal/wire/tap"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// A Client retrieves URLs. It keeps connections and cookies between requests.
//
// The zero value is ready for use. A Client is safe for concurrent use, and so
// must be the functions in its fields. It must not be changed or copied after
// its first request; see [Client.Clone].
type Client struct {
	// UserAgent is sent with HTTP requests. The default names wend.
	UserAgent string

	// Header returns extra header fields for an HTTP request, which replace
	// the client's own of the same name. A name without values removes one.
	// Content-Length and Transfer-Encoding are ignored. It is asked again on
	// every redirect. The result is not changed.
	Header func(u weburl.URL) http.Header

	// Cookies are those that the client starts with, such as a browser's login.
	// A Domain with a leading dot, ".example.org", covers that host and its
	// subdomains; one without covers that host alone, on any port. An empty
	// Path is "/", and a zero Expires is never. Name, Value, Quoted and Secure
	// also count. A cookie that has no Domain, or that a header cannot hold, is
	// never sent. The slice and its cookies are not changed.
	//
	// A cookie that a server sets or deletes takes the place of one given here,
	// and of one with its name in the Cookie field from Header. Until then,
	// Header's comes in place of one given here.
	Cookies []*http.Cookie

	// NoCookies makes the client ignore Cookies and those that servers set. A
	// Cookie field from Header, or from a Request, is still sent.
	NoCookies bool

	// Login returns the credentials for a URL that has no password. Over HTTP
	// they are sent as Basic, until the server asks for Digest.
	Login func(u weburl.URL) (user, password string, ok bool)

	// TLS configures every protocol that uses it. It may be nil. As in browsers,
	// RSA key exchange is offered unless CipherSuites is set, a server may
	// renegotiate, and missing intermediate certificates are fetched, subject to
	// Allow and Proxy. To accept a certificate with a negative serial number, a
	// program needs the line "//go:debug x509negativeserial=1" in its main package.
	TLS *tls.Config

	// Timeout is an idle timeout: it limits connecting, and each wait to send or
	// receive more bytes. Zero is no limit. To limit a whole request, including
	// its body, give the context a deadline.
	Timeout time.Duration

	// Allow says whether an address may be connected to; nil allows all. It is
	// asked after a name is resolved, so DNS cannot get around it. Behind a
	// proxy it is asked about literal addresses and localhost, and not about
	// the proxy itself. IPv4 addresses are never given in their IPv6 form.
	Allow func(addr netip.Addr) bool

	// LookupHost replaces the system's resolver.
	LookupHost func(ctx context.Context, host string) ([]netip.Addr, error)

	// Dial replaces the system's dialer. The address is an IP address and a port.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)

	// Proxy returns the proxy for a URL, or the zero URL for none. Its scheme
	// is http, https, socks5 or socks5h. An HTTP proxy is a gateway for URLs of
	// other schemes. If Proxy is nil, the variables SCHEME_proxy, all_proxy
	// and no_proxy decide, as they are at the first request.
	Proxy func(u weburl.URL) (weburl.URL, error)

	// NewsServer is the host, with an optional port, for news URLs that name
	// none. The default is the variable NNTPSERVER.
	NewsServer string

	// FTPTLS requires explicit TLS (AUTH TLS) for ftp URLs. Otherwise it is
	// used where the server insists on it.
	FTPTLS bool

	// TrustGemini decides on a Gemini certificate that no authority has signed,
	// as most are self-signed; nil accepts all. The host includes the
	// port. It is not asked if TLS has RootCAs or InsecureSkipVerify.
	TrustGemini func(host string, cert *x509.Certificate) error

	// Messages opens the message, MHTML file or mbox in which cid and mid URLs
	// are looked up. If it is nil, they are unsupported.
	Messages func() (io.ReadCloser, error)

	environmentOnce sync.Once
	environment     proxyEnvironment

	pool      connPool
	exchanges sync.Pool // of *exchange
	decoders  decoderPools
	repeats   memo[repeatKey, repeatPlan]  // for requests that ended in ErrRepeat
	digests   memo[string, *digestSession] // by origin
	http1Only memo[route, bool]
	issuers   memo[string, *cachedIssuers] // by URL

	fetchesIssuers bool // It does so for another client, and so completes no chains itself.

	cookiesOnce sync.Once
	cookies     cookieJar // reach it through jar
}

// Clone returns a client with the same settings, Cookies among them, but with no
// connections and none of the cookies that servers have set. It may be called at
// any time, and the clone may be changed.
func (c *Client) Clone() *Client {
	return &Client{
		UserAgent: c.UserAgent, Header: c.Header, Login: c.Login, TLS: c.TLS.Clone(), Timeout: c.Timeout,
		Cookies: slices.Clone(c.Cookies), NoCookies: c.NoCookies,
		Allow: c.Allow, LookupHost: c.LookupHost, Dial: c.Dial, Proxy: c.Proxy,
		NewsServer: c.NewsServer, FTPTLS: c.FTPTLS, TrustGemini: c.TrustGemini, Messages: c.Messages,
	}
}

// An adapter makes one hop for the schemes that it serves. It may leave the
// response's URL and Body unset, and return errors as they come: Send fills in
// the first and classifies the second, those of Body included.
type adapter func(c *Client, ctx context.Context, req Request) (*Response, error)

// localAdapter returns the adapter for a scheme that needs no network, or nil.
func localAdapter(name string) adapter {
	switch name {
	case "file":
		return (*Client).sendFile
	case "data":
		return (*Client).sendData
	case "mailto":
		return (*Client).sendMailto
	case "cid", "mid":
		return (*Client).sendMessagePart
	}
	return nil
}

func isHTTP(name string) bool { return name == "http" || name == "https" }

// Retrievable reports whether a Client knows how to retrieve u from the URL
// alone. It is false for cid and mid, which need a message, and for schemes
// such as ldap, which need a gateway.
func Retrievable(u weburl.URL) bool {
	name := u.Scheme()
	return isHTTP(name) || protocolAdapter(name) != nil || localAdapter(name) != nil && name != "cid" && name != "mid"
}

// Get retrieves u and follows redirects, as [Client.Follow] does.
func (c *Client) Get(ctx context.Context, u weburl.URL) (*Response, error) {
	return c.Follow(ctx, Request{URL: u})
}

// Do retrieves u and does not follow a redirect.
func (c *Client) Do(ctx context.Context, u weburl.URL) (*Response, error) {
	return c.Send(ctx, Request{URL: u})
}

// Send makes one request and does not follow a redirect. The caller closes the
// response's Body, and ctx must last until then. An error is an [*Error].
func (c *Client) Send(ctx context.Context, req Request) (*Response, error) {
	resp, err := c.sendAndRepeat(ctx, req)
	if err != nil {
		return nil, newError(ctx, req.URL, err)
	}
	if resp.URL.IsZero() {
		resp.URL = req.URL
	}
	if resp.Body == nil {
		resp.Body = http.NoBody
	} else {
		resp.Body = &classifiedBody{ctx: ctx, url: req.URL, body: resp.Body}
	}
	return resp, nil
}

func (c *Client) send(ctx context.Context, req Request) (*Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := req.validate(); err != nil {
		return nil, err
	}
	req.Head = req.method() == http.MethodHead
	if req.Offset < 0 || req.method() != http.MethodGet {
		req.Offset = 0
	}
	if replay := tap.From(ctx).Replay; replay != nil {
		head, body := replay()
		return c.replayHTTP(req, head, body)
	}
	name := req.URL.Scheme()
	if local := localAdapter(name); local != nil {
		resp, err := local(c, ctx, req)
		if c.madeRoom(err) {
			return local(c, ctx, req)
		}
		return resp, err
	}
	proxy, err := c.proxyFor(req.URL)
	if err != nil {
		return nil, err
	}
	if isHTTP(name) || !proxy.IsZero() {
		return c.sendHTTP(ctx, req, proxy)
	}
	if remote := protocolAdapter(name); remote != nil {
		return remote(c, ctx, req)
	}
	return nil, failure(ErrUnsupported, "%s: URLs cannot be retrieved", name)
}

// Probe connects to u's port, or to its proxy, and closes the connection. Use it
// to find out whether one host is down or the whole network. An error is an
// [*Error], which for a scheme that has no TCP server is [ErrUnsupported].
func (c *Client) Probe(ctx context.Context, u weburl.URL) error {
	if err := c.probe(ctx, u); err != nil {
		return newError(ctx, u, err)
	}
	return nil
}

func (c *Client) probe(ctx context.Context, u weburl.URL) error {
	if localAdapter(u.Scheme()) != nil {
		return failure(ErrUnsupported, "%s: URLs have no server", u.Scheme())
	}
	proxy, err := c.proxyFor(u)
	if err != nil {
		return err
	}
	var conn net.Conn
	if proxy.IsZero() {
		conn, err = c.dialServerOf(ctx, u)
	} else {
		conn, err = c.dialProxy(ctx, proxy)
	}
	if err != nil {
		return err
	}
	return conn.Close()
}

func (c *Client) dialServerOf(ctx context.Context, u weburl.URL) (_ net.Conn, err error) {
	switch u.Scheme() {
	case "prospero":
		return nil, failure(ErrUnsupported, "prospero: servers take no connections")
	case "news":
		if u, err = c.newsServerOf(u); err != nil {
			return nil, err
		}
	}
	return c.dial(ctx, "tcp", u.Hostname(), scheme.Port(u))
}

// Close ends the idle connections and their goroutines. Requests in progress
// go on, and the Client can be used again.
func (c *Client) Close() error {
	c.pool.close()
	return nil
}

// login returns the decoded credentials for u: its own if it has a password,
// else those that Login gives for the same user, else its user name alone.
func (c *Client) login(u weburl.URL) (user, password string, ok bool) {
	user, password = weburl.Unescape(u.Username()), weburl.Unescape(u.Password())
	if password == "" && c.Login != nil {
		if name, secret, ok := c.Login(u); ok && (user == "" || user == name) {
			return name, secret, true
		}
	}
	return user, password, user != "" || password != ""
}
