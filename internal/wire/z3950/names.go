package z3950

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// A Syntax is a format of records: its number under 1.2.840.10003.5.
type Syntax int

// The syntaxes that have names here. Every number below 100 is a kind of MARC.
const (
	UNIMARC Syntax = 1
	MARC21  Syntax = 10
	UKMARC  Syntax = 11
	SUTRS   Syntax = 101
	XML     Syntax = 109
)

// SyntaxNamed returns the syntax that a URL names, or 0.
func SyntaxNamed(name string) Syntax {
	switch strings.ToLower(name) {
	case "marc", "usmarc", "marc21":
		return MARC21
	case "unimarc":
		return UNIMARC
	case "ukmarc":
		return UKMARC
	case "sutrs":
		return SUTRS
	case "xml", "text-xml", "marcxml":
		return XML
	}
	return syntaxOf(name)
}

// IsMARC reports whether records in this syntax are laid out as ISO 2709 says.
func (s Syntax) IsMARC() bool { return s > 0 && s < 100 }

func (s Syntax) arcs() []int {
	if s == XML {
		return []int{5, int(XML), 10} // text/xml, among the MIME types
	}
	return []int{5, int(s)}
}

func syntaxOf(oid string) Syntax {
	rest, ok := strings.CutPrefix(oid, "1.2.840.10003.5.")
	if rest == "109.10" || rest == "109.11" {
		rest = "109"
	}
	n, err := strconv.ParseUint(rest, 10, 16)
	if !ok || err != nil {
		return 0
	}
	return Syntax(n)
}

// The Bib-1 diagnostics that callers tell apart.
const (
	CodeTemporary      = 2
	CodeOutOfRange     = 13
	CodeUnavailable    = 109
	CodeNoSuchDatabase = 235
	CodeDatabaseDenied = 236
	CodeRejected       = 1014
)

// diagnosticIn returns the diagnostic that stands for a whole reply, or nil.
func diagnosticIn(reply *element) *wire.Refusal {
	if one := reply.child(specific | 130); one != nil { // nonSurrogateDiagnostic
		return readDiagnostic(one)
	}
	if first := reply.child(specific|205, tagSequence); first != nil { // multipleNonSurDiagnostics
		return readDiagnostic(first)
	}
	return nil
}

// readDiagnostic reads a diagnostic set, a condition and optional details.
func readDiagnostic(e *element) *wire.Refusal {
	r := &wire.Refusal{Code: e.child(tagInteger).number()}
	r.Text = describe(r.Code)
	if parts := e.all(); len(parts) > 2 && len(parts[2].bytes()) > 0 {
		r.Text = fmt.Sprintf("%s: %s", r.Text, parts[2].bytes())
	}
	return r
}

// describe gives words for the commoner conditions, since servers send none.
func describe(code int) string {
	switch code {
	case 1:
		return "permanent system error"
	case CodeTemporary:
		return "temporary system error"
	case 3:
		return "unsupported search"
	case CodeOutOfRange:
		return "no such record"
	case 14:
		return "error in presenting records"
	case 25:
		return "unsupported element set"
	case CodeUnavailable:
		return "database unavailable"
	case 114:
		return "unsupported use attribute"
	case 118:
		return "unsupported structure attribute"
	case CodeNoSuchDatabase:
		return "no such database"
	case CodeDatabaseDenied:
		return "access to the database denied"
	case 227, 238, 239:
		return "record not available in that syntax"
	}
	return "Bib-1 diagnostic"
}
