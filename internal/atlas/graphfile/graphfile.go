// Package graphfile reads a graph from an edge list, GraphML or GEXF, which may
// be compressed with gzip. A file's content shows its format, never its name.
//
// Files are streamed, so memory grows with the graph and not with its text.
package graphfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/text/textenc"
)

const (
	maxBytes = 2_000_000_000 // after decompression
	maxNodes = 5_000_000
	maxEdges = 50_000_000

	headLength = 4096 // how many bytes show a file's format
)

// Read reads a graph, whose File is set to name. The warnings say what was left
// out or had to be guessed. Errors call the file "it".
func Read(r io.Reader, name string) (g *graph.Graph, warnings []string, err error) {
	content, err := unpack(r, maxBytes)
	if err != nil {
		return nil, nil, err
	}
	b := newBuilder()
	if err := readText(content, b); err != nil {
		return nil, nil, err
	}
	g, err = b.graph()
	if err != nil {
		return nil, nil, err
	}
	g.File = name
	return g, b.warnings, nil
}

// unpack returns a file's content, which fails past a limit. Where it can, it
// finds that out first, which is many times faster than parsing up to the limit.
func unpack(r io.Reader, limit int64) (io.Reader, error) {
	tooLarge := fmt.Errorf("it holds more than %s, which is the limit", humanize.Bytes(uint64(limit)))
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > limit {
			return nil, tooLarge
		}
	}
	content, head, err := peek(&boundedReader{r, limit, tooLarge})
	if err != nil || !bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		return content, err
	}
	packed, err := io.ReadAll(content)
	if err != nil {
		return nil, err
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		_, err = io.Copy(io.Discard, &boundedReader{unpacked, limit, tooLarge})
	}
	switch {
	case errors.Is(err, tooLarge):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("its gzip data is damaged or cut short: %w", err)
	}
	return unpacked, unpacked.Reset(bytes.NewReader(packed))
}

// peek returns the first bytes of r, and a reader of all that r holds.
func peek(r io.Reader) (whole io.Reader, head []byte, err error) {
	head, err = io.ReadAll(io.LimitReader(r, headLength))
	if len(head) < headLength {
		return bytes.NewReader(head), head, err // a terminal reports its end only once
	}
	return io.MultiReader(bytes.NewReader(head), r), head, err
}

// A boundedReader fails with err once more than left bytes have been read.
type boundedReader struct {
	source io.Reader
	left   int64
	err    error
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.left < 0 {
		return 0, r.err
	}
	n, err := r.source.Read(p)
	r.left -= int64(n)
	if r.left < 0 {
		return 0, r.err
	}
	return n, err
}

// readText reads a file that is not compressed.
func readText(r io.Reader, b *builder) error {
	r, raw, err := peek(r)
	if err != nil {
		return err
	}
	head := strings.TrimSpace(string(textenc.Decode(raw)))
	if kind := otherFormat(raw, head); kind != "" {
		return fmt.Errorf("it is %s, not an edge list, GraphML or GEXF", kind)
	}
	text := bufio.NewReaderSize(textenc.NewReader(r), 1<<16)
	if regexp.MustCompile(xmlStart).MatchString(head) {
		marked, _ := textenc.Sniff(raw)
		return readXML(text, marked != nil, b)
	}
	return readEdgeList(text, b)
}

// xmlStart matches the start of XML, but not a name such as <http://example.org/>.
const xmlStart = `^<(\?xml|!|(\w+:)?(graphml|gexf)\b|[\w:]+(\s+[\w:]+=|>\s*<\w+[^>]*>[^<]*<[/\w]+[^>]*>[^<]*</))`

// otherFormat names a format that is known to be none of ours, or returns "".
// The head is the raw bytes as text.
func otherFormat(raw []byte, head string) string {
	if strings.ContainsFunc(head, isBinary) || strings.HasPrefix(head, "%PDF-") {
		return binaryFormat(raw)
	}
	for _, format := range []struct{ name, start string }{
		{"HTML", `(?is)^(<!--.*?-->\s*)*<(!doctype html|html|head|body)[\s>]`},
		{"JSON", `^(\[\s*)*(\{\s*("[^"]*"\s*:|\})|\[\s*(\]|"[^"]*"\s*[,\]]|-?[\d.]+\s*(,|\]\s*$)))`},
		{"Graphviz's DOT", `(?im)^\s*(strict\s+)?(di)?graph(\s+("[^"]*"|\w+))?\s*\{`},
		{"GML", `(?m)^\s*graph\s*\[\s`},
		{"a Pajek network", `(?im)^\*vertices\s+\d`},
	} {
		if regexp.MustCompile(format.start).MatchString(head) {
			return format.name
		}
	}
	return ""
}

// isBinary reports whether a character is one that text files do not have.
func isBinary(r rune) bool { return r < '\t' || r > '\r' && r < '\x1a' }

func binaryFormat(raw []byte) string {
	starts := func(magic string) bool { return bytes.HasPrefix(raw, []byte(magic)) }
	switch mediaType := http.DetectContentType(raw); {
	case starts("SQLite format 3\x00"):
		return "a SQLite database (a crawl is mapped without --graph)"
	case strings.HasPrefix(mediaType, "image/"):
		return "a picture"
	case mediaType == "application/pdf":
		return "a PDF"
	case mediaType == "application/zip":
		return "a ZIP archive or a workbook (unpack it, or save it as CSV)"
	case starts("BZh"), starts("\xfd7zXZ"), starts("\x28\xb5\x2f\xfd"), starts("\x1f\x8b"), bytes.Contains(raw, []byte("\x00ustar")):
		return "an archive (unpack it first)"
	}
	return "binary data"
}
