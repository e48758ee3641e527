package fetch

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smallstep/pkcs7"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type keyPair struct {
	cert *x509.Certificate
	key  crypto.Signer
}

// issue makes a certificate for 127.0.0.1 that may sign others. Without an issuer it is a root.
func issue(name string, issuer *keyPair, issuerURLs ...string) *keyPair {
	return issueFor(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), name, issuer, issuerURLs...)
}

func issueFor(key crypto.Signer, name string, issuer *keyPair, issuerURLs ...string) *keyPair {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IssuingCertificateURL: issuerURLs,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer = &keyPair{template, key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, issuer.cert, key.Public(), issuer.key))
	return &keyPair{must(x509.ParseCertificate(der)), key}
}

func (p *keyPair) trusted(t *testing.T) *Client {
	roots := x509.NewCertPool()
	roots.AddCert(p.cert)
	return closing(t, &Client{TLS: &tls.Config{RootCAs: roots}})
}

// serve answers "ok", and presents the certificate without its issuers.
func (p *keyPair) serve(t *testing.T, config *tls.Config) string {
	config.Certificates = []tls.Certificate{{Certificate: [][]byte{p.cert.Raw}, PrivateKey: p.key}}
	return "https://" + testservers.Mock(t, func(raw net.Conn) {
		conn := tls.Server(raw, config)
		testservers.Say(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok")
		testservers.Silence(conn)
	})
}

func publish(t *testing.T, content []byte) *rawServer {
	return serveRaw(t, testservers.Send(fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(content), content)))
}

func TestCipherSuitesAreThoseOfBrowsers(t *testing.T) {
	server := issueFor(must(rsa.GenerateKey(rand.Reader, 2048)), "server", nil)
	for suite, opens := range map[uint16]bool{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256: true, tls.TLS_RSA_WITH_AES_256_CBC_SHA: true,
		tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA: false, tls.TLS_RSA_WITH_RC4_128_SHA: false,
	} {
		url := server.serve(t, &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{suite}})
		if err := drain(t.Context(), server.trusted(t), url); (err == nil) != opens {
			t.Errorf("%s: %v", tls.CipherSuiteName(suite), err)
		}
	}
}

func TestServerThatRejectsPostQuantumKeys(t *testing.T) {
	server := issue("server", nil)
	url := server.serve(t, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if slices.Contains(hello.SupportedCurves, tls.X25519MLKEM768) {
			hello.Conn.Close()
		}
		return nil, nil
	}})
	wantRepeats(t, server.trusted(t), requestFor(url), 0, "ok")
}

func TestServerThatRenegotiates(t *testing.T) {
	cert := testservers.NewCertificate(t)
	wantBody(t, closing(t, &Client{TLS: cert.Client}), "https://"+testservers.Renegotiating(t, cert), "ok")
}

func TestMissingIntermediatesAreFetched(t *testing.T) {
	root := issue("root", nil)
	upper := issue("upper", root)
	lower := issue("lower", upper, publish(t, upper.cert.Raw).url)
	bundle := must(pkcs7.DegenerateCertificate(lower.cert.Raw))
	for name, content := range map[string][]byte{
		"DER": lower.cert.Raw, "PEM": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lower.cert.Raw}),
		"PKCS #7": bundle, "PKCS #7 in PEM": pem.EncodeToMemory(&pem.Block{Type: "PKCS7", Bytes: bundle}),
	} {
		t.Run(name, func(t *testing.T) {
			s := publish(t, content)
			moved := serveRaw(t, testservers.Send("HTTP/1.1 301 Moved\r\nContent-Length: 0\r\nLocation: "+s.url+"\r\n\r\n"))
			url := issue("leaf", lower, "ldap://a.test/", moved.url).serve(t, &tls.Config{})
			c := root.trusted(t)
			c.Login = func(weburl.URL) (string, string, bool) { return "ann", "pw", true }
			c.Header = func(weburl.URL) http.Header { return http.Header{"X-Token": {"t"}} }
			for range 2 {
				wantBody(t, c, url, "ok")
			}
			if got := s.request(0); strings.Contains(got, "Authorization") || strings.Contains(got, "X-Token") || s.connections.Load() != 1 {
				t.Errorf("%d connections, the first with %q", s.connections.Load(), got)
			}
		})
	}
}

func TestFetchedIntermediatesAreVerified(t *testing.T) {
	root, stranger := issue("root", nil), issue("stranger", nil)
	middle := issue("middle", stranger, publish(t, stranger.cert.Raw).url)
	for name, s := range map[string]*rawServer{
		"another root's":    publish(t, middle.cert.Raw),
		"of the same name":  publish(t, issue("middle", root).cert.Raw),
		"not a certificate": serveRaw(t, testservers.Flood("HTTP/1.1 200 OK\r\n\r\n", "x")),
		"missing":           serveRaw(t, sendAndHangUp("HTTP/1.1 404 No\r\n\r\n")),
	} {
		t.Run(name, func(t *testing.T) {
			err := drain(t.Context(), root.trusted(t), issue("leaf", middle, s.url).serve(t, &tls.Config{}))
			wantReason(t, err, ErrTLS, "certificate signed by unknown authority")
		})
	}
}

func TestFetchingIntermediatesIsLimited(t *testing.T) {
	root := issue("root", nil)
	middle := issue("middle", root)
	s := publish(t, nil)
	var urls []string
	for i := range 2 * maxIssuerURLs {
		urls = append(urls, fmt.Sprint(s.url, "/", i))
	}
	if err := drain(t.Context(), root.trusted(t), issue("leaf", middle, urls...).serve(t, &tls.Config{})); !errors.Is(err, ErrTLS) || s.connections.Load() != maxIssuerURLs {
		t.Errorf("%v after %d requests", err, s.connections.Load())
	}

	for url, why := range map[string]string{
		"http://127.0.0.2/":                  "address 127.0.0.2 is not allowed",
		serveRaw(t, testservers.Silence).url: "timed out",
	} {
		c := root.trusted(t)
		c.Timeout = time.Second
		c.Allow = func(addr netip.Addr) bool { return addr == loopbackAddrs()[0] }
		err := drain(t.Context(), c, issue("leaf", middle, url).serve(t, &tls.Config{}))
		wantReason(t, err, ErrIssuerUnavailable, "the server omits an intermediate certificate, which cannot be fetched: "+why)
	}
}

func TestVerificationHooksStillDecide(t *testing.T) {
	server := issue("server", nil)
	url := server.serve(t, &tls.Config{})
	byChain, byState := server.trusted(t), server.trusted(t)
	byChain.TLS.VerifyPeerCertificate = func(_ [][]byte, chains [][]*x509.Certificate) error { return fmt.Errorf("%d chain", len(chains)) }
	byState.TLS.VerifyConnection = func(s tls.ConnectionState) error { return fmt.Errorf("%d chain", len(s.VerifiedChains)) }
	for _, c := range []*Client{byChain, byState} {
		wantReason(t, drain(t.Context(), c, url), ErrTLS, "TLS: 1 chain")
	}
}

func FuzzIssuers(f *testing.F) {
	der := issue("root", nil).cert.Raw
	f.Add(der)
	f.Add(must(pkcs7.DegenerateCertificate(der)))
	f.Fuzz(func(t *testing.T, content []byte) {
		if slices.Contains(parseIssuers(content), nil) {
			t.Error("a nil certificate")
		}
	})
}
