// Package warc reads and writes the records of WARC files (ISO 28500). It knows
// their framing and their compression, and nothing of what they hold.
package warc

import (
	"crypto/rand"
	"encoding/base32"
	"fmt"
	"hash"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

// The types of record.
const (
	Info     = "warcinfo"
	Request  = "request"
	Response = "response"
	Resource = "resource"
	Revisit  = "revisit"
	Metadata = "metadata"
)

// The names of the standard's fields.
const (
	Type          = "WARC-Type"
	RecordID      = "WARC-Record-ID"
	Date          = "WARC-Date"
	TargetURI     = "WARC-Target-URI"
	ConcurrentTo  = "WARC-Concurrent-To"
	BlockDigest   = "WARC-Block-Digest"
	PayloadDigest = "WARC-Payload-Digest"
	Truncated     = "WARC-Truncated"
	Profile       = "WARC-Profile"
	RefersTo      = "WARC-Refers-To"
	RefersToURI   = "WARC-Refers-To-Target-URI"
	RefersToDate  = "WARC-Refers-To-Date"
	SegmentNumber = "WARC-Segment-Number"
	Filename      = "WARC-Filename"
	Protocol      = "WARC-Protocol"
	ContentType   = "Content-Type"
	contentLength = "Content-Length"
)

// The profiles of a revisit record.
const (
	SamePayload = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
	NotModified = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"
)

// FieldsType is the media type of a block that holds [Fields].
const FieldsType = "application/warc-fields"

// Fields are named values, in order: a record's header, or a block of [FieldsType].
type Fields []Field

// A Field is one line of them.
type Field struct{ Name, Value string }

// Add appends a field, unless its value is empty.
func (f *Fields) Add(name, value string) {
	if value != "" {
		*f = append(*f, Field{name, value})
	}
}

// Get returns the first value for a name in any letter case, or "".
func (f Fields) Get(name string) string {
	for _, field := range f {
		if len(field.Name) == len(name) && strings.EqualFold(field.Name, name) {
			return field.Value
		}
	}
	return ""
}

// Target returns the record's URL. Wget writes it in angle brackets.
func (f Fields) Target() string {
	return strings.TrimSuffix(strings.TrimPrefix(f.Get(TargetURI), "<"), ">")
}

// AppendTo appends the lines. A control character in a value becomes a space, so
// that no server's text can begin a field.
func (f Fields) AppendTo(dst []byte) []byte {
	for _, field := range f {
		dst = append(append(dst, field.Name...), ": "...)
		for _, c := range []byte(field.Value) {
			if c < ' ' || c == 0x7f {
				c = ' '
			}
			dst = append(dst, c)
		}
		dst = append(dst, "\r\n"...)
	}
	return dst
}

// ParseFields reads lines of fields, and passes over others.
func ParseFields(text string) (f Fields) {
	var folded []string // the lines of the last value
	join := func() {
		if len(folded) > 1 {
			f[len(f)-1].Value = strings.TrimSpace(strings.Join(folded, " "))
		}
	}
	for line := range strings.Lines(text) {
		if (line[0] == ' ' || line[0] == '\t') && f != nil {
			folded = append(folded, strings.TrimSpace(line))
		} else if name, value, ok := strings.Cut(line, ":"); ok {
			join()
			f = append(f, Field{strings.TrimSpace(name), strings.TrimSpace(value)})
			folded = append(folded[:0], f[len(f)-1].Value)
		}
	}
	join()
	return f
}

// NewID returns a random record ID.
func NewID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80 // version 4, RFC 9562
	return fmt.Sprintf("<urn:uuid:%x-%x-%x-%x-%x>", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Digest spells a SHA-1 sum as the field's tools expect it.
func Digest(sha1 hash.Hash) string { return "sha1:" + base32.StdEncoding.EncodeToString(sha1.Sum(nil)) }

// FormatDate spells a time for the Date field.
func FormatDate(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// gzipLevel is where more time stops buying much room.
const gzipLevel = 5

var compressors = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzipLevel) // the level is valid
	return w
}}

// Write writes one WARC 1.1 record whose block has size bytes. If it is
// compressed, it is a gzip member of its own, so that it can be read alone.
func Write(w io.Writer, compress bool, header Fields, block io.WriterTo, size int64) error {
	if compress {
		member := compressors.Get().(*gzip.Writer)
		member.Reset(w)
		if err := Write(member, false, header, block, size); err != nil {
			return err
		}
		defer compressors.Put(member)
		return member.Close()
	}
	head := header.AppendTo(append(make([]byte, 0, 768), "WARC/1.1\r\n"...))
	head = Fields{{contentLength, strconv.FormatInt(size, 10)}}.AppendTo(head)
	if _, err := w.Write(append(head, "\r\n"...)); err != nil {
		return err
	}
	if _, err := block.WriteTo(w); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\r\n\r\n")
	return err
}
