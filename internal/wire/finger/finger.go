// Package finger is a Finger client (RFC 1288).
package finger

import (
	"errors"
	"io"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// Query asks about a user, or about everyone who is logged in if user is empty.
// An unknown user is a refusal.
func Query(conn io.ReadWriter, user string, verbose bool) (io.Reader, error) {
	query := user
	if verbose {
		query = strings.TrimSpace("/W " + user)
	}
	if err := wire.WriteLine(conn, query); err != nil {
		return nil, err
	}
	r := wire.NewReader(wire.Sticky(conn))
	_, err := r.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// The finger program complains on standard error, which some servers drop.
	if user != "" && (err != nil || wire.HasPrefix(r, "finger: "+user+": no such user")) {
		return nil, &wire.Refusal{Text: "no such user"}
	}
	return r, nil
}
