// Package whois is a WHOIS client (RFC 3912).
package whois

import (
	"io"

	"github.com/wend/wend/internal/wire"
)

// Query sends a query and returns the answer, which is free text: the protocol
// has no way to say "not found". No answer at all is an error.
func Query(conn io.ReadWriter, query string) (io.Reader, error) {
	if err := wire.WriteLine(conn, query); err != nil {
		return nil, err
	}
	r := wire.NewReader(conn)
	if _, err := r.Peek(1); err != nil {
		return nil, wire.Required(err)
	}
	return r, nil
}
