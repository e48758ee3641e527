package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"

	"github.com/wend/wend/internal/wire/ftp"
)

// abortTimeout limits the wait for the replies to an abandoned transfer. After
// that, a new connection is used instead.
const abortTimeout = time.Second

// firstDataPortWait limits the wait for a port that a firewall may be hiding, when
// there is another way to ask for one.
const firstDataPortWait = 5 * time.Second

// An ftpSession is a control connection, and the transfer that is under way on it.
type ftpSession struct {
	sessionConn
	control *ftp.Conn
	client  *Client
	host    string
	tls     *tls.Config

	ctx          context.Context // of the current request
	keepDataOpen func() bool
	broken       bool
}

func (c *Client) loginFTP(ctx context.Context, conn net.Conn, way route, security ftp.Security) (*ftpSession, error) {
	s := &ftpSession{client: c, host: way.hostname, ctx: ctx}
	var err error
	s.control, err = ftp.Login(conn, ftp.Config{
		User: way.login.user, Password: way.login.password,
		Security: security, StartTLS: s.startTLS, DialData: s.dialData,
	})
	if errors.Is(err, ftp.ErrNoTLS) {
		return nil, failure(ErrTLS, "%w", err)
	} else if err != nil {
		return nil, err
	}
	s.sessionConn = sessionConn{conn, s.control.Quit}
	return s, nil
}

func (s *ftpSession) startTLS(conn net.Conn) (net.Conn, error) {
	if s.tls == nil {
		// Servers require a data connection to resume the control connection's TLS session.
		s.tls = s.client.tlsConfig(s.host)
		s.tls.ClientSessionCache = tls.NewLRUClientSessionCache(1)
		s.tls.NextProtos = nil
	}
	return s.client.startTLS(s.ctx, conn, s.tls)
}

func (s *ftpSession) dialData(port int, hasFallback bool) (net.Conn, error) {
	host := s.host
	allow := s.client.Allow
	// The name may have several addresses, and only this one expects us.
	if server, ok := s.RemoteAddr().(*net.TCPAddr); ok && s.client.Dial == nil {
		host = server.IP.String()
		allow = nil
	}
	ctx := s.ctx
	if hasFallback {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.client.partOfTimeout(ctx, firstDataPortWait))
		defer cancel()
	}
	conn, err := s.client.dialAllowed(ctx, "tcp", host, port, allow)
	if err != nil {
		return nil, &reason{ErrProtocol, "no data connection: " + err.Error(), shortageIn(err)}
	}
	s.releaseData()
	s.keepDataOpen = closeOnCancel(s.ctx, conn)
	return conn, nil
}

func (s *ftpSession) releaseData() {
	if s.keepDataOpen != nil {
		s.keepDataOpen()
		s.keepDataOpen = nil
	}
}

func (s *ftpSession) reusable() bool { return !s.broken }

func (s *ftpSession) settled() bool { return s.control.Settled() }

func (s *ftpSession) resume() bool {
	if s.settled() {
		return true
	}
	return s.SetDeadline(time.Now().Add(abortTimeout)) == nil && s.control.Settle() == nil && s.SetDeadline(time.Time{}) == nil
}

// An ftpBody is a transfer, whose failure ends its session.
type ftpBody struct {
	*ftp.Transfer
	session *ftpSession
}

func (b ftpBody) Read(p []byte) (int, error) {
	n, err := b.Transfer.Read(p)
	if isA[ftp.PartialListing](err) {
		return n, failure(ErrPartialListing, "%w", err)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		b.session.broken = true
		if isA[*ftp.BrokenOff](err) {
			err = failure(ErrTruncated, "%w", err)
		}
	}
	return n, err
}

func (b ftpBody) Close() error {
	b.session.releaseData()
	return b.Transfer.Close()
}
