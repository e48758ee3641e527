// Package wire holds what the protocol packages below it share. Each of those
// speaks one protocol over a connection that it is given, and leaves dialing,
// deadlines and cancellation to the connection's owner.
//
// They fail in four ways, besides passing on the connection's own errors: a
// [*Refusal] is the server saying no, a [Violation] is a reply that breaks the
// protocol or a limit, an [Unsendable] is a request that cannot be put on the
// wire, and [io.ErrUnexpectedEOF] is a reply that was cut short.
package wire

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// A Refusal is a server's negative answer, in its own code and words.
type Refusal struct {
	Code int // 0 if the protocol has no numeric codes
	Text string
}

func (r *Refusal) Error() string {
	if r.Code == 0 {
		return r.Text
	}
	return strings.TrimSpace(fmt.Sprintf("%d %s", r.Code, r.Text))
}

// Refused returns the refusal in err, or nil if there is none.
func Refused(err error) *Refusal {
	r, _ := errors.AsType[*Refusal](err)
	return r
}

// A Violation says how a reply breaks its protocol or passes a limit.
type Violation string

func (v Violation) Error() string { return string(v) }

// Violationf formats a [Violation].
func Violationf(format string, args ...any) error {
	return Violation(fmt.Sprintf(format, args...))
}

// Unexpected returns the violation for a reply that is not what the named
// protocol calls for, quoting its start.
func Unexpected(protocol, reply string) error {
	return Violationf("the reply is not %s: %.40q", protocol, reply)
}

// An Unsendable says why a request cannot be expressed in its protocol.
type Unsendable string

func (u Unsendable) Error() string { return string(u) }

// Required turns the end of input into [io.ErrUnexpectedEOF], for places where
// more has to follow.
func Required(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
