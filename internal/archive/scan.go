package archive

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/wend/wend/internal/archive/warc"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/wire/http1"
)

// maxMetadata bounds a block that is read into memory.
const maxMetadata = 16 << 20

// A place is where a record begins.
type place struct {
	source *source
	offset int64
}

// A record is what is known of one without its payload.
type record struct {
	place
	length int64
	header warc.Fields
	kind   string
	head   *http1.Head // nil unless it holds a response of HTTP
	size   int64       // of the payload
	// content is the block of one of wend's own metadata records.
	content []byte
	// method and requestBody are a request's. A response has those of its request,
	// unless that was a GET.
	method, requestBody string
}

func (r *record) mediaType() string {
	declared := r.header.Get(warc.ContentType)
	if r.head != nil {
		declared = strings.Join(r.head.Header["Content-Type"], ",")
	}
	mediaType, _ := format.Split(declared)
	return mediaType
}

func (r *record) isPairedWith(other *record) bool {
	refersTo := func(a, b *record) bool {
		id := a.header.Get(warc.ConcurrentTo)
		return id != "" && id == b.header.Get(warc.RecordID)
	}
	return other != nil && (refersTo(r, other) || refersTo(other, r))
}

// A cursor reads records. After next, payload gives the rest of the block.
type cursor struct {
	from    place
	records warc.Reader
	payload *bufio.Reader
	heads   http1.Reader
}

var cursors = sync.Pool{New: func() any { return &cursor{payload: bufio.NewReader(nil)} }}

func cursorAt(p place) *cursor {
	c := cursors.Get().(*cursor)
	c.from = p
	c.records.Reset(io.NewSectionReader(p.source, p.offset, p.source.Size()-p.offset))
	return c
}

func (c *cursor) close() { cursors.Put(c) }

func (c *cursor) next() (*record, error) {
	r := &record{place: place{c.from.source, c.from.offset + c.records.Offset()}}
	var err error
	if r.header, r.size, err = c.records.Next(); err != nil {
		return nil, err
	}
	c.payload.Reset(&c.records)
	r.kind = strings.ToLower(r.header.Get(warc.Type))
	start, _ := c.payload.Peek(len("HTTP/")) // the next read meets the error again
	switch {
	case r.kind == warc.Metadata && r.header.Get(fieldHolds) != "":
		r.content, err = io.ReadAll(io.LimitReader(c.payload, maxMetadata))
	case r.kind == warc.Request:
		var body []byte
		r.method, _, _ = strings.Cut(string(c.readHead()), " ")
		body, err = io.ReadAll(io.LimitReader(c.payload, maxMetadata))
		r.requestBody = string(body)
	case (r.kind == warc.Response || r.kind == warc.Revisit) && bytes.EqualFold(start, []byte("HTTP/")):
		text := c.readHead()
		c.heads.Reset(bytes.NewReader(append(text, "\r\n\r\n"...)))
		if head, err := c.heads.ReadHead(http.MethodHead); err == nil {
			r.head, r.size = &head, r.size-int64(len(text))
		}
	}
	return r, err
}

// readHead reads up to the blank line that ends a head of HTTP, and past interim responses.
func (c *cursor) readHead() (text []byte) {
	for start := 0; len(text) < http1.MaxHead; {
		line, err := c.payload.ReadSlice('\n')
		text = append(text, line...)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
		if bytes.HasSuffix(text, []byte("\n\r\n")) || bytes.HasSuffix(text, []byte("\n\n")) {
			if _, status, _ := bytes.Cut(text[start:], []byte(" ")); !bytes.HasPrefix(status, []byte("10")) {
				break
			}
			start = len(text)
		}
	}
	return text
}

// scan calls each for every whole record but the requests, and returns what ended that early.
func scan(ctx context.Context, s *source, each func(*record)) error {
	c := cursorAt(place{source: s})
	defer c.close()
	// A request may come before or after its response, so each record waits for the next.
	var waiting, request *record
	flush := func() {
		if waiting != nil {
			each(waiting)
		}
	}
	defer flush()
	for s.whole = 0; ctx.Err() == nil; {
		r, err := c.next()
		if err == nil {
			err = c.records.Finish()
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		s.whole = c.records.Offset()
		r.length = s.whole - r.offset
		if r.kind == warc.Request {
			request = r
		} else {
			flush()
			waiting = r
		}
		if request != nil && request.method != http.MethodGet && request.isPairedWith(waiting) {
			waiting.method, waiting.requestBody = request.method, request.requestBody
		}
	}
	return ctx.Err()
}
