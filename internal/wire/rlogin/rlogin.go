// Package rlogin is an rlogin client (RFC 1282).
package rlogin

import (
	"bufio"
	"encoding/binary"
	"io"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// A Conn carries a session's text.
type Conn struct {
	io.Reader
	io.Writer
}

// Open starts a session on conn. Most servers close it silently unless it
// comes from a port below 1024.
func Open(conn io.ReadWriter, localUser, remoteUser, terminalType string) (*Conn, error) {
	if err := wire.CheckFields(localUser, remoteUser, terminalType); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(conn, "\x00"+localUser+"\x00"+remoteUser+"\x00"+terminalType+"/38400\x00"); err != nil {
		return nil, err
	}
	r := bufio.NewReader(conn)
	status, err := r.ReadByte()
	if err != nil {
		return nil, wire.Required(err)
	}
	if status == 0 {
		return &Conn{r, conn}, nil
	}
	line, _ := r.ReadSlice('\n')
	if status != 1 {
		return nil, wire.Unexpected("rlogin", string(append([]byte{status}, line...)))
	}
	return nil, &wire.Refusal{Text: strings.TrimSpace(string(line))}
}

// Resize tells the server the terminal's size. Servers ask for it in TCP urgent
// data, which Go does not deliver, but they accept it at any time.
func (c *Conn) Resize(columns, rows int) error {
	message := []byte("\xff\xffss")
	for _, n := range []int{rows, columns, 0, 0} {
		message = binary.BigEndian.AppendUint16(message, uint16(n))
	}
	_, err := c.Write(message)
	return err
}
