// Package z3950 is a Z39.50 client that can initialize, search and present
// (ANSI/NISO Z39.50-2003).
package z3950

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// The kinds of message.
const (
	initRequest     = specific | 20
	initResponse    = specific | 21
	searchRequest   = specific | 22
	searchResponse  = specific | 23
	presentRequest  = specific | 24
	presentResponse = specific | 25
	closeMessage    = specific | 48
)

// firstChoice is the tag [0], which the first alternative of a CHOICE has.
const firstChoice = specific

const resultSet = "default"

// A Conn is an association with a server. The code of a refusal is a Bib-1
// diagnostic, or 0.
type Conn struct {
	// Server is the name and version that the server gives for itself.
	Server string

	w io.Writer
	r *bufio.Reader
}

// Open starts an association on conn. The user may be empty.
func Open(conn io.ReadWriter, user, password string) (*Conn, error) {
	c := &Conn{w: conn, r: bufio.NewReader(conn)}
	var authentication []byte
	if user != "" {
		authentication = constructed(specific|7, constructed(tagSequence, octets(specific|1, user), octets(specific|2, password)))
	}
	reply, err := c.exchange(initResponse, constructed(initRequest,
		octets(specific|3, "\x05\xe0"),        // protocolVersion: 1, 2 and 3
		octets(specific|4, "\x06\xc0"),        // options: search and present
		integer(specific|5, maxMessageSize/4), // preferredMessageSize
		integer(specific|6, maxMessageSize/2), // exceptionalRecordSize
		authentication,
		octets(specific|111, "wend"), // implementationName
	))
	if err != nil {
		return nil, err
	}
	if reply.child(specific|12).number() == 0 { // result
		return nil, &wire.Refusal{Code: CodeRejected, Text: "the server rejects the session"}
	}
	c.Server = strings.TrimSpace(fmt.Sprintf("%s %s", reply.child(specific|111).bytes(), reply.child(specific|112).bytes()))
	return c, nil
}

// An Index is what a search looks in.
type Index int

// The indexes, numbered as Bib-1 use attributes.
const (
	AnyWord    Index = 1016
	DocumentID Index = 1032 // the known-item search of RFC 2056
)

// Search looks a term up and returns the number of records found.
func (c *Conn) Search(databases []string, index Index, term string) (int, error) {
	var names [][]byte
	for _, name := range databases {
		names = append(names, octets(specific|105, name))
	}
	attribute := func(kind, value int) []byte {
		return constructed(tagSequence, integer(specific|120, kind), integer(specific|121, value))
	}
	attributes := attribute(1, int(index))
	if index == DocumentID {
		attributes = append(attributes, attribute(4, 104)...) // structure: URx
	}
	operand := constructed(specific|102, constructed(specific|44, attributes), octets(specific|45, term))
	reply, err := c.exchange(searchResponse, constructed(searchRequest,
		integer(specific|13, 0), // smallSetUpperBound: send no records yet
		integer(specific|14, 1), // largeSetLowerBound
		integer(specific|15, 0), // mediumSetPresentNumber
		integer(specific|16, 1), // replaceIndicator
		octets(specific|17, resultSet),
		constructed(specific|18, names...),
		constructed(specific|21, constructed(specific|1, objectID(tagOID, 3, 1), constructed(firstChoice, operand))),
	))
	if err != nil {
		return 0, err
	}
	if reply.child(specific|22).number() == 0 { // searchStatus
		return 0, cmp.Or(diagnosticIn(reply), &wire.Refusal{Text: "the search failed"})
	}
	return reply.child(specific | 23).number(), nil // resultCount
}

// A Record is one result of a search.
type Record struct {
	Syntax Syntax
	Data   []byte
	// Refusal says why the server withholds this one record, if it does.
	Refusal *wire.Refusal
}

// Present returns from 1 to count records of the last search, starting with
// number first. The element set may be empty, and the syntax 0.
func (c *Conn) Present(first, count int, elementSet string, syntax Syntax) ([]Record, error) {
	var composition, preferred []byte
	if elementSet != "" {
		composition = constructed(specific|19, octets(firstChoice, elementSet))
	}
	if syntax != 0 {
		preferred = objectID(specific|104, syntax.arcs()...)
	}
	reply, err := c.exchange(presentResponse, constructed(presentRequest,
		octets(specific|31, resultSet), integer(specific|30, first), integer(specific|29, count), composition, preferred))
	if err != nil {
		return nil, err
	}
	entries := reply.child(specific | 28).all() // responseRecords
	if len(entries) == 0 {
		return nil, cmp.Or(diagnosticIn(reply), &wire.Refusal{Text: "the server sent no record"})
	}
	records := make([]Record, min(len(entries), count))
	for i := range records {
		if records[i], err = readRecord(entries[i].child(specific | 1)); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func readRecord(choice *element) (Record, error) {
	if surrogate := choice.child(specific|2, tagSequence); surrogate != nil {
		return Record{Refusal: readDiagnostic(surrogate)}, nil
	}
	external := choice.child(specific|1, tagExternal)
	syntax := syntaxOf(external.child(tagOID).oid())
	if data := external.child(specific | 1); data != nil { // octet-aligned
		return Record{Syntax: syntax, Data: data.bytes()}, nil
	}
	if text := external.child(firstChoice); text != nil && syntax == SUTRS { // single-ASN1-type
		return Record{Syntax: syntax, Data: text.bytes()}, nil
	}
	return Record{}, wire.Violation("the Z39.50 record is not MARC, SUTRS or XML")
}

func (c *Conn) exchange(want tag, request []byte) (*element, error) {
	if _, err := c.w.Write(request); err != nil {
		return nil, err
	}
	first, err := c.r.Peek(1)
	if err != nil {
		return nil, wire.Required(err)
	}
	if first[0]&0xe0 != 0xa0 { // every message is context-specific and constructed
		arrived, _ := c.r.Peek(c.r.Buffered())
		return nil, wire.Unexpected("Z39.50", string(arrived))
	}
	reply, err := (&decoder{r: c.r}).element(0)
	switch {
	case err != nil:
		return nil, err
	case reply.tag == closeMessage:
		return nil, &wire.Refusal{Text: strings.TrimSpace("the server closed the session " + string(reply.child(specific|3).bytes()))}
	case reply.tag != want:
		return nil, wire.Violationf("unexpected Z39.50 message %d", reply.tag&^specific)
	}
	return reply, nil
}
