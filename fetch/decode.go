package fetch

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash"
	"hash/adler32"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/net/http/httpguts"

	"github.com/wend/wend/internal/wire"
)

const (
	acceptedCodings = "gzip, deflate, br, zstd"

	// maxCodings bounds the decoders that one response can stack.
	maxCodings = 2

	// maxZstdWindow is the limit of RFC 9659. Brotli's format has its own, of 16 MiB.
	maxZstdWindow = 8 << 20

	gzipMagic       = "\x1f\x8b"
	gzipTrailerSize = 8
)

// A coding is a content coding that can be undone.
type coding uint8

const (
	gzipCoding coding = iota
	deflateCoding
	brotliCoding
	zstdCoding
	gzipTransferCoding // which browsers ignore, so a server may name it and not apply it
	codingCount
)

func (c coding) String() string { return [...]string{"gzip", "deflate", "brotli", "zstd", "gzip"}[c] }

// contentCodings returns the codings in the order in which they were applied.
// Like browsers, it ignores other words, such as "none" and "utf-8".
func contentCodings(header http.Header) (codings []coding) {
	for _, field := range header["Content-Encoding"] {
		for name := range strings.SplitSeq(strings.ToLower(field), ",") {
			switch strings.TrimSpace(name) {
			case "gzip", "x-gzip":
				codings = append(codings, gzipCoding)
			case "deflate":
				codings = append(codings, deflateCoding)
			case "br":
				codings = append(codings, brotliCoding)
			case "zstd":
				codings = append(codings, zstdCoding)
			}
		}
	}
	if httpguts.HeaderValuesContainsToken(header["Transfer-Encoding"], "gzip") {
		codings = append(codings, gzipTransferCoding)
	}
	return codings
}

// decode makes resp.Body undo the content codings, asked for or not.
func (c *Client) decode(resp *Response, req Request) error {
	codings := contentCodings(resp.Header)
	if len(codings) > maxCodings {
		return failure(ErrProtocol, "more than %d content codings", maxCodings)
	}
	// Some servers describe a stored .gz file as a coding of what it holds.
	if req.Uncompressed && len(codings) > 0 && codings[0] == gzipCoding {
		if ext := strings.ToLower(path.Ext(resp.URL.Path())); ext == ".gz" || ext == ".tgz" || ext == ".svgz" {
			codings = codings[1:]
			resp.MediaType = "application/gzip"
			resp.Charset = ""
		}
	}
	framed := resp.Size >= 0 || resp.Proto == "HTTP/2" || httpguts.HeaderValuesContainsToken(resp.Header["Transfer-Encoding"], "chunked")
	for _, coding := range slices.Backward(codings) {
		resp.Body = &decodedBody{pool: &c.decoders[coding], coding: coding, framed: framed, source: errorTracker{body: resp.Body}}
		resp.Size = -1
	}
	return nil
}

// decoderPools holds idle *decoder values, whose windows are costly to allocate.
type decoderPools [codingCount]sync.Pool

// A decoder is used for one coding only, and so has only some of its parts.
type decoder struct {
	input  *bufio.Reader
	gzip   *gzip.Reader
	flate  io.ReadCloser
	brotli *brotli.Reader
	zstd   *zstd.Decoder
}

// start returns the decoded form of d.input. An empty input is an empty body.
func (d *decoder) start(c coding) (r io.Reader, err error) {
	head, err := d.input.Peek(2)
	if len(head) == 0 {
		return nil, err
	}
	switch {
	case c == gzipTransferCoding && string(head) != gzipMagic:
		return d.input, nil
	case c == gzipCoding, c == gzipTransferCoding:
		return gzipMembers{d}, d.nextGzipMember()
	case c == deflateCoding && isZlibHeader(head):
		_, _ = d.input.Discard(len(head)) // They are buffered.
		return &zlibStream{d, adler32.New()}, d.startFlate()
	case c == deflateCoding: // without zlib's wrapper, against RFC 9110 but common
		err = d.startFlate()
		return d.flate, err
	case c == brotliCoding:
		if d.brotli == nil {
			d.brotli = new(brotli.Reader)
		}
		return d.brotli, d.brotli.Reset(d.input)
	}
	if d.zstd == nil {
		// With a concurrency of 1 it starts no goroutine, and needs no closing.
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
	}
	return d.zstd, d.zstd.Reset(d.input)
}

