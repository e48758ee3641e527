// Package gopher is a Gopher client (RFC 1436) that also reads Gopher+ replies.
package gopher

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// A Request names an item.
type Request struct {
	Selector, Search, Plus string
	Menu                   bool // the reply has to be a menu
	Text                   bool // the reply may end with a lone dot
}

// An Item is a reply that is not an error.
type Item struct {
	Body io.Reader
	Size int64  // -1 unless a Gopher+ server states it
	Head []byte // the first bytes of Body, as far as they have arrived
}

// Get asks for an item. An error reply, in any of its formats, is a refusal
// with the code 3.
func Get(conn io.ReadWriter, req Request) (*Item, error) {
	line, err := req.line()
	if err != nil {
		return nil, err
	}
	if err := wire.WriteLine(conn, line); err != nil {
		return nil, err
	}
	r := wire.NewReader(wire.Sticky(conn))
	size := int64(-1)
	if req.Plus != "" {
		if r, size, err = unwrapPlus(r); err != nil {
			return nil, err
		}
	}
	if _, err := r.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := errorReply(r, req.Menu); err != nil {
		return nil, err
	}
	head, _ := r.Peek(min(r.Buffered(), 512))
	item := &Item{Body: r, Size: size, Head: bytes.Clone(head)}
	if req.Menu {
		if err := checkMenu(r); err != nil {
			return nil, err
		}
		item.Body = menuReader(r)
	} else if req.Text && req.Plus == "" {
		item.Body = textReader(r)
	}
	return item, nil
}

func (req Request) line() (string, error) {
	if strings.Contains(req.Selector+req.Search, "\t") {
		return "", wire.Unsendable("a Gopher selector or search cannot hold a tab")
	}
	line := req.Selector
	for _, field := range []string{req.Search, req.Plus} {
		if field != "" {
			line += "\t" + field
		}
	}
	return line, nil
}

// unwrapPlus reads the line that starts a Gopher+ reply: "+" or "-" for success
// or failure, then a length, or -1 for "up to a dot", or -2 for "up to the end".
// A server that knows no Gopher+ sends the item without it.
func unwrapPlus(r *bufio.Reader) (*bufio.Reader, int64, error) {
	if !wire.HasPrefix(r, "+") && !wire.HasPrefix(r, "-") {
		return r, -1, nil
	}
	header, _ := peekLine(r, 0)
	size, err := strconv.ParseInt(strings.TrimSpace(header[1:]), 10, 64)
	if err != nil || size < -2 {
		return r, -1, nil
	}
	if _, err := r.Discard(len(header)); err != nil {
		return nil, 0, err
	}
	var body io.Reader = r
	if size == -1 {
		body = wire.DotReader(r)
	} else if size >= 0 {
		body = wire.Exactly(r, size)
	}
	if header[0] == '-' {
		text, _ := io.ReadAll(io.LimitReader(body, 1<<10))
		// The first line is a number and the administrator's address.
		_, words, _ := strings.Cut(string(text), "\n")
		return nil, 0, refusal(strings.Join(strings.Fields(words), " "))
	}
	return wire.NewReader(wire.Sticky(body)), max(size, -1), nil
}

// peekLine returns the line that starts so many bytes ahead, with its ending.
// If it has none, the error says why.
func peekLine(r *bufio.Reader, start int) (string, error) {
	for searched := start; ; {
		_, err := r.Peek(searched + 1)
		ahead, _ := r.Peek(r.Buffered())
		if i := bytes.IndexByte(ahead[searched:], '\n'); i >= 0 {
			return string(ahead[start : searched+i+1]), nil
		}
		if err != nil {
			return string(ahead[start:]), err
		}
		searched = len(ahead)
	}
}

func isTerminator(line string) bool { return strings.TrimRight(line, "\r\n") == "." }

// isEntry reports whether a line has all four fields of a menu entry.
func isEntry(line string) bool {
	fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
	if len(fields) < 4 {
		return false
	}
	_, err := strconv.ParseUint(strings.TrimSpace(fields[3]), 10, 16)
	return err == nil
}

// checkMenu looks ahead for a sign that the reply is a menu. Scripts often put
// bare text before the first entry.
func checkMenu(r *bufio.Reader) error {
	first, _ := peekLine(r, 0)
	for start := 0; ; {
		line, err := peekLine(r, start)
		if strings.ContainsRune(line, 0) {
			break
		}
		if strings.Contains(line, "\t") || start == 0 && (isTerminator(line) || line == "") {
			return nil
		}
		if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) || isTerminator(line) {
			break
		}
		if err != nil {
			return err
		}
		start += len(line)
	}
	return wire.Unexpected("a Gopher menu", strings.TrimSpace(first))
}

// menuReader passes a menu on unchanged, up to and including its lone dot. Not
// every server sends that, so a menu counts as cut short only in mid-entry.
func menuReader(r *bufio.Reader) io.Reader {
	return wire.Pieces(func() ([]byte, error) {
		line, err := r.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			err = wire.Violationf("a menu line is longer than %d bytes", r.Size())
		case len(line) <= len(".\r\n") && isTerminator(string(line)):
			err = io.EOF
		case err != nil && len(bytes.TrimSpace(line)) > 0 && !isEntry(string(line)):
			err = wire.Required(err)
		}
		return line, err
	})
}

// maxLookahead is how far past its first dot a text is searched for its end.
const maxLookahead = 1 << 20

// textReader undoes the framing of RFC 1436: a last line of one dot, and the
// doubling of leading dots. Many servers send a text as it is, and only its end
// tells which kind this one is.
func textReader(r *bufio.Reader) io.Reader {
	atLineStart := true
	decided := false
	return wire.Pieces(func() ([]byte, error) {
		if !decided && atLineStart && wire.HasPrefix(r, ".") {
			decided = true
			rest, err := io.ReadAll(io.LimitReader(r, maxLookahead))
			if err != nil || len(rest) == maxLookahead {
				return rest, err
			}
			return unframe(rest), io.EOF
		}
		if _, err := r.Peek(1); err != nil {
			return nil, err
		}
		piece, _ := r.Peek(r.Buffered())
		if end := bytes.Index(piece, []byte("\n.")); end >= 0 && !decided {
			piece = piece[:end+1]
		}
		atLineStart = piece[len(piece)-1] == '\n'
		_, err := r.Discard(len(piece))
		return piece, err
	})
}

// unframe removes the closing dot and the doubled dots from a text's last lines,
// if they end with such a dot.
func unframe(lines []byte) []byte {
	text, framed := bytes.CutSuffix(append([]byte("\n"), lines...), []byte("\n.\r\n"))
	if !framed {
		return lines
	}
	return append(bytes.ReplaceAll(text, []byte("\n.."), []byte("\n.")), '\n')[1:]
}
