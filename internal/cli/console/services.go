package console

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/user"
	"time"

	"github.com/wend/wend/internal/wire/rlogin"
	"github.com/wend/wend/internal/wire/telnet"
)

// Telnet holds a session, and closes conn. A terminal sends single keys while
// the server echoes them, and lines otherwise.
func Telnet(ctx context.Context, conn net.Conn, u User) error {
	keys := &keyboard{in: u.In}
	defer keys.setRaw(false)
	columns, rows := u.size()
	terminal := telnet.Terminal{Type: u.terminalType(), Columns: columns, Rows: rows, RemoteEcho: keys.setRaw}
	return run(ctx, u, conn, telnet.NewConn(conn, terminal))
}

// Rlogin holds a session, and closes conn. The remote name defaults to the local one.
func Rlogin(ctx context.Context, conn net.Conn, u User, remoteName string) error {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	localName := "nobody"
	if current, err := user.Current(); err == nil {
		localName = current.Username
	}
	// Setting a deadline fails only on a closed connection, as its next use does.
	if u.IdleTimeout > 0 {
		_ = conn.SetDeadline(time.Now().Add(u.IdleTimeout))
	}
	session, err := rlogin.Open(conn, localName, cmp.Or(remoteName, localName), u.terminalType())
	if err != nil {
		return explainRlogin(conn, err)
	}
	_ = conn.SetDeadline(time.Time{})
	if columns, rows := u.size(); columns > 0 {
		if err := session.Resize(columns, rows); err != nil {
			return err
		}
	}
	keys := &keyboard{in: u.In}
	keys.setRaw(true)
	defer keys.setRaw(false)
	return run(ctx, u, conn, session)
}

func explainRlogin(conn net.Conn, err error) error {
	local, _ := conn.LocalAddr().(*net.TCPAddr)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errors.New("timed out")
	case !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, errReset):
		return err
	case local != nil && local.Port > lastReservedPort:
		return errors.New("the server hung up: rlogin servers want a source port below 1024, which takes root or CAP_NET_BIND_SERVICE")
	}
	return errors.New("connection closed without an answer")
}

// The source ports that rlogin servers accept.
const (
	firstReservedPort = 512
	lastReservedPort  = 1023
)

// DialReserved connects from a port that rlogin servers accept, or from any if
// the process may not use those.
func DialReserved(ctx context.Context, network, address string) (net.Conn, error) {
	for port := lastReservedPort; port >= firstReservedPort; port-- {
		conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{Port: port}}).DialContext(ctx, network, address)
		if errors.Is(err, os.ErrPermission) {
			break
		}
		call, _ := errors.AsType[*os.SyscallError](err)
		if inUse := call != nil && call.Syscall == "bind" || errors.Is(err, errNoLocalAddress); !inUse {
			return conn, err
		}
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
