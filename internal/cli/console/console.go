// Package console connects the user's terminal, or a pair of pipes, to a Telnet or
// rlogin service.
package console

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const (
	hangUpKey = 0x1d // Ctrl-]

	// promptWait is how long piped input is held back for a prompt. Servers
	// throw away what arrives while they set up.
	promptWait = time.Second

	// halfCloseDelay is how long a server must be quiet before the connection is
	// half-closed. Many servers then disconnect, even with output still to send.
	halfCloseDelay = 2 * time.Second

	// pollInterval is how often the terminal's size and the idle time are checked.
	// Not every system has a signal for a resize.
	pollInterval = 100 * time.Millisecond
)

// A User is the local end of a session.
type User struct {
	// In is read on a goroutine that outlasts the session until its last Read
	// returns, since a standard stream cannot be interrupted.
	In  io.Reader
	Out io.Writer
	// IdleTimeout limits the server's silence before the session starts, and after
	// In has ended. Zero is no limit.
	IdleTimeout time.Duration
}

func terminalOf(stream any) (fd int, ok bool) {
	if f, isFile := stream.(*os.File); isFile {
		fd = int(f.Fd())
		return fd, term.IsTerminal(fd)
	}
	return 0, false
}

func (u User) terminalType() string {
	if _, ok := terminalOf(u.Out); ok {
		return cmp.Or(os.Getenv("TERM"), "vt100")
	}
	return "dumb"
}

// size is zero if the output is no terminal.
func (u User) size() (columns, rows int) {
	if fd, ok := terminalOf(u.Out); ok {
		columns, rows, _ = term.GetSize(fd)
	}
	return columns, rows
}

// A keyboard switches the user's terminal, if there is one, between sending
// lines and sending keys.
type keyboard struct {
	in     io.Reader
	cooked *term.State // nil unless it is raw
}

// setRaw gives up quietly, which leaves a session that works line by line.
func (k *keyboard) setRaw(raw bool) {
	fd, ok := terminalOf(k.in)
	switch {
	case ok && raw && k.cooked == nil:
		k.cooked, _ = term.MakeRaw(fd)
	case !raw && k.cooked != nil:
		_ = term.Restore(fd, k.cooked)
		k.cooked = nil
	}
}

// A service is the remote end of a session.
type service interface {
	io.ReadWriter
	Resize(columns, rows int) error
}

// A relay copies both ways between a user and a service.
type relay struct {
	User
	conn    net.Conn
	service service

	lastActive atomic.Pointer[time.Time]
	prompted   chan struct{} // closed at the server's first text
	inputEnded atomic.Bool
	hungUp     atomic.Bool // We closed the connection, so a failed read is expected.
}

// run returns when either side has hung up.
func run(ctx context.Context, user User, conn net.Conn, s service) error {
	r := &relay{User: user, conn: conn, service: s, prompted: make(chan struct{})}
	r.noteActivity()
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { r.watch(watching) })
	go r.copyInput()
	err := r.copyOutput()
	stop()
	watcher.Wait()
	return cmp.Or(ctx.Err(), err)
}

func (r *relay) noteActivity() {
	now := time.Now()
	r.lastActive.Store(&now)
}

func (r *relay) hangUp() {
	r.hungUp.Store(true)
	r.conn.Close()
}

func (r *relay) copyOutput() error {
	notePrompt := sync.OnceFunc(func() { close(r.prompted) })
	defer notePrompt()
	buffer := make([]byte, 32<<10)
	for {
		n, err := r.service.Read(buffer)
		if n > 0 {
			notePrompt()
			if _, err := r.Out.Write(buffer[:n]); err != nil {
				return err
			}
			r.noteActivity()
		}
		// A server that hangs up on unread input resets the connection.
		if errors.Is(err, io.EOF) || errors.Is(err, errReset) || err != nil && r.hungUp.Load() {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *relay) copyInput() {
	_, interactive := terminalOf(r.In)
	if !interactive {
		select {
		case <-r.prompted:
		case <-time.After(promptWait):
		}
	}
	buffer := make([]byte, 4<<10)
	for {
		n, readErr := r.In.Read(buffer)
		if interactive && bytes.IndexByte(buffer[:n], hangUpKey) >= 0 {
			r.hangUp()
			return
		}
		if _, err := r.service.Write(buffer[:n]); err != nil || readErr != nil {
			r.noteActivity()
			r.inputEnded.Store(true)
			return
		}
	}
}

// watch passes on changes of the terminal's size, and winds the session down
// once the input has ended. It hangs up when ctx ends.
func (r *relay) watch(ctx context.Context) {
	defer context.AfterFunc(ctx, r.hangUp)() // even while a write blocks
	defer r.hangUp()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	columns, rows := r.size()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// Where these writes fail, so does the next read.
		if newColumns, newRows := r.size(); newColumns != columns || newRows != rows {
			columns, rows = newColumns, newRows
			_ = r.service.Resize(columns, rows)
		}
		if !r.inputEnded.Load() {
			continue
		}
		quiet := time.Since(*r.lastActive.Load())
		if r.IdleTimeout > 0 && quiet > r.IdleTimeout {
			return
		}
		if tcp, ok := r.conn.(*net.TCPConn); ok && quiet > halfCloseDelay {
			_ = tcp.CloseWrite()
		}
	}
}
