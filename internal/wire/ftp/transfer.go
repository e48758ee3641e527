package ftp

import (
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/wend/wend/internal/wire"
)

// A Mode is the argument of TYPE.
type Mode string

// The modes that a URL can ask for.
const (
	Text   Mode = "A"
	Binary Mode = "I"
	Tenex  Mode = "L 8"
)

// SetMode sets the mode of the transfers that follow.
func (c *Conn) SetMode(mode Mode) error {
	if c.mode == mode {
		return nil
	}
	if err := c.do("TYPE " + string(mode)); err != nil {
		return err
	}
	c.mode = mode
	return nil
}

// Size returns a file's size, or -1 if the server does not tell.
func (c *Conn) Size(name string) (int64, error) {
	r, err := c.send("SIZE " + name)
	if err != nil || r.code != 213 {
		return -1, err
	}
	if size, err := strconv.ParseInt(r.text(), 10, 64); err == nil && size >= 0 {
		return size, nil
	}
	return -1, nil
}

// Modified returns when a file last changed, or the zero time if the server
// does not tell.
func (c *Conn) Modified(name string) (time.Time, error) {
	r, err := c.send("MDTM " + name)
	if err != nil || r.code != 213 {
		return time.Time{}, err
	}
	modified, _ := time.Parse("20060102150405", r.text())
	return modified, nil
}

// Retrieve starts to transfer a file from offset on, or from its start if the
// server cannot skip. With a size other than -1, a file that ends sooner is an
// error.
func (c *Conn) Retrieve(name string, offset, size int64) (*Transfer, error) {
	return c.start("RETR "+name, offset, size)
}

// List starts to transfer a listing of the working directory.
func (c *Conn) List() (*Transfer, error) {
	if err := c.SetMode(Text); err != nil {
		return nil, err
	}
	if c.hasMLST {
		t, err := c.start("MLSD", 0, -1)
		if r := wire.Refused(err); r == nil || r.Code/10 != 50 { // anything but "no such command"
			return t, err
		}
		c.hasMLST = false
	}
	return c.start("LIST", 0, -1)
}

// Names starts to transfer the bare names that match a pattern, or all those
// in the working directory if it is empty.
func (c *Conn) Names(pattern string) (*Transfer, error) {
	if err := c.SetMode(Text); err != nil {
		return nil, err
	}
	if pattern == "" {
		return c.start("NLST", 0, -1)
	}
	return c.start("NLST "+pattern, 0, -1)
}

// start prefers EPSV. Firewalls that open ports only for PASV make its port
// useless, so then it goes on with PASV, as curl does.
func (c *Conn) start(command string, offset, size int64) (*Transfer, error) {
	var extendedErr error
	if !c.noEPSV {
		r, err := c.send("EPSV")
		if err != nil {
			return nil, err
		}
		if r.code == 229 {
			t, err := c.startAt(r, command, offset, size)
			if !isDataPortFailure(err) {
				return t, err
			}
			extendedErr = err
		}
		c.noEPSV = true
	}
	r, err := c.send("PASV")
	if err == nil && r.code/100 != 2 && extendedErr != nil { // Over IPv6 there is only EPSV.
		c.noEPSV = false
		return nil, extendedErr
	}
	if err := expect(2, r, err); err != nil {
		return nil, err
	}
	return c.startAt(r, command, offset, size)
}

// startAt starts a transfer on the port that a reply to EPSV or PASV names.
func (c *Conn) startAt(passive reply, command string, offset, size int64) (*Transfer, error) {
	port, err := portIn(passive)
	if err != nil {
		return nil, dataPortError{err}
	}
	data, err := c.config.DialData(port, !c.noEPSV)
	if err != nil {
		return nil, dataPortError{err}
	}
	t := &Transfer{control: c, data: data, r: data, size: size, listing: !strings.HasPrefix(command, "RETR ")}
	if err := t.begin(command, offset); err != nil {
		data.Close()
		return nil, err
	}
	return t, nil
}

// A dataPortError is a failure to connect to a data port.
type dataPortError struct{ error }

