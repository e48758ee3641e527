package fetch

import (
	"fmt"
	"io"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/internal/wire"
	"github.com/wend/wend/scheme"
)

// A listEntry is a line of a listing.
type listEntry struct {
	target scheme.View
	label  string
}

// streamListing streams the entries that next returns, up to io.EOF.
func streamListing(next func() (listEntry, error)) *Response {
	var line []byte
	resp := streamed(format.Listing, wire.Pieces(func() ([]byte, error) {
		entry, err := next()
		if err != nil {
			return nil, err
		}
		u, err := entry.target.URL()
		if err != nil {
			return nil, wire.Violationf("the listing's entry %.40q has no URL: %v", entry.label, err)
		}
		line = fmt.Appendf(line[:0], "%s\t%s\n", u, safetext.Line(entry.label))
		return line, nil
	}))
	resp.Charset = "utf-8"
	return resp
}

// listingOf is streamListing for entries that are already in memory.
func listingOf(entries []listEntry) *Response {
	return streamListing(func() (entry listEntry, err error) {
		if len(entries) == 0 {
			return entry, io.EOF
		}
		entry, entries = entries[0], entries[1:]
		return entry, nil
	})
}
