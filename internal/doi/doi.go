// Package doi says where a digital object identifier is resolved.
package doi

import (
	"net/url"
	"strings"

	"github.com/wend/wend/weburl"
)

// URL returns the resolver's URL for a DOI such as "10.1000/182", which may be percent-encoded.
func URL(name string) string {
	return "https://doi.org/" + (&url.URL{Path: weburl.Unescape(name)}).EscapedPath()
}

// Resolved returns the resolver's URL for a doi: URL, and any other as it is.
func Resolved(u weburl.URL) weburl.URL {
	if u.Scheme() != "doi" {
		return u
	}
	resolved, err := weburl.Parse(URL(strings.TrimLeft(u.String()[len("doi:"):], "/ ")))
	if err != nil {
		return u
	}
	return resolved
}
