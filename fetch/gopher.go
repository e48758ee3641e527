package fetch

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/wire"
	"github.com/wend/wend/internal/wire/cso"
	"github.com/wend/wend/internal/wire/gopher"
	"github.com/wend/wend/scheme"
)

func (c *Client) sendGopher(ctx context.Context, req Request, v scheme.Gopher) (*Response, error) {
	if err := wire.CheckFields(v.Selector, v.Search, v.Plus); err != nil {
		return nil, err
	}
	isTerminal := v.Type == '8' || v.Type == 'T'
	// An FTP gateway's item stays with the gateway, which may reach what we cannot.
	if u, ok := v.Equivalent(); ok && !isTerminal && !strings.HasPrefix(v.Selector, "ftp:") {
		return &Response{Status: Redirect, Message: "a link to another protocol", Location: u}, nil
	}
	return c.withConn(ctx, "tcp", v.Host, v.Port, func(conn net.Conn) (_ *Response, err error) {
		switch {
		case isTerminal:
			return portOpenResponse(), nil
		case v.Type == '2':
			return refusalToResponse(csoStatus)(queryCSO(conn, req, v))
		case v.Type == '7' && v.Search == "" && v.Plus == "":
			return &Response{Status: NeedsInput, Message: "Words to search for"}, nil
		case v.Secure:
			if conn, err = c.startTLS(ctx, conn, c.tlsConfig(v.Host)); err != nil {
				return nil, err
			}
		}
		return refusalToResponse(gopherStatus)(getGopher(conn, v))
	})
}

func getGopher(conn net.Conn, v scheme.Gopher) (*Response, error) {
	// In Gopher+, "!" and "$" ask for attributes, and "+type" for another view.
	isPlain := v.Plus == "" || v.Plus == "+"
	isMenu := isPlain && (v.Type == '1' || v.Type == '7')
	item, err := gopher.Get(conn, gopher.Request{
		Selector: v.Selector, Search: v.Search, Plus: v.Plus,
		Menu: isMenu, Text: strings.IndexByte("046M", v.Type) >= 0,
	})
	if err != nil {
		return nil, err
	}
	resp := &Response{Status: OK, Size: item.Size, Body: io.NopCloser(item.Body)}
	switch {
	case isMenu:
		resp.MediaType = format.GopherMenu
		resp.Size = -1
	case isPlain:
		resp.MediaType = gopherMediaType(v, item.Head)
	default:
		view, _, _ := strings.Cut(v.Plus[1:], " ")
		resp.MediaType, _ = format.Split(view)
		resp.MediaType = cmp.Or(resp.MediaType, "text/plain")
	}
	return resp, nil
}

// gopherMediaType goes by the item's type, and where that is vague by its name
// and its first bytes.
func gopherMediaType(v scheme.Gopher, head []byte) string {
	byName := format.ByName(v.Selector)
	switch v.Type {
	case '0':
		if byName == format.Markdown || byName == format.Gemtext {
			return byName
		}
		return "text/plain"
	case '4':
		return "application/mac-binhex40"
	case '6':
		return "text/x-uuencode"
	case 'M':
		return "message/rfc822"
	case 'P':
		return "application/pdf"
	case 'X':
		return "application/xml"
	case 'c':
		return "text/calendar"
	case 'g':
		return "image/gif"
	case 'h':
		return "text/html"
	case 'p':
		return "image/png"
	case 'r':
		return "application/rtf"
	}
	sniffed, _ := format.Split(http.DetectContentType(head))
	if strings.HasPrefix(sniffed, "text/") && (v.Type == '5' || v.Type == '9') {
		sniffed = "application/octet-stream"
	}
	return cmp.Or(byName, sniffed)
}

func gopherStatus(r *wire.Refusal) Status {
	if textContains(r, "denied", "forbidden") {
		return Denied
	}
	return NotFound
}

// queryCSO takes its words from the search, or from the "?words" that Lynx writes.
func queryCSO(conn net.Conn, req Request, v scheme.Gopher) (*Response, error) {
	_, query, _ := strings.Cut(v.Selector, "?")
	words := cmp.Or(v.Search, strings.ReplaceAll(query, "+", " "))
	if words == "" {
		return &Response{Status: NeedsInput, Message: "Name to look up"}, nil
	}
	entries, err := cso.Query(conn, words)
	return inMemory(req, "text/plain", "", []byte(entries)), err
}

// csoStatus reads the codes of RFC 2378, appendix B.
func csoStatus(r *wire.Refusal) Status {
	switch {
	case r.Code == 501:
		return NotFound
	case r.Code >= 503 && r.Code <= 506:
		return Denied
	case r.Code/100 == 4:
		return Failed
	}
	return Refused
}
