package prospero

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"time"

	"github.com/wend/wend/internal/wire"
)

// ARDP, version 0, carries each message in numbered datagrams.

const (
	maxPayload      = 1250
	maxResponseSize = 32 << 20

	flagAcknowledge = 0x80
	flagNoPayload   = 0x40

	optionRefused      = 1
	optionRedirect     = 4
	optionRedirectWait = 5
)

type packet struct {
	id            uint16
	number, total int // 0 for a control packet, and for a total that is not stated
	flags, option byte
	payload       []byte
}

// parsePacket reads a datagram, whose header may stop after any field.
func parsePacket(b []byte) (p packet, ok bool) {
	if len(b) == 0 || b[0] < 3 || b[0] > 63 || int(b[0]) > len(b) {
		return p, false
	}
	var header [13]byte
	copy(header[:], b[:b[0]])
	p = packet{
		id:      binary.BigEndian.Uint16(header[1:]),
		number:  int(binary.BigEndian.Uint16(header[3:])),
		total:   int(binary.BigEndian.Uint16(header[5:])),
		flags:   header[11],
		option:  header[12],
		payload: b[b[0]:],
	}
	if b[0] < 5 {
		p.number, p.total = 1, 1
	}
	if p.flags&flagNoPayload != 0 {
		p.payload = nil
	}
	return p, true
}

// send writes a request in one packet, or with no text a bare acknowledgement.
// Either says that the response has arrived up to packet number through.
func (c *Client) send(id uint16, text string, through int) error {
	count := uint16(min(len(text), 1))
	b := []byte{9}
	for _, n := range []uint16{id, count, count, uint16(through)} {
		b = binary.BigEndian.AppendUint16(b, n)
	}
	_, err := c.conn.Write(append(b, text...))
	return err
}

// A response collects packets, which may come twice or out of order.
type response struct {
	parts   map[int][]byte
	through int // no packet up to this number is missing
	total   int
	size    int
}

// add reports whether the packet was a new one.
func (r *response) add(p packet) bool {
	if _, seen := r.parts[p.number]; seen || p.number == 0 {
		return false
	}
	r.parts[p.number] = bytes.Clone(p.payload)
	r.size += len(p.payload)
	r.total = max(r.total, p.total)
	for {
		if _, ok := r.parts[r.through+1]; !ok {
			return true
		}
		r.through++
	}
}

func (r *response) complete() bool { return r.total > 0 && r.through >= r.total }

func (r *response) join() []byte {
	whole := make([]byte, 0, r.size)
	for n := 1; n <= r.total; n++ {
		whole = append(whole, r.parts[n]...)
	}
	return whole
}

// roundTrip sends a request and collects the response. While nothing new
// arrives it repeats the request, at doubling intervals.
func (c *Client) roundTrip(text string) ([]byte, error) {
	if len(text) > maxPayload {
		return nil, wire.Unsendable("the Prospero name is too long")
	}
	// The original server swaps the bytes of the id in some packets, so both
	// bytes get the same value.
	c.serial = c.serial%255 + 1
	id := uint16(c.serial) * 0x101

	r := response{parts: map[int][]byte{}}
	buffer := make([]byte, 64<<10)
	var wait time.Duration
	var retryAt, deadline time.Time
	progress := func() {
		wait = min(firstRetryDelay, c.timeout/8)
		retryAt = time.Now().Add(wait)
		deadline = time.Now().Add(c.timeout)
	}
	progress()
	if err := c.send(id, text, 0); err != nil {
		return nil, err
	}
	for !r.complete() {
		if err := c.conn.SetReadDeadline(retryAt); err != nil {
			return nil, err
		}
		n, err := c.conn.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) && time.Now().Before(deadline) {
			wait *= 2
			retryAt = time.Now().Add(min(wait, time.Until(deadline)))
			n = 0
			err = c.send(id, text, r.through)
		}
		if err != nil {
			return nil, err
		}
		p, ok := parsePacket(buffer[:n])
		if !ok || p.id != id {
			continue
		}
		switch p.option {
		case optionRefused:
			return nil, &wire.Refusal{Text: "REFUSED"}
		case optionRedirect, optionRedirectWait:
			return nil, wire.Violation("the Prospero server redirects to another address")
		}
		if r.add(p) {
			progress()
		}
		if r.size > maxResponseSize {
			return nil, wire.Violationf("the Prospero response is longer than %d MiB", maxResponseSize>>20)
		}
		if p.flags&flagAcknowledge != 0 {
			if err := c.send(id, "", r.through); err != nil {
				return nil, err
			}
		}
	}
	return r.join(), nil
}
