package visit

import (
	"bytes"
	"compress/gzip"
	"io"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/links"
)

// maxSitemap is the size that the sitemap protocol allows.
const maxSitemap = 50 << 20

// maxBody returns how much of a document is read. What may be a sitemap is read up
// to its protocol's limit, unless the user has lowered wend's.
func (w *visitor) maxBody(v *Visit, readAs string) int64 {
	mayBeSitemap := v.Job.Role&store.Sitemap != 0 || readAs == format.URIList || format.Canonical(readAs) == format.XML
	if mayBeSitemap && w.rules.MaxBody >= settings.DefaultMaxBody {
		return max(w.rules.MaxBody, maxSitemap)
	}
	return w.rules.MaxBody
}

// sitemapFormat tells a sitemap's format by its first bytes, since the protocol
// prescribes no name or media type. It returns "" if they show none.
func sitemapFormat(head []byte) string {
	text := bytes.ToLower(bytes.TrimSpace(textenc.Decode(head)))
	switch detected := links.Detect("", head); {
	case bytes.HasPrefix(head, gzipMagic):
		return format.Gzip
	case detected == format.XML, detected == format.RSS, detected == format.Atom:
		return detected
	case detected != format.HTML && bytes.HasPrefix(text, []byte("<?xml")): // its root is behind a long comment
		return format.XML
	case bytes.HasPrefix(text, []byte("http")):
		return format.URIList
	}
	return ""
}

var gzipMagic = []byte{0x1f, 0x8b}

func isSitemapIndex(content []byte) bool {
	const searched = 4 * sniffSize
	if unpacked, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		content, _ = io.ReadAll(io.LimitReader(unpacked, searched)) // the parser reports a damaged file
	}
	return bytes.Contains(content[:min(len(content), searched)], []byte("sitemapindex"))
}
