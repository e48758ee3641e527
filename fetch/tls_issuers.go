package fetch

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/smallstep/pkcs7"

	"github.com/wend/wend/internal/wire/tap"
	"github.com/wend/wend/weburl"
)

// The limits on fetching the certificates that a server has left out.
const (
	maxIssuerURLs      = 5 // for one handshake
	maxIssuerWait      = 10 * time.Second
	maxIssuerRedirects = 3
	maxIssuerBytes     = 64 << 10
	maxCachedIssuers   = 256
	issuerFailureTime  = time.Minute // for which a failure is remembered
)

// withChainCompletion returns a configuration that verifies as config does, but
// that fetches missing intermediate certificates. crypto/tls has no hook between
// receiving a chain and judging it, so its verification is replaced.
func (c *Client) withChainCompletion(ctx context.Context, config *tls.Config) *tls.Config {
	if config.InsecureSkipVerify || c.fetchesIssuers || config.ServerName == "" {
		return config
	}
	completing := config.Clone()
	completing.InsecureSkipVerify = true
	completing.VerifyPeerCertificate = nil
	completing.VerifyConnection = func(state tls.ConnectionState) (err error) {
		if state.VerifiedChains, err = c.verifyChain(ctx, config, state.PeerCertificates); err != nil {
			return err
		}
		return runVerifyHooks(config, state)
	}
	return completing
}

// runVerifyHooks calls the user's own checks as crypto/tls would.
func runVerifyHooks(config *tls.Config, state tls.ConnectionState) error {
	if config.VerifyPeerCertificate != nil && !state.DidResume {
		var raw [][]byte
		for _, cert := range state.PeerCertificates {
			raw = append(raw, cert.Raw)
		}
		if err := config.VerifyPeerCertificate(raw, state.VerifiedChains); err != nil {
			return err
		}
	}
	if config.VerifyConnection != nil {
		return config.VerifyConnection(state)
	}
	return nil
}

// verifyChain verifies what a server has sent. If need be, it adds the issuers
// that the certificates name in their Authority Information Access (RFC 5280,
// section 4.2.2.1). Those count as intermediates, and never as roots.
func (c *Client) verifyChain(ctx context.Context, config *tls.Config, sent []*x509.Certificate) ([][]*x509.Certificate, error) {
	leaf := sent[0]
	options := x509.VerifyOptions{Roots: config.RootCAs, DNSName: config.ServerName, Intermediates: x509.NewCertPool()}
	if config.Time != nil {
		options.CurrentTime = config.Time()
	}
	for _, cert := range sent[1:] {
		options.Intermediates.AddCert(cert)
	}
	chains, err := leaf.Verify(options)
	if err == nil {
		return chains, nil
	}
	failed := &tls.CertificateVerificationError{UnverifiedCertificates: sent, Err: err}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Cert == leaf || isA[x509.HostnameError](err) {
		return nil, failed
	}

	ctx, cancel := context.WithTimeout(ctx, c.partOfTimeout(ctx, maxIssuerWait))
	defer cancel()
	var asked []string
	var unavailable error
	known := slices.Clone(sent)
	for i := 0; i < len(known); i++ {
		cert := known[i]
		for _, url := range cert.IssuingCertificateURL {
			if len(asked) == maxIssuerURLs || slices.Contains(asked, url) || isIssuerOf(cert, cert) {
				continue
			}
			asked = append(asked, url)
			issuers, err := c.issuersAt(ctx, url)
			if err != nil && !slices.ContainsFunc(known, func(other *x509.Certificate) bool { return isIssuerOf(other, cert) }) {
				unavailable = err
			}
			for _, issuer := range issuers {
				options.Intermediates.AddCert(issuer)
			}
			if chains, err := leaf.Verify(options); err == nil {
				return chains, nil
			}
			known = append(known, issuers...)
		}
	}
	if unavailable != nil {
		text := "the server omits an intermediate certificate, which cannot be fetched: " + unavailable.Error()
		return nil, &reason{ErrTLS, text, &reason{ErrIssuerUnavailable, text, failed}}
	}
	return nil, failed
}

