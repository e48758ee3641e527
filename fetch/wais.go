package fetch

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/wire"
	"github.com/wend/wend/internal/wire/wais"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

func (c *Client) sendWAIS(ctx context.Context, req Request, v scheme.WAIS) (*Response, error) {
	return refusalToResponse(waisStatus)(c.withConn(ctx, "tcp", v.Host, v.Port, func(conn net.Conn) (*Response, error) {
		if v.Document == "" {
			return searchWAIS(conn, req.URL, v)
		}
		// The forms of an id differ in their punctuation, so it is read before decoding.
		segments := strings.SplitN(req.URL.Path(), "/", 4)
		id, size := wais.ReadPath(segments[len(segments)-1], weburl.Unescape)
		document, err := wais.Retrieve(conn, v.Database, v.Type, id, size)
		return streamed(waisMediaType(v.Type), document), err
	}))
}

func searchWAIS(conn net.Conn, u weburl.URL, v scheme.WAIS) (*Response, error) {
	hits, err := wais.Search(conn, v.Database, weburl.Unescape(strings.ReplaceAll(u.Query(), "+", " ")))
	entries := make([]listEntry, len(hits))
	for i, hit := range hits {
		entries[i] = listEntry{waisHit{v, hit}, strings.Join(strings.Fields(hit.Headline), " ")}
	}
	resp := listingOf(entries)
	if len(hits) >= wais.MaxHits {
		resp.Message = fmt.Sprintf("only the best %d documents are listed", len(hits))
	}
	return resp, err
}

// A waisHit is a document of a database.
type waisHit struct {
	database scheme.WAIS
	wais.Hit
}

// URL puts the size before the id, as Lynx does, so that no request has to run
// past the document's end.
func (h waisHit) URL() (weburl.URL, error) {
	if h.Type == "URL" {
		if u, err := weburl.Parse(h.Headline); err == nil {
			return u, nil
		}
	}
	h.database.Search = ""
	database, err := h.database.URL()
	if err != nil {
		return database, err
	}
	return weburl.Parse(strings.Join([]string{
		database.String(), weburl.Escape(h.Type), strconv.FormatInt(h.Size, 10), weburl.Escape(h.ID),
	}, "/"))
}

func waisMediaType(docType string) string {
	docType = strings.ToUpper(docType)
	switch docType {
	case "TEXT", "WSRC", "WCAT", "URL":
		return "text/plain"
	case "MIME":
		return "message/rfc822"
	}
	return format.ByName("." + docType) // HTML, GIF, PS and so on
}

func waisStatus(r *wire.Refusal) Status {
	switch code, _, _ := strings.Cut(r.Text, " "); {
	case code == "SF", code == "S1" && textContains(r, "database"):
		return NotFound
	case code == "SH", code == "T2":
		return Denied
	case code == "S2":
		return Failed
	}
	return Refused
}
