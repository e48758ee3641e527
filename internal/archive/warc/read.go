package warc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/klauspost/compress/gzip"
)

// maxHeader bounds a record's header.
const maxHeader = 1 << 20

// The ways in which a record cannot be read. One that is cut short is [io.ErrUnexpectedEOF].
var (
	ErrNotWARC = errors.New("no WARC record begins there")
	ErrHeader  = errors.New("a record's header is over 1 MiB, or lacks its Content-Length")
	// ErrSolid means that one gzip member holds several records, as when a whole
	// file has been compressed. It must be unpacked first.
	ErrSolid = errors.New("its records are not compressed one by one")
)

// A Reader reads one record after another, compressed or not.
type Reader struct {
	file   *bufio.Reader
	taken  *countingReader
	gzip   *gzip.Reader
	member *bufio.Reader // of gzip
	record *bufio.Reader // file or member; nil between records
	left   int64         // of the block
}

type countingReader struct {
	io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

// Reset makes the Reader, which may be the zero one, read from the start of a record.
func (r *Reader) Reset(from io.Reader) {
	const bufferSize = 32 << 10
	if r.file == nil {
		r.file, r.member, r.gzip = bufio.NewReaderSize(nil, bufferSize), bufio.NewReader(nil), new(gzip.Reader)
	}
	r.taken, r.record, r.left = &countingReader{Reader: from}, nil, 0
	r.file.Reset(r.taken)
}

// Offset is where the next record begins, once [Reader.Finish] has returned.
func (r *Reader) Offset() int64 { return r.taken.n - int64(r.file.Buffered()) }

// Next returns the next record's header and the size of its block, which Read then
// gives. After the last record the error is io.EOF.
func (r *Reader) Next() (header Fields, size int64, err error) {
	if err := r.Finish(); err != nil {
		return nil, 0, err
	}
	magic, err := r.file.Peek(2)
	if len(magic) == 0 {
		return nil, 0, err
	}
	r.record = r.file
	if magic[0] == 0x1f {
		if err := r.gzip.Reset(r.file); err != nil {
			return nil, 0, required(err)
		}
		r.gzip.Multistream(false)
		r.member.Reset(r.gzip)
		r.record = r.member
	}
	text, err := readHeader(r.record)
	if err != nil {
		return nil, 0, required(err)
	}
	header = ParseFields(text)
	if r.left, err = strconv.ParseInt(header.Get(contentLength), 10, 64); err != nil || r.left < 0 {
		return nil, 0, ErrHeader
	}
	return header, r.left, nil
}

func readHeader(from *bufio.Reader) (string, error) {
	const magic = "WARC/"
	start, err := from.Peek(len(magic))
	if !bytes.HasPrefix([]byte(magic), start) {
		return "", ErrNotWARC
	}
	var text []byte
	for err == nil || errors.Is(err, bufio.ErrBufferFull) {
		var line []byte
		line, err = from.ReadSlice('\n')
		text = append(text, line...)
		switch {
		case bytes.HasSuffix(text, []byte("\n\r\n")), bytes.HasSuffix(text, []byte("\n\n")):
			return string(text), nil
		case len(text) > maxHeader:
			return "", ErrHeader
		}
	}
	return "", err
}

// Read reads the record's block.
func (r *Reader) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	n, err := r.record.Read(p[:min(int64(len(p)), r.left)])
	r.left -= int64(n)
	if r.left == 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return n, required(err)
}

// Finish reads to the record's end, and so checks that it is whole.
func (r *Reader) Finish() error {
	if r.record == nil {
		return nil
	}
	if _, err := io.Copy(io.Discard, r); err != nil {
		return err
	}
	from := r.record
	r.record = nil
	for { // Writers differ in how many line ends they put here.
		next, err := from.Peek(1)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case next[0] == '\r' || next[0] == '\n':
			_, _ = from.Discard(1) // it is buffered
		case from == r.member:
			return ErrSolid
		default:
			return nil
		}
	}
}

func required(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