func isIssuerOf(issuer, cert *x509.Certificate) bool {
	return bytes.Equal(issuer.RawSubject, cert.RawIssuer)
}

// A cachedIssuers is what one URL has given.
type cachedIssuers struct {
	busy    chan struct{} // holds a token while the other fields are in use
	fetched time.Time
	certs   []*x509.Certificate
	err     error
}

// issuersAt returns the certificates at a URL, which is requested once however
// many handshakes wait for it. An error means that it may have some.
func (c *Client) issuersAt(ctx context.Context, url string) ([]*x509.Certificate, error) {
	u, err := weburl.Parse(url)
	if err != nil || !isHTTP(u.Scheme()) {
		return nil, nil // Browsers pass over the others too, such as ldap.
	}
	entry := c.issuers.getOrPut(url, &cachedIssuers{busy: make(chan struct{}, 1)}, maxCachedIssuers)
	select {
	case entry.busy <- struct{}{}:
		defer func() { <-entry.busy }()
	case <-ctx.Done():
		return nil, classify(ctx, ctx.Err())
	}
	if entry.certs != nil || time.Since(entry.fetched) < issuerFailureTime {
		return entry.certs, entry.err
	}
	entry.certs, entry.err = c.fetchIssuers(ctx, u)
	if e, ok := errors.AsType[*Error](entry.err); ok {
		entry.err = e.Err
	}
	if !errors.Is(entry.err, context.Canceled) && !errors.Is(entry.err, ErrExhausted) {
		entry.fetched = time.Now()
	}
	return entry.certs, entry.err
}

// fetchIssuers obeys the client's rules for addresses and proxies, and sends
// none of its logins, cookies or headers.
func (c *Client) fetchIssuers(ctx context.Context, u weburl.URL) ([]*x509.Certificate, error) {
	anonymous := &Client{
		UserAgent: c.UserAgent, NoCookies: true, Timeout: c.Timeout, TLS: &tls.Config{},
		Allow: c.Allow, LookupHost: c.LookupHost, Dial: c.Dial, Proxy: c.Proxy, fetchesIssuers: true,
	}
	if c.TLS != nil {
		anonymous.TLS.RootCAs = c.TLS.RootCAs
	}
	defer anonymous.Close()
	for redirects := 0; redirects <= maxIssuerRedirects && isHTTP(u.Scheme()); redirects++ {
		resp, err := anonymous.Send(tap.With(ctx, tap.Tap{}), Request{URL: u.WithoutCredentials(), Header: &http.Header{"Accept": {"*/*"}}})
		if err != nil {
			return nil, err
		}
		if resp.Status != Redirect {
			return readIssuers(resp)
		}
		resp.Body.Close()
		u = resp.Location
	}
	return nil, nil
}

func readIssuers(resp *Response) ([]*x509.Certificate, error) {
	defer resp.Body.Close()
	switch resp.Status {
	case OK:
	case NotFound:
		return nil, nil
	default:
		return nil, fmt.Errorf("status %d", resp.Code)
	}
	content, err := io.ReadAll(io.LimitReader(resp.Body, maxIssuerBytes))
	if err != nil {
		return nil, err
	}
	return parseIssuers(content), nil
}

// parseIssuers reads certificates, bare or in PKCS #7, as DER or PEM.
func parseIssuers(content []byte) (certs []*x509.Certificate) {
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		certs = append(certs, parseDERIssuers(block.Bytes)...)
	}
	if certs == nil {
		return parseDERIssuers(content)
	}
	return certs
}

func parseDERIssuers(der []byte) []*x509.Certificate {
	if certs, err := x509.ParseCertificates(der); err == nil {
		return certs
	}
	if bundle, err := pkcs7.Parse(der); err == nil {
		return bundle.Certificates
	}
	return nil
}
