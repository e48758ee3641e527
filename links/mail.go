package links

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/ascii"
	"github.com/wend/wend/internal/text/textenc"
)

// This file splits MIME itself, because net/mail, mime/multipart and
// mime/quotedprintable report no byte offsets and stop at the first fault. Every
// link needs its line and column, and a damaged message must still give its links.

func readMail(b *builder, body []byte, _ string) error {
	b.source = decodeMailFile(body)
	return b.readEntity(b.source, 0, "text/plain")
}

func readMbox(b *builder, body []byte, _ string) error {
	src := decodeMailFile(body)
	b.source = src
	var firstErr error
	start := 0
	afterBlank := false
	read := func(end int) {
		err := b.readEntity(src[:end], start, "text/plain")
		if firstErr == nil {
			firstErr = err
		}
		start = end
	}
	for offset, line := range lines(src) {
		if afterBlank && hasPrefix(line, "From ") {
			// Not every writer escapes a paragraph that starts with "From".
			if _, next := lineEnd(src, offset); headerName(src[next:]) != nil {
				read(offset)
			}
		}
		afterBlank = len(line) == 0
	}
	read(len(src))
	b.title = span{}
	return firstErr
}

// decodeMailFile decodes a file that an editor saved with a byte order mark or
// as UTF-16. Any other file stays as it is, since each part has its own charset.
func decodeMailFile(body []byte) []byte {
	if enc, _ := textenc.Sniff(body); enc != nil {
		return textenc.Decode(body)
	}
	return body
}

// headerName returns the name of the header field that s starts with, or nil.
func headerName(s []byte) []byte {
	for i, c := range s {
		if c == ':' && i > 0 && !hasPrefix(s[i:], "://") {
			return s[:i]
		}
		if c <= ' ' || c > '~' || c == ':' {
			break
		}
	}
	return nil
}

// An entity is a message or one of its parts.
type entity struct {
	contentType, transferEncoding, location string
	body                                    int
}

// readHeader adds the links in the header at src[i:].
func (b *builder) readHeader(src []byte, i int) (e entity) {
	if hasPrefix(src[i:], "From ") {
		_, i = lineEnd(src, i)
	}
	for name := headerName(src[i:]); name != nil; name = headerName(src[i:]) {
		start := i + len(name) + 1
		end, next := lineEnd(src, start)
		for next < len(src) && (src[next] == ' ' || src[next] == '\t') {
			end, next = lineEnd(src, next)
		}
		value := func() string { return strings.Join(strings.Fields(string(src[start:end])), " ") }
		first := len(b.links)
		switch field := strings.ToLower(string(name)); field {
		case "content-type":
			e.contentType = value()
		case "content-transfer-encoding":
			e.transferEncoding = strings.ToLower(value())
		case "content-location", "content-base":
			e.location = strings.ReplaceAll(value(), " ", "")
		case "subject":
			b.readSubject(src[start:end], start)
		case "list-help", "list-archive", "list-post", "list-owner", "list-subscribe", "list-unsubscribe", "archived-at":
			b.scanTextPart(src, start, end)
			for j := first; j < len(b.links); j++ {
				// Requesting these would change the reader's subscription.
				b.links[j].kind = Meta
				b.links[j].noFetch = strings.HasSuffix(field, "subscribe")
			}
		}
		i = next
	}
	if end, next := lineEnd(src, i); end == i {
		i = next
	}
	e.body = i
	return e
}

func (b *builder) readSubject(raw []byte, offset int) {
	decoder := mime.WordDecoder{CharsetReader: func(label string, r io.Reader) (io.Reader, error) {
		if enc := lookupEncoding(label); enc != nil {
			return enc.NewDecoder().Reader(r), nil
		}
		return nil, errors.ErrUnsupported
	}}
	subject := textenc.Decode(raw)
	if decoded, err := decoder.DecodeHeader(string(subject)); err == nil {
		subject = []byte(decoded)
	}
	if b.title.empty() {
		b.title = b.storeText(subject, maxTitle)
	}
	first := len(b.links)
	b.scanText(subject)
	b.relocate(first, func(at int) int { return offset + min(at, len(raw)) })
}

