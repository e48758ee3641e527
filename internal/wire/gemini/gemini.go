// Package gemini is a Gemini client, over a connection that already uses TLS.
package gemini

import (
	"bufio"
	"io"
	"strings"

	"github.com/wend/wend/internal/wire"
)

const (
	maxURL    = 1024
	maxHeader = len("20 ") + 1024 + len("\r\n")
)

// A Reply is a server's answer.
type Reply struct {
	Code int       // from 10 to 69
	Meta string    // by the code: a prompt, a media type, a URL or an error message
	Body io.Reader // empty unless the code is 2x
}

// Get requests an absolute URL.
func Get(conn io.ReadWriter, url string) (*Reply, error) {
	if len(url) > maxURL {
		return nil, wire.Unsendable("a Gemini URL cannot be longer than 1024 bytes")
	}
	if err := wire.WriteLine(conn, url); err != nil {
		return nil, err
	}
	r := bufio.NewReaderSize(conn, maxHeader)
	line, err := wire.ReadStatusLine(r, "Gemini")
	if err != nil {
		return nil, err
	}
	code, meta, ok := wire.CutCode(line, 2)
	if !ok || code < 10 || code > 69 || meta != "" && meta[0] != ' ' && meta[0] != '\t' {
		return nil, wire.Unexpected("Gemini", line)
	}
	reply := &Reply{Code: code, Meta: strings.TrimSpace(meta), Body: r}
	if code/10 != 2 {
		reply.Body = strings.NewReader("")
	}
	return reply, nil
}