func (e dataPortError) Unwrap() error { return e.error }

func isDataPortFailure(err error) bool {
	_, unreachable := errors.AsType[dataPortError](err)
	r := wire.Refused(err)
	return unreachable || r != nil && r.Code == 425
}

var (
	extendedPassive = regexp.MustCompile(`\([^\d\s]{3}(\d{1,5})[^\d\s]\)`)
	classicPassive  = regexp.MustCompile(`(?:\d+, ?){4}(\d{1,3}), ?(\d{1,3})`)
)

func portIn(r reply) (int, error) {
	port := 0
	if m := extendedPassive.FindStringSubmatch(r.text()); m != nil {
		port, _ = strconv.Atoi(m[1])
	} else if m := classicPassive.FindStringSubmatch(r.text()); m != nil {
		high, _ := strconv.Atoi(m[1])
		low, _ := strconv.Atoi(m[2])
		port = high<<8 + low
	}
	if port < 1 || port > 65535 {
		return 0, wire.Violationf("no data port in the FTP reply %d %.60q", r.code, r.text())
	}
	return port, nil
}

// A Transfer is the bytes on a data connection. It ends with io.EOF only when
// they are known to be complete.
type Transfer struct {
	Offset int64 // where in the file the bytes start

	control  *Conn
	data     net.Conn
	r        io.Reader // data, or TLS over it
	size     int64
	listing  bool
	received int64
	err      error
}

func (t *Transfer) begin(command string, offset int64) error {
	c := t.control
	if offset > 0 {
		r, err := c.send("REST " + strconv.FormatInt(offset, 10))
		if err != nil {
			return err
		}
		if r.code == 350 {
			t.Offset = offset
		}
	}
	r, err := c.send(command)
	if err == nil && r.code == 226 { // some servers answer so for an empty listing
		t.err = io.EOF
		return nil
	}
	if err := expect(1, r, err); err != nil {
		return err
	}
	c.replyPending = true
	if c.protected {
		// Some servers accept the handshake only after the command.
		if t.r, err = c.config.StartTLS(t.data); err != nil {
			return err
		}
	}
	return nil
}

func (t *Transfer) Read(p []byte) (int, error) {
	if t.err != nil {
		return 0, t.err
	}
	n, err := t.r.Read(p)
	t.received += int64(n)
	if errors.Is(err, io.EOF) {
		err = t.finish()
	}
	t.err = err
	return n, err
}

// finish judges a transfer whose data connection has ended.
func (t *Transfer) finish() error {
	// A server that uses TLS waits for the closing alert before it replies.
	if closer, ok := t.r.(io.Closer); ok {
		closer.Close()
	}
	end := t.Offset + t.received
	r, err := t.control.readReply()
	if err != nil {
		// Firewalls drop a control connection that sat idle through a long
		// transfer. A matching size shows that the file is complete.
		if end == t.size {
			return io.EOF
		}
		return err
	}
	t.control.replyPending = r.code < 200
	if r.code/100 != 2 {
		return &BrokenOff{r.refusal().Error()}
	}
	if end < t.size {
		return &BrokenOff{fmt.Sprintf("%d of %d bytes arrived", end, t.size)}
	}
	// Pure-FTPd admits to its limit on a listing only in the words of a success.
	for _, line := range r.lines {
		if t.listing && strings.Contains(strings.ToLower(line), "truncated") {
			return PartialListing(strings.TrimSpace(line))
		}
	}
	return io.EOF
}

// Close ends the transfer at once. It may be called during a Read.
func (t *Transfer) Close() error { return t.data.Close() }

// A PartialListing ends a listing that the server has shortened, and holds its words.
type PartialListing string

func (p PartialListing) Error() string {
	return fmt.Sprintf("the server cut the listing short: %.100q", string(p))
}

// BrokenOff is an io.ErrUnexpectedEOF with a reason.
type BrokenOff struct{ reason string }

func (e *BrokenOff) Error() string { return "transfer cut short: " + e.reason }
func (e *BrokenOff) Unwrap() error { return io.ErrUnexpectedEOF }
