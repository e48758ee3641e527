package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/wire/gemini"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

func (c *Client) sendGemini(ctx context.Context, req Request, v scheme.Gemini) (*Response, error) {
	// The server is sent its name in ASCII, and a path even if that is only "/".
	u, err := req.URL.WithoutFragment().WithHostname(v.Host)
	if err == nil && u.Path() == "" {
		u, err = u.WithPath("/")
	}
	if err != nil {
		return nil, failure(ErrInvalidURL, "%w", err)
	}
	return c.withConn(ctx, "tcp", v.Host, v.Port, func(conn net.Conn) (*Response, error) {
		conn, err := c.startTLS(ctx, conn, c.geminiTLS(v))
		if err != nil {
			return nil, err
		}
		reply, err := gemini.Get(conn, u.String())
		if err != nil {
			return nil, err
		}
		return newGeminiResponse(u, reply)
	})
}

func (c *Client) geminiTLS(v scheme.Gemini) *tls.Config {
	config := c.tlsConfig(v.Host)
	if config.InsecureSkipVerify || config.RootCAs != nil {
		return config
	}
	config.InsecureSkipVerify = true
	if c.TrustGemini == nil {
		return config
	}
	verifyAlso := config.VerifyConnection
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if chain := state.PeerCertificates; !hasTrustedChain(chain, config.ServerName) {
			if err := c.TrustGemini(v.Host+":"+strconv.Itoa(v.Port), chain[0]); err != nil {
				return failure(ErrTLS, "%w", err)
			}
		}
		if verifyAlso != nil {
			return verifyAlso(state)
		}
		return nil
	}
	return config
}

// hasTrustedChain reports whether the system's certificate authorities verify a name.
func hasTrustedChain(chain []*x509.Certificate, name string) bool {
	if bytes.Equal(chain[0].RawIssuer, chain[0].RawSubject) {
		return false // It is self-signed, so the authorities need not be loaded.
	}
	intermediates := x509.NewCertPool()
	for _, cert := range chain[1:] {
		intermediates.AddCert(cert)
	}
	_, err := chain[0].Verify(x509.VerifyOptions{DNSName: name, Intermediates: intermediates})
	return err == nil
}

func newGeminiResponse(u weburl.URL, reply *gemini.Reply) (*Response, error) {
	resp := &Response{Status: geminiStatus(reply.Code), Code: reply.Code, Message: reply.Meta}
	switch resp.Status {
	case OK:
		resp.Message = ""
		resp.Size = -1
		resp.Body = io.NopCloser(reply.Body)
		resp.MediaType, resp.Charset = format.Split(cmp.Or(reply.Meta, "text/gemini"))
		if resp.MediaType == "text/gemini" {
			resp.Charset = cmp.Or(resp.Charset, "utf-8")
		}
	case Redirect:
		var err error
		resp.Location, err = u.Resolve(escapeInvalidUTF8(reply.Meta))
		if err != nil || reply.Meta == "" {
			return nil, failure(ErrProtocol, "redirect to an invalid URL")
		}
		resp.Message = "redirect"
		resp.Permanent = reply.Code == 31
	case Busy:
		if seconds, err := strconv.ParseUint(reply.Meta, 10, 31); err == nil {
			resp.Message = "slow down"
			resp.RetryAfter = time.Duration(seconds) * time.Second
		}
	}
	return resp, nil
}

func geminiStatus(code int) Status {
	switch code {
	case 41, 44:
		return Busy
	case 51, 52:
		return NotFound
	}
	return [...]Status{1: NeedsInput, 2: OK, 3: Redirect, 4: Failed, 5: Refused, 6: Denied}[code/10]
}
