// Package ftp is the retrieving half of an FTP client (RFC 959), with passive
// data connections (RFC 2428), TLS (RFC 4217) and the extensions of RFC 3659.
package ftp

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/wend/wend/internal/wire"
)

const (
	// maxReplyBytes bounds a reply of many lines, such as a banner.
	maxReplyBytes = 256 << 10
	// maxStrayReplies bounds the replies passed over while waiting for another.
	maxStrayReplies = 4
)

// ErrNoTLS means that the server refused AUTH TLS.
var ErrNoTLS = errors.New("the server does not offer TLS")

// Security says when a connection uses TLS.
type Security int

// The ways to use TLS. Whichever starts it protects the data connections too.
const (
	Clear    Security = iota
	Explicit          // AUTH TLS, which has to succeed
	Implicit          // TLS from the first byte
)

// Config says how to log in.
type Config struct {
	User, Password string
	Security       Security
	// StartTLS shakes hands on the control connection or on a data connection.
	// Servers expect the latter to resume the session of the former.
	StartTLS func(net.Conn) (net.Conn, error)
	// DialData connects to a port at the control connection's own address.
	// The address that a server names is never used. With hasFallback, another
	// port can be asked for, so it should not wait long.
	DialData func(port int, hasFallback bool) (net.Conn, error)
}

// A Conn is a control connection that has logged in. After any error but a
// refusal, it cannot be used again.
type Conn struct {
	config       Config
	conn         net.Conn
	r            *bufio.Reader
	protected    bool
	hasMLST      bool
	noEPSV       bool
	mode         Mode   // the last one set, if any
	home         string // the login directory, if the server tells
	path         []step // from home to the working directory
	homeID       string // see step.id
	replyPending bool   // a transfer's last reply has not been read
}

type reply struct {
	code  int
	lines []string // without the code
}

func (r reply) text() string { return strings.TrimSpace(r.lines[len(r.lines)-1]) }

func (r reply) refusal() error {
	words := strings.Join(strings.Fields(strings.Join(r.lines, " ")), " ")
	const most = 500
	if len(words) > most {
		words = words[:most] + "..."
	}
	return &wire.Refusal{Code: r.code, Text: words}
}

// Login reads the greeting on conn and logs in.
func Login(conn net.Conn, config Config) (*Conn, error) {
	c := &Conn{config: config, conn: conn, r: wire.NewReader(conn)}
	if config.Security == Implicit {
		if err := c.startTLS(); err != nil {
			return nil, err
		}
	}
	for _, stage := range []func() error{c.readGreeting, c.authTLS, c.authenticate, c.protectData, c.readFeatures} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	var err error
	if c.home, err = c.workingDirectory(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Conn) readGreeting() error {
	r, err := c.readReply()
	if err == nil && r.code == 120 { // "ready in a few minutes"
		r, err = c.readReply()
	}
	return expect(2, r, err)
}

func (c *Conn) authTLS() error {
	if c.config.Security != Explicit {
		return nil
	}
	r, err := c.send("AUTH TLS")
	switch {
	case err != nil:
		return err
	case r.code == 234:
		return c.startTLS()
	}
	return fmt.Errorf("%w: %d %.100s", ErrNoTLS, r.code, r.text())
}

func (c *Conn) startTLS() error {
	conn, err := c.config.StartTLS(c.conn)
	if err != nil {
		return err
	}
	// Resetting drops whatever arrived in the clear after the reply to AUTH TLS.
	c.r.Reset(conn)
	c.conn = conn
	c.protected = true
	return nil
}

func (c *Conn) authenticate() error {
	r, err := c.send("USER " + c.config.User)
	if err == nil && r.code == 331 {
		r, err = c.send("PASS " + c.config.Password)
	}
	return expect(2, r, err)
}

func (c *Conn) protectData() error {
	if !c.protected {
		return nil
	}
	if err := c.do("PBSZ 0"); err != nil {
		return err
	}
	return c.do("PROT P")
}

func (c *Conn) readFeatures() error {
	r, err := c.send("FEAT")
	if err != nil || r.code != 211 {
		return err
	}
	hasUTF8 := false
	for _, line := range r.lines {
		name, _, _ := strings.Cut(strings.ToUpper(strings.TrimSpace(line)), " ")
		c.hasMLST = c.hasMLST || name == "MLST" || name == "MLSD"
		hasUTF8 = hasUTF8 || name == "UTF8"
	}
	if hasUTF8 {
		_, err = c.send("OPTS UTF8 ON") // IIS keeps to its code page until asked
	}
	return err
}

// Settled reports whether the connection is ready for a command. It is not
// after a transfer that was closed early, until [Conn.Settle] succeeds.
func (c *Conn) Settled() bool { return !c.replyPending }

// Settle passes over the replies to an abandoned transfer. Servers differ in
// how many they send, and may answer a later command first, so it sends a NOOP
// and reads until both have been answered.
func (c *Conn) Settle() error {
	if err := wire.WriteLine(c.conn, "NOOP"); err != nil {
		return err
	}
	var noopAnswered, transferAnswered bool
	for range maxStrayReplies {
		r, err := c.readReply()
		if err != nil {
			return err
		}
		noopAnswered = noopAnswered || r.code == 200
		transferAnswered = transferAnswered || r.code > 200
		if noopAnswered && transferAnswered {
			c.replyPending = false
			return nil
		}
	}
	return wire.Violation("the server does not answer NOOP")
}

// Quit sends QUIT without waiting for the answer.
func (c *Conn) Quit() error { return wire.WriteLine(c.conn, "QUIT") }

// send sends a command and reads its reply. Of the refusals only 421, with which
// a server hangs up, is an error.
func (c *Conn) send(command string) (reply, error) {
	if err := wire.WriteLine(c.conn, command); err != nil {
		return reply{}, err
	}
	r, err := c.readReply()
	if err == nil && r.code == 421 {
		err = r.refusal()
	}
	return r, err
}

// do sends a command that has to succeed.
func (c *Conn) do(command string) error {
	r, err := c.send(command)
	return expect(2, r, err)
}

// expect returns an error unless there is a reply whose first digit is class.
func expect(class int, r reply, err error) error {
	switch {
	case err != nil || r.code/100 == class:
		return err
	case r.code < 300:
		return wire.Violationf("unexpected FTP reply %d %.40q", r.code, r.text())
	}
	return r.refusal()
}

func (c *Conn) readReply() (reply, error) { return readReply(c.r) }

// readReply reads a reply of one line, or of many (RFC 959 section 4.2).
func readReply(in *bufio.Reader) (reply, error) {
	line, err := wire.ReadStatusLine(in, "FTP")
	if err != nil {
		return reply{}, err
	}
	code, rest, ok := wire.CutCode(line, 3)
	if !ok || code < 100 || code > 699 || rest != "" && rest[0] != ' ' && rest[0] != '-' {
		return reply{}, wire.Unexpected("FTP", line)
	}
	r := reply{code: code, lines: []string{rest[min(1, len(rest)):]}}
	digits := line[:3]
	for size, more := 0, strings.HasPrefix(rest, "-"); more; {
		if line, err = wire.ReadLine(in); err != nil {
			return reply{}, err
		}
		size += len(line) + len("\r\n")
		if size > maxReplyBytes {
			return reply{}, wire.Violationf("an FTP reply is longer than %d KiB", maxReplyBytes>>10)
		}
		if rest, ok := strings.CutPrefix(line+" ", digits+" "); ok {
			line = rest
			more = false
		}
		r.lines = append(r.lines, strings.TrimPrefix(line, digits+"-"))
	}
	return r, nil
}