// readEntity reads the message or part at src[start:].
func (b *builder) readEntity(src []byte, start int, defaultType string) error {
	e := b.readHeader(src, start)
	mediaType, charset := format.Split(e.contentType)
	if mediaType == "" {
		mediaType = defaultType
	}
	if strings.HasPrefix(mediaType, "multipart/") {
		if boundary := parameterValue([]byte(e.contentType), "boundary"); len(boundary) > 0 {
			return b.readMultipart(src, e.body, "--"+string(boundary), mediaType == "multipart/digest")
		}
		mediaType = "text/plain"
	}
	read := readerFor(mediaType)
	if read == nil || strings.HasSuffix(mediaType, "gzip") {
		return nil
	}
	if strings.EqualFold(charset, "us-ascii") { // Mailers often declare it for 8-bit text.
		charset = ""
	}
	body, translate := decodeTransfer(src[e.body:], e.transferEncoding)
	contentType := []byte(e.contentType)
	if equalFold(parameterValue(contentType, "format"), "flowed") &&
		equalFold(parameterValue(contentType, "delsp"), "yes") {
		var joins offsetMap
		body, joins = joinFlowed(body)
		outer := translate
		translate = func(offset int) int { return outer(joins.source(offset)) }
	}
	first := len(b.links)
	err := b.readPart(read, body, charset, innerBase(b.base, e.location))
	b.relocate(first, func(offset int) int { return e.body + translate(offset) })
	return err
}

func (b *builder) readMultipart(src []byte, body int, delimiter string, digest bool) error {
	if b.nesting >= maxNesting {
		b.truncated = true
		return nil
	}
	b.nesting++
	defer func() { b.nesting-- }()
	defaultType := "text/plain"
	if digest {
		defaultType = "message/rfc822"
	}
	var firstErr error
	start := -1
	read := func(end int) {
		if start < 0 {
			return
		}
		err := b.readEntity(src[:end], start, defaultType)
		if firstErr == nil {
			firstErr = err
		}
	}
	for offset, line := range lines(src[body:]) {
		if !hasPrefix(line, delimiter) {
			continue
		}
		switch string(trimSpace(line[len(delimiter):])) {
		case "":
			read(body + offset)
			_, start = lineEnd(src, body+offset)
		case "--":
			read(body + offset)
			return firstErr
		}
	}
	if start < 0 { // the boundary is wrong, so there is only text
		b.scanTextPart(src, body, len(src))
	}
	read(len(src))
	return firstErr
}

// decodeTransfer returns a part's bytes, and a function that maps an offset
// in them to one in raw.
func decodeTransfer(raw []byte, transferEncoding string) ([]byte, func(int) int) {
	var (
		out []byte
		m   offsetMap
	)
	switch transferEncoding {
	case "quoted-printable":
		out = make([]byte, 0, len(raw))
		for i := 0; i < len(raw); {
			next := indexFrom(raw, i, "=")
			m.mark(len(out), i)
			out, i = appendQuoted(append(out, raw[i:next]...), raw, next)
		}
	case "base64":
		var pending []byte
		for offset, line := range lines(raw) {
			m.mark(len(out), offset)
			pending = append(pending, bytes.TrimRight(trimSpace(line), "=")...)
			whole := len(pending) / 4 * 4
			// A damaged line is skipped, and those after it are still read.
			out, _ = base64.RawStdEncoding.AppendDecode(out, pending[:whole])
			pending = append(pending[:0], pending[whole:]...)
		}
		out, _ = base64.RawStdEncoding.AppendDecode(out, pending)
	default:
		out = raw
	}
	return out, m.source
}

// appendQuoted decodes the quoted-printable escape at raw[i], if there is one.
func appendQuoted(out, raw []byte, i int) ([]byte, int) {
	if i == len(raw) {
		return out, i
	}
	if i+2 < len(raw) && ascii.IsHex(raw[i+1]) && ascii.IsHex(raw[i+2]) {
		return append(out, ascii.HexValue(raw[i+1])<<4|ascii.HexValue(raw[i+2])), i + 3
	}
	j := i + 1
	for j < len(raw) && (raw[j] == ' ' || raw[j] == '\t') {
		j++
	}
	if j == len(raw) || raw[j] == '\r' || raw[j] == '\n' { // a soft line break
		_, next := lineEnd(raw, j)
		return out, next
	}
	return append(out, '='), i + 1
}

// joinFlowed undoes the wrapping of "format=flowed; delsp=yes" (RFC 3676),
// which can fall inside a URL.
func joinFlowed(text []byte) (out []byte, m offsetMap) {
	continues := false
	for offset, line := range lines(text) {
		if continues {
			content := bytes.TrimPrefix(bytes.TrimLeft(line, ">"), []byte{' '})
			offset, line = offset+len(line)-len(content), content
		}
		m.mark(len(out), offset)
		line, continues = bytes.CutSuffix(line, []byte{' '})
		out = append(out, line...)
		if !continues {
			out = append(out, '\n')
		}
	}
	return out, m
}
