package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
)

// tlsConfig returns a configuration for a host that the caller may change. What
// Client.TLS leaves unset is as in browsers.
func (c *Client) tlsConfig(hostname string) *tls.Config {
	config := c.TLS.Clone()
	if config == nil {
		config = &tls.Config{}
	}
	if config.ServerName == "" {
		config.ServerName = networkHost(hostname)
	}
	if config.CipherSuites == nil {
		config.CipherSuites = browserCipherSuites()
	}
	if config.Renegotiation == tls.RenegotiateNever {
		config.Renegotiation = tls.RenegotiateFreelyAsClient
	}
	return config
}

// browserCipherSuites returns Go's defaults and the RSA key exchanges that
// browsers still offer. crypto/tls puts those last.
func browserCipherSuites() []uint16 {
	suites := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		suites = append(suites, suite.ID)
	}
	return suites
}

// dialTLS shakes hands for HTTP on a connection from dial. Some servers and
// firewalls drop a ClientHello that post-quantum keys make longer than a packet,
// so a handshake that the peer breaks off is tried once more without them.
func (c *Client) dialTLS(ctx context.Context, hostname string, http1Only bool, dial func() (net.Conn, error)) (net.Conn, error) {
	config := c.tlsConfig(hostname)
	if http1Only {
		config.NextProtos = []string{"http/1.1"}
	} else if config.NextProtos == nil {
		config.NextProtos = []string{"h2", "http/1.1"}
	}
	conn, err := dial()
	if err != nil {
		return nil, err
	}
	secure, err := c.startTLS(ctx, conn, config)
	if !peerBrokeOff(err) || config.CurvePreferences != nil || ctx.Err() != nil {
		return secure, err
	}
	config.CurvePreferences = []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384, tls.CurveP521}
	if conn, err = dial(); err != nil {
		return nil, err
	}
	return c.startTLS(ctx, conn, config)
}

// peerBrokeOff reports whether a handshake ended in a hang-up, a reset or an alert.
func peerBrokeOff(err error) bool {
	return err != nil && !isTimeout(err) && !isA[*tls.CertificateVerificationError](err) &&
		(errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || isA[*net.OpError](err))
}

// startTLS shakes hands on conn, or closes it.
func (c *Client) startTLS(ctx context.Context, conn net.Conn, config *tls.Config) (net.Conn, error) {
	secure := tls.Client(conn, c.withChainCompletion(ctx, config))
	err := secure.HandshakeContext(ctx)
	if err == nil {
		return secure, nil
	}
	closeTransport(conn)
	if _, described := tlsText(err); described || isTimeout(err) {
		return nil, err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, &reason{ErrTLS, "connection closed during the TLS handshake", err}
	}
	return nil, &reason{ErrTLS, "TLS: " + shortText(err), err}
}