// isZlibHeader applies RFC 1950, section 2.2.
func isZlibHeader(b []byte) bool {
	return len(b) == 2 && b[0]&0x0f == 8 && b[0]>>4 <= 7 && (int(b[0])<<8|int(b[1]))%31 == 0
}

func (d *decoder) startFlate() error {
	if d.flate == nil {
		d.flate = flate.NewReader(nil)
	}
	return d.flate.(flate.Resetter).Reset(d.input, nil)
}

// nextGzipMember uses the gzip package for a member's header alone, since that
// cannot tell a missing trailer from missing content.
func (d *decoder) nextGzipMember() error {
	if d.gzip == nil {
		d.gzip = new(gzip.Reader)
	}
	if err := d.gzip.Reset(d.input); err != nil {
		return wire.Required(err)
	}
	return d.startFlate()
}

// gzipMembers reads one gzip member after another. Like browsers, it ignores
// their trailers, be they wrong or missing, and other bytes after the last.
type gzipMembers struct{ *decoder }

func (g gzipMembers) Read(p []byte) (int, error) {
	for {
		n, err := g.flate.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		_, _ = g.input.Discard(gzipTrailerSize) // The errorTracker keeps a real error.
		if magic, _ := g.input.Peek(2); string(magic) != gzipMagic {
			return n, io.EOF
		}
		err = g.nextGzipMember()
		if n > 0 || err != nil {
			return n, err
		}
	}
}

// A zlibStream, like browsers, minds a wrong checksum but not a missing one.
type zlibStream struct {
	*decoder
	checksum hash.Hash32
}

func (z *zlibStream) Read(p []byte) (int, error) {
	n, err := z.flate.Read(p)
	z.checksum.Write(p[:n])
	if errors.Is(err, io.EOF) {
		if sent, _ := z.input.Peek(adler32.Size); len(sent) == adler32.Size && binary.BigEndian.Uint32(sent) != z.checksum.Sum32() {
			err = zlib.ErrChecksum
		}
	}
	return n, err
}

// An errorTracker keeps a body's read error, which a decoder may replace with its own.
type errorTracker struct {
	body io.ReadCloser
	err  error
	tail uint32 // the last four bytes
}

func (w *errorTracker) Read(p []byte) (int, error) {
	n, err := w.body.Read(p)
	for _, b := range p[max(n-4, 0):n] {
		w.tail = w.tail<<8 | uint32(b)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

// A decodedBody takes a decoder at its first read, since many bodies are
// closed unread.
type decodedBody struct {
	pool    *sync.Pool
	coding  coding
	framed  bool // the source tells its end from a lost connection
	source  errorTracker
	decoder *decoder
	output  io.Reader
	err     error
}

func (b *decodedBody) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	if b.decoder == nil {
		b.decoder, _ = b.pool.Get().(*decoder)
		if b.decoder == nil {
			b.decoder = &decoder{input: bufio.NewReaderSize(nil, 32<<10)}
		}
		b.decoder.input.Reset(&b.source)
		b.output, err = b.decoder.start(b.coding)
	}
	if err == nil {
		n, err = b.output.Read(p)
	}
	switch {
	case err == nil:
	case b.source.err != nil:
		b.err = b.source.err
	case errors.Is(err, io.ErrUnexpectedEOF) && b.endsAtFlush():
		b.err = io.EOF
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		b.err = err
	default:
		b.err = &reason{ErrProtocol, "invalid " + b.coding.String() + " data", err}
	}
	return n, b.err
}

// endsAtFlush reports whether the server has sent all that it promised, and has
// flushed its compressor instead of closing it.
func (b *decodedBody) endsAtFlush() bool {
	const emptyStoredBlock = 0x0000ffff
	return b.framed && (b.coding == gzipCoding || b.coding == deflateCoding) && b.source.tail == emptyStoredBlock
}

func (b *decodedBody) Close() error {
	// A decoder that stopped halfway may keep stale state, so it is not reused.
	if b.decoder != nil && errors.Is(b.err, io.EOF) {
		b.decoder.input.Reset(nil)
		b.pool.Put(b.decoder)
	}
	b.decoder = nil
	b.err = io.ErrClosedPipe
	return b.source.body.Close()
}
