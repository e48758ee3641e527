package z3950

import (
	"bufio"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// This is the small part of BER (X.690) that the protocol needs. encoding/asn1
// rejects the indefinite lengths that servers send, and the libraries that take
// them keep their limits in variables that the whole program shares.

const (
	maxMessageSize = 4 << 20
	maxElements    = 100_000
	maxNesting     = 64
)

// A tag is an element's number, and its class in the bits above that.
type tag uint32

const (
	universal tag = 0 << 30
	specific  tag = 2 << 30 // context-specific

	tagInteger  = universal | 2
	tagOID      = universal | 6
	tagExternal = universal | 8
	tagSequence = universal | 16
)

// An element has either children or a value. Methods accept nil, which stands
// for an element that is absent.
type element struct {
	tag      tag
	value    []byte
	children []*element
}

// child follows a path of tags down from e.
func (e *element) child(path ...tag) *element {
	for _, t := range path {
		i := slices.IndexFunc(e.all(), func(c *element) bool { return c.tag == t })
		if i < 0 {
			return nil
		}
		e = e.children[i]
	}
	return e
}

func (e *element) all() []*element {
	if e == nil {
		return nil
	}
	return e.children
}

// bytes returns the value, which a sender may have wrapped or split in parts.
func (e *element) bytes() []byte {
	if e == nil {
		return nil
	}
	value := slices.Clip(e.value)
	for _, part := range e.children {
		value = append(value, part.bytes()...)
	}
	return value
}

// number reads a boolean or an integer that is not negative.
func (e *element) number() int {
	n := 0
	for _, b := range e.bytes() {
		n = min(n, 1<<23-1)<<8 | int(b)
	}
	return n
}

func (e *element) oid() string {
	var arcs []string
	n := 0
	for _, b := range e.bytes() {
		n = n<<7 | int(b&0x7f)
		if b&0x80 != 0 {
			continue
		}
		if arcs == nil {
			arcs = append(arcs, strconv.Itoa(n/40))
			n = n % 40
		}
		arcs = append(arcs, strconv.Itoa(n))
		n = 0
	}
	return strings.Join(arcs, ".")
}

const errMalformed = wire.Violation("a Z39.50 message is malformed")

// A decoder reads one message.
type decoder struct {
	r              *bufio.Reader
	size, elements int // so far
}

func (d *decoder) read(n int) ([]byte, error) {
	d.size += n
	if d.size > maxMessageSize {
		return nil, wire.Violationf("a Z39.50 message is longer than %d MiB", maxMessageSize>>20)
	}
	b := make([]byte, n)
	_, err := io.ReadFull(d.r, b)
	return b, wire.Required(err)
}

const indefinite = -1

func (d *decoder) header() (t tag, constructed bool, length int, err error) {
	b, err := d.read(1)
	if err != nil {
		return 0, false, 0, err
	}
	class := tag(b[0]>>6) << 30
	constructed = b[0]&0x20 != 0
	t = tag(b[0] & 0x1f)
	if t == 0x1f {
		t = 0
		for more := true; more; more = b[0]&0x80 != 0 {
			if b, err = d.read(1); err != nil {
				return 0, false, 0, err
			}
			t = t<<7 | tag(b[0]&0x7f)
			if t >= 1<<21 {
				return 0, false, 0, errMalformed
			}
		}
	}
	length, err = d.length()
	return class | t, constructed, length, err
}

func (d *decoder) length() (int, error) {
	b, err := d.read(1)
	switch {
	case err != nil:
		return 0, err
	case b[0] < 0x80:
		return int(b[0]), nil
	case b[0] == 0x80:
		return indefinite, nil
	}
	b, err = d.read(int(b[0] & 0x7f))
	return min((&element{value: b}).number(), maxMessageSize+1), err
}

func (d *decoder) element(depth int) (*element, error) {
	t, constructed, length, err := d.header()
	if err != nil {
		return nil, err
	}
	d.elements++
	if d.elements > maxElements || depth > maxNesting || length == indefinite && !constructed {
		return nil, errMalformed
	}
	e := &element{tag: t}
	if !constructed {
		e.value, err = d.read(length)
		return e, err
	}
	end := d.size + length
	for length == indefinite || d.size < end {
		child, err := d.element(depth + 1)
		if err != nil {
			return nil, err
		}
		if length == indefinite && child.tag == 0 {
			return e, nil
		}
		e.children = append(e.children, child)
	}
	if d.size != end {
		return nil, errMalformed
	}
	return e, nil
}

func encode(t tag, form byte, value []byte) []byte {
	first := byte(t>>30)<<6 | form
	number := int(t &^ (3 << 30))
	var b []byte
	if number < 0x1f {
		b = []byte{first | byte(number)}
	} else {
		b = appendBase128([]byte{first | 0x1f}, number)
	}
	if len(value) < 0x80 {
		b = append(b, byte(len(value)))
	} else {
		length := bigEndian(len(value))
		b = append(append(b, 0x80|byte(len(length))), length...)
	}
	return append(b, value...)
}

func appendBase128(b []byte, n int) []byte {
	if n >= 0x80 {
		b = appendBase128(b, n>>7)
		b[len(b)-1] |= 0x80
	}
	return append(b, byte(n&0x7f))
}

// bigEndian returns n's shortest form that does not read as negative.
func bigEndian(n int) []byte {
	if n < 0x80 {
		return []byte{byte(n)}
	}
	return append(bigEndian(n>>8), byte(n))
}

func constructed(t tag, children ...[]byte) []byte {
	return encode(t, 0x20, slices.Concat(children...))
}
func octets(t tag, value string) []byte { return encode(t, 0, []byte(value)) }
func integer(t tag, n int) []byte       { return encode(t, 0, bigEndian(n)) }

// objectID encodes an identifier that is given below 1.2.840.10003, the
// protocol's own arc.
func objectID(t tag, arcs ...int) []byte {
	value := []byte{1*40 + 2}
	for _, arc := range append([]int{840, 10003}, arcs...) {
		value = appendBase128(value, arc)
	}
	return encode(t, 0, value)
}
