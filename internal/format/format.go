// Package format reads Content-Type values, and names the types of files
// and listings.
package format

import (
	"path/filepath"
	"strings"
)

// The types of the listings that package fetch returns and package links reads.
const (
	Listing    = "text/x-wend-listing" // lines of a URL, a tab and a label
	FTPListing = "text/x-ftp-listing"
	GopherMenu = "application/gopher-menu"
)

// Split returns a media type and its charset, in lower case. Either is "" if it
// is missing. Unlike mime.ParseMediaType, it is not put off by a malformed
// parameter, and takes the first of several values that a proxy has joined.
func Split(contentType string) (mediaType, charset string) {
	mediaType, parameters, _ := strings.Cut(contentType, ";")
	mediaType, _, _ = strings.Cut(mediaType, ",")
	if mediaType = strings.ToLower(strings.TrimSpace(mediaType)); !strings.Contains(mediaType, "/") {
		mediaType = ""
	}
	for parameter := range strings.SplitSeq(parameters, ";") {
		if name, value, _ := strings.Cut(parameter, "="); strings.EqualFold(strings.TrimSpace(name), "charset") {
			value, _, _ = strings.Cut(value, ",")
			return mediaType, strings.ToLower(strings.Trim(value, "\"' \t"))
		}
	}
	return mediaType, ""
}

// ByName returns the media type that a file's name suggests, or "".
// The system's table is not used, so that results are the same everywhere.
func ByName(name string) string {
	name = strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:])
	if name == "gophermap" {
		return GopherMenu
	}
	return byExtension[filepath.Ext(name)]
}

var byExtension = map[string]string{
	".html": "text/html", ".htm": "text/html", ".shtml": "text/html",
	".xhtml": "application/xhtml+xml", ".xht": "application/xhtml+xml",
	".css": "text/css", ".js": "text/javascript", ".mjs": "text/javascript", ".json": "application/json",
	".md": "text/markdown", ".markdown": "text/markdown", ".mdown": "text/markdown", ".mkd": "text/markdown",
	".txt": "text/plain", ".text": "text/plain", ".rst": "text/plain",
	".csv": "text/csv", ".tsv": "text/tab-separated-values", ".gmi": "text/gemini", ".gemini": "text/gemini",
	".eml": "message/rfc822", ".mht": "message/rfc822", ".mhtml": "message/rfc822", ".mbox": "application/mbox",
	".xml": "application/xml", ".rss": "application/rss+xml", ".atom": "application/atom+xml",

	".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif",
	".webp": "image/webp", ".avif": "image/avif", ".ico": "image/x-icon", ".bmp": "image/bmp",
	".tif": "image/tiff", ".tiff": "image/tiff",
	".woff": "font/woff", ".woff2": "font/woff2", ".ttf": "font/ttf", ".otf": "font/otf",
	".mp3": "audio/mpeg", ".ogg": "audio/ogg", ".wav": "audio/wav", ".flac": "audio/flac",
	".mp4": "video/mp4", ".webm": "video/webm",

	".pdf": "application/pdf", ".ps": "application/postscript", ".epub": "application/epub+zip", ".wasm": "application/wasm",
	".gz": "application/gzip", ".tgz": "application/gzip", ".zip": "application/zip", ".tar": "application/x-tar",
	".bz2": "application/x-bzip2", ".xz": "application/x-xz", ".zst": "application/zstd", ".jar": "application/java-archive",
	".bin": "application/octet-stream", ".iso": "application/octet-stream", ".exe": "application/octet-stream",
}
