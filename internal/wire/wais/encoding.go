package wais

import (
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"github.com/wend/wend/internal/wire"
)

const (
	envelopeSize   = 25
	maxMessageSize = 4 << 20
	maxFields      = 10_000
)

// writeMessage sends a message's fixed header (head) and its user information
// (tail), in an envelope that states their length.
func writeMessage(w io.Writer, head, tail []byte) error {
	if len(head) > 0xffff {
		return wire.Unsendable("the WAIS database's name is too long")
	}
	message := fmt.Appendf(nil, "%010dz2wais        0", 2+len(head)+len(tail))
	message = binary.BigEndian.AppendUint16(message, uint16(len(head)))
	_, err := w.Write(append(append(message, head...), tail...))
	return err
}

func readMessage(r io.Reader) (head, tail []byte, err error) {
	envelope := make([]byte, envelopeSize)
	if _, err := io.ReadFull(r, envelope); err != nil {
		return nil, nil, wire.Required(err)
	}
	size, err := strconv.ParseUint(string(envelope[:10]), 10, 64)
	if err != nil || envelope[10] != 'z' || size < 2 {
		return nil, nil, wire.Unexpected("WAIS", string(envelope))
	}
	if size > maxMessageSize {
		return nil, nil, wire.Violationf("a WAIS message is longer than %d MiB", maxMessageSize>>20)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return nil, nil, wire.Required(err)
	}
	headSize, body := int(binary.BigEndian.Uint16(body)), body[2:]
	if headSize > len(body) {
		return nil, nil, errMalformed
	}
	return body[:headSize], body[headSize:], nil
}

const errMalformed = wire.Violation("a WAIS message is malformed")

type field struct {
	tag   int
	value []byte
}

// number reads the field as an unsigned big-endian number.
func (f field) number() int64 {
	var n int64
	for _, b := range f.value[max(0, len(f.value)-7):] {
		n = n<<8 | int64(b)
	}
	return n
}

func appendField[T string | []byte](b []byte, tag int, value T) []byte {
	return append(appendCompressed(appendCompressed(b, tag), len(value)), value...)
}

// appendCompressed writes n in groups of seven bits, the most significant first.
func appendCompressed(b []byte, n int) []byte {
	for shift := 28; shift > 0; shift -= 7 {
		if n>>shift != 0 {
			b = append(b, byte(n>>shift)|0x80)
		}
	}
	return append(b, byte(n&0x7f))
}

func cutCompressed(b []byte) (n int, rest []byte, ok bool) {
	for i, c := range b {
		n = n<<7 | int(c&0x7f)
		if n > maxMessageSize {
			break
		}
		if c&0x80 == 0 {
			return n, b[i+1:], true
		}
	}
	return 0, nil, false
}

// splitFields reads a run of fields, each a tag, a length and a value.
func splitFields(b []byte) ([]field, error) {
	var fields []field
	for len(b) > 0 {
		tag, rest, ok := cutCompressed(b)
		size, closing := 0, 0
		if ok && tag == tagDiagnostic {
			// A diagnostic is the only field with a fixed-width length and a closing byte.
			if len(rest) < 2 {
				return nil, errMalformed
			}
			size, rest = int(binary.BigEndian.Uint16(rest)), rest[2:]
			closing = 1
		} else if ok {
			size, rest, ok = cutCompressed(rest)
		}
		if !ok || size+closing > len(rest) {
			return nil, errMalformed
		}
		if len(fields) == maxFields {
			return nil, wire.Violationf("a WAIS message has more than %d fields in a row", maxFields)
		}
		fields = append(fields, field{tag, rest[:size]})
		b = rest[size+closing:]
	}
	return fields, nil
}
