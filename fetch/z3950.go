package fetch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"

	"github.com/wend/wend/internal/wire"
	"github.com/wend/wend/internal/wire/marc"
	"github.com/wend/wend/internal/wire/z3950"
	"github.com/wend/wend/scheme"
)

// recordsPerRequest is how many records one Present asks for.
const recordsPerRequest = 20

func (c *Client) sendZ3950(ctx context.Context, req Request, v scheme.Z3950) (*Response, error) {
	results := &z3950Results{view: v}
	for _, name := range v.RecordSyntaxes {
		results.syntax = cmp.Or(results.syntax, z3950.SyntaxNamed(name))
	}
	if results.syntax == 0 && len(v.RecordSyntaxes) > 0 {
		return nil, failure(ErrInvalidURL, "the record syntax %q is not marc, unimarc, ukmarc, sutrs or xml", v.RecordSyntaxes[0])
	}
	return refusalToResponse(z3950Status)(c.withConn(ctx, "tcp", v.Host, v.Port, func(conn net.Conn) (_ *Response, err error) {
		user, password, _ := c.login(req.URL)
		if results.server, err = z3950.Open(conn, user, password); err != nil {
			return nil, err
		}
		if v.Document == "" {
			text := fmt.Appendf(nil, "Z39.50 server: %s\n", cmp.Or(results.server.Server, "no name given"))
			return inMemory(req, "text/plain", "", text), nil
		}
		return results.search()
	}))
}

// z3950Results are the records that a URL finds: the first for z39.50r, and all
// for z39.50s.
type z3950Results struct {
	server *z3950.Conn
	view   scheme.Z3950
	syntax z3950.Syntax // 0 if the URL names none, and then MARC is made readable

	found, sent int
	mediaType   string
}

func (r *z3950Results) search() (_ *Response, err error) {
	index := z3950.DocumentID
	if r.view.Session {
		index = z3950.AnyWord
	}
	if r.found, err = r.server.Search(r.view.Databases, index, r.view.Document); err != nil {
		return nil, err
	}
	if r.found == 0 {
		return &Response{Status: NotFound, Message: "no record matches"}, nil
	}
	if !r.view.Session {
		r.found = 1
	}
	records, err := wire.StartPieces(r.next)
	return streamed(r.mediaType, records), err
}

func (r *z3950Results) next() ([]byte, error) {
	records, err := r.server.Present(r.sent+1, min(r.found-r.sent, recordsPerRequest), r.view.ElementSet, cmp.Or(r.syntax, z3950.MARC21))
	if err != nil {
		return nil, err
	}
	var piece []byte
	for _, record := range records {
		if record.Refusal != nil {
			return piece, record.Refusal
		}
		if piece, err = r.appendRecord(piece, record); err != nil {
			return piece, err
		}
		r.sent++
	}
	if r.sent == r.found {
		return piece, io.EOF
	}
	return piece, nil
}

func (r *z3950Results) appendRecord(piece []byte, record z3950.Record) ([]byte, error) {
	data := record.Data
	r.mediaType = "text/plain"
	switch {
	case record.Syntax.IsMARC() && r.syntax.IsMARC():
		r.mediaType = "application/marc"
		return append(piece, data...), nil
	case record.Syntax.IsMARC():
		text, err := marc.Text(data)
		if err != nil {
			return piece, err
		}
		data = []byte(text)
	case record.Syntax == z3950.XML && r.found == 1: // several are not one document
		r.mediaType = "application/xml"
	}
	if r.sent > 0 {
		piece = append(piece, '\n')
	}
	return append(append(piece, bytes.TrimSuffix(data, []byte("\n"))...), '\n'), nil
}

func z3950Status(r *wire.Refusal) Status {
	switch r.Code {
	case z3950.CodeOutOfRange, z3950.CodeUnavailable, z3950.CodeNoSuchDatabase:
		return NotFound
	case z3950.CodeDatabaseDenied, z3950.CodeRejected:
		return Denied
	case z3950.CodeTemporary:
		return Failed
	}
	return Refused
}
