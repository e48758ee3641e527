// Package telnet is a Telnet client (RFC 854) that negotiates echo, go-ahead,
// binary transmission, the terminal's type and its size, and refuses the rest.
package telnet

import (
	"bufio"
	"bytes"
	"io"
	"sync"

	"github.com/wend/wend/internal/wire"
)

// Commands, each of which follows iac.
const (
	subEnd   = 240
	subBegin = 250
	will     = 251
	wont     = 252
	do       = 253
	dont     = 254
	iac      = 255
)

// Options.
const (
	optBinary       = 0  // RFC 856
	optEcho         = 1  // RFC 857
	optNoGoAhead    = 3  // RFC 858
	optTerminalType = 24 // RFC 1091
	optWindowSize   = 31 // RFC 1073
)

const maxSubnegotiation = 4 << 10

// A Terminal describes the user's side.
type Terminal struct {
	Type          string // empty if there is none
	Columns, Rows int    // 0 if unknown
	// RemoteEcho, if set, is called from Read when the server starts or stops
	// echoing what is typed.
	RemoteEcho func(on bool)
}

// A Conn carries a session's text. Options are negotiated as it is read, so it
// has to be read for the session to proceed. One Read may run beside the other
// methods.
type Conn struct {
	r       *bufio.Reader
	theirs  [256]bool // the options in force on the server's side
	readCR  bool
	readErr error

	mu       sync.Mutex
	w        io.Writer
	terminal Terminal
	ours     [256]bool
	wroteCR  bool
}

// NewConn starts a session on conn. It only ever answers the server's requests,
// so it also suits services that know nothing of Telnet.
func NewConn(conn io.ReadWriter, terminal Terminal) *Conn {
	return &Conn{r: bufio.NewReader(conn), w: conn, terminal: terminal}
}

// Read returns the server's text without the commands in it.
func (c *Conn) Read(p []byte) (int, error) {
	n := 0
	for c.readErr == nil && n < len(p) && (n == 0 || c.r.Buffered() > 0) {
		b, isText, err := c.next()
		c.readErr = err
		if !isText {
			continue
		}
		if b != 0 || !c.readCR || c.theirs[optBinary] { // a bare CR is sent as CR NUL
			p[n] = b
			n++
		}
		c.readCR = b == '\r'
	}
	return n, c.readErr
}

// next reads a byte of text, or reads a command and obeys it.
func (c *Conn) next() (b byte, isText bool, err error) {
	b, err = c.r.ReadByte()
	if err != nil || b != iac {
		return b, err == nil, err
	}
	command, err := c.r.ReadByte()
	switch {
	case err != nil:
	case command == iac:
		return iac, true, nil
	case command == subBegin:
		err = c.subnegotiate()
	case command >= will:
		if b, err = c.r.ReadByte(); err == nil {
			c.negotiate(command, b)
		}
	}
	return 0, false, err
}

// negotiate answers a request, unless it asks for what already holds: answering
// those would loop (RFC 1143). A failure to send shows in the next read.
func (c *Conn) negotiate(command, option byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wanted := command == will || command == do
	state := &c.ours[option]
	yes := byte(will)
	no := byte(wont)
	supported := option == optBinary || option == optNoGoAhead
	if command == will || command == wont {
		state = &c.theirs[option]
		yes = do
		no = dont
		supported = supported || option == optEcho
	} else {
		supported = supported || option == optTerminalType && c.terminal.Type != "" ||
			option == optWindowSize && c.terminal.Columns > 0
	}
	if *state == wanted {
		return
	}
	answer := no
	*state = wanted && supported
	if *state {
		answer = yes
	}
	_, _ = c.w.Write([]byte{iac, answer, option})
	if option == optWindowSize && answer == will {
		_ = c.sendSize()
	}
	if option == optEcho && yes == do && c.terminal.RemoteEcho != nil {
		c.terminal.RemoteEcho(*state)
	}
}

func (c *Conn) subnegotiate() error {
	var body []byte
	for len(body) <= maxSubnegotiation {
		b, err := c.r.ReadByte()
		if err == nil && b == iac {
			b, err = c.r.ReadByte()
			if err == nil && b == subEnd {
				c.answerSubnegotiation(body)
				return nil
			}
		}
		if err != nil {
			return err
		}
		body = append(body, b)
	}
	return wire.Violationf("a Telnet subnegotiation is longer than %d bytes", maxSubnegotiation)
}

func (c *Conn) answerSubnegotiation(body []byte) {
	const is, send = 0, 1
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ours[optTerminalType] && bytes.Equal(body, []byte{optTerminalType, send}) {
		_ = c.sendSubnegotiation(append([]byte{optTerminalType, is}, c.terminal.Type...))
	}
}

func (c *Conn) sendSubnegotiation(body []byte) error {
	escaped := bytes.ReplaceAll(body, []byte{iac}, []byte{iac, iac})
	_, err := c.w.Write(append(append([]byte{iac, subBegin}, escaped...), iac, subEnd))
	return err
}

func (c *Conn) sendSize() error {
	columns, rows := c.terminal.Columns, c.terminal.Rows
	return c.sendSubnegotiation([]byte{optWindowSize, byte(columns >> 8), byte(columns), byte(rows >> 8), byte(rows)})
}

// Resize tells the server the terminal's new size, if it wants to know.
func (c *Conn) Resize(columns, rows int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.terminal.Columns, c.terminal.Rows = columns, rows
	if !c.ours[optWindowSize] {
		return nil
	}
	return c.sendSize()
}

// Write sends text. CR, LF and CRLF each end one line.
func (c *Conn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	out := make([]byte, 0, len(p)+2)
	for _, b := range p {
		switch {
		case b == iac:
			out = append(out, iac, iac)
		case b == '\n' && c.wroteCR:
		case (b == '\r' || b == '\n') && !c.ours[optBinary]:
			out = append(out, '\r', '\n')
		default:
			out = append(out, b)
		}
		c.wroteCR = b == '\r'
	}
	if _, err := c.w.Write(out); err != nil {
		return 0, err
	}
	return len(p), nil
}
