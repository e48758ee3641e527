// Package wais is a WAIS client. The protocol is Z39.50-1988 with additions,
// as freeWAIS speaks it, and shares nothing with later Z39.50 but its port.
package wais

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/wire"
)

// MaxHits is the most documents that a search asks for.
const MaxHits = 40

// pieceSize is how much of a document one request asks for.
const pieceSize = 10000

const (
	typeSearch         = 22
	typeSearchResponse = 23
)

const (
	tagReference  = 2
	tagResultSet  = 17
	tagDatabase   = 18
	tagElementSet = 19
	tagQueryType  = 20
	tagQuery      = 21
	tagDiagnostic = 28
	tagAttributes = 44
	tagTerm       = 45
	tagOperator   = 46
	tagUserInfo   = 99
	tagWords      = 106
	tagDateRule   = 111
	tagMaxHits    = 114
	tagDocumentID = 116
	tagScore      = 118
	tagSize       = 120
	tagHeadline   = 123
	tagText       = 127
	tagTypes      = 132
	tagType       = 133
	tagHit        = 150
	tagPiece      = 153
)

// A Hit is a document that a search found.
type Hit struct {
	ID       string // opaque bytes
	Type     string // such as TEXT or HTML
	Headline string
	Score    int64
	Size     int64
}

// Search looks words up in a database. With none, servers answer with the
// database's description and catalogue. The text of a refusal starts with the
// server's two-character code.
func Search(conn io.ReadWriter, database, words string) ([]Hit, error) {
	head := searchHead(30, 5000, 30, "", database, "3")
	query := appendField(nil, tagWords, words)
	query = appendField(query, tagDateRule, "\x01") // dates do not matter
	query = appendField(query, tagMaxHits, []byte{MaxHits})
	records, refusal, err := exchange(conn, head, appendField(nil, tagUserInfo, query), tagHit)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 && refusal != nil {
		return nil, refusal
	}
	hits := make([]Hit, len(records))
	for i, record := range records {
		if hits[i], err = readHit(record); err != nil {
			return nil, err
		}
	}
	return hits, nil
}

func readHit(record []field) (Hit, error) {
	hit := Hit{Type: "TEXT"}
	for _, f := range record {
		switch f.tag {
		case tagDocumentID:
			hit.ID = string(f.value)
		case tagHeadline:
			hit.Headline = string(f.value)
		case tagScore:
			hit.Score = f.number()
		case tagSize:
			hit.Size = f.number()
		case tagTypes:
			types, err := splitFields(f.value)
			if err != nil {
				return Hit{}, err
			}
			if len(types) > 0 && types[0].tag == tagType && len(types[0].value) > 0 {
				hit.Type = string(types[0].value)
			}
		}
	}
	return hit, nil
}

// Retrieve starts to read a document, whose size is -1 if it is not known.
func Retrieve(conn io.ReadWriter, database, docType, id string, size int64) (io.Reader, error) {
	var start int64
	next := func() ([]byte, error) {
		end := start + pieceSize
		if size > 0 {
			end = min(end, size)
		}
		records, refusal, err := exchange(conn, retrievalHead(database), retrievalQuery(docType, id, start, end), tagPiece)
		if err != nil {
			return nil, err
		}
		if len(records) == 0 && start == 0 {
			if refusal == nil {
				refusal = &wire.Refusal{Text: "the server sent no document"}
			}
			return nil, refusal
		}
		// "SF" says that the range runs past the document's end.
		if refusal != nil && !strings.HasPrefix(refusal.Text, "SF") {
			return nil, refusal
		}
		var piece []byte
		for _, record := range records {
			for _, f := range record {
				if f.tag == tagText {
					piece = append(piece, f.value...)
				}
			}
		}
		start += int64(len(piece))
		if refusal != nil || start < end || size > 0 && start >= size {
			return piece, io.EOF
		}
		return piece, nil
	}
	return wire.StartPieces(next)
}

func searchHead(smallSet, largeSet, mediumSet int, resultSet, database, queryType string) []byte {
	head := []byte{typeSearch}
	for _, n := range []int{smallSet, largeSet, mediumSet} {
		head = append(head, byte(n>>16), byte(n>>8), byte(n))
	}
	head = append(head, 1) // replace the result set
	head = appendField(head, tagResultSet, resultSet)
	head = appendField(head, tagDatabase, database)
	return appendField(head, tagQueryType, queryType)
}

// retrievalHead has the arbitrary values of the original client, which every
// server accepts.
func retrievalHead(database string) []byte {
	head := searchHead(10, 16, 15, "FOO", database, "1")
	head = appendField(head, tagElementSet, " \x1fDocument Text")
	return appendField(head, tagReference, "3")
}

// retrievalQuery says in postfix: this id, and this type, and bytes from start,
// and before end.
func retrievalQuery(docType, id string, start, end int64) []byte {
	var query []byte
	for i, term := range [][2]string{
		{"un re", id},
		{"wt re", docType},
		{"wb ro", strconv.FormatInt(start, 10)},
		{"wb rl", strconv.FormatInt(end, 10)},
	} {
		query = appendField(query, tagAttributes, term[0]+" ig ig ig ig")
		query = appendField(query, tagTerm, term[1])
		if i > 0 {
			query = appendField(query, tagOperator, "a")
		}
	}
	return appendField(nil, tagQuery, query)
}

// exchange sends a search, and returns the records of one kind in the response
// and its first diagnostic. The counts and status in a response's head are not
// reliable.
func exchange(conn io.ReadWriter, head, tail []byte, kind int) (records [][]field, refusal *wire.Refusal, err error) {
	if err := writeMessage(conn, head, tail); err != nil {
		return nil, nil, err
	}
	if head, tail, err = readMessage(conn); err != nil {
		return nil, nil, err
	}
	if len(head) == 0 || head[0] != typeSearchResponse {
		return nil, nil, wire.Violation("the reply is not a WAIS search response")
	}
	fields, err := splitFields(tail)
	if i := slices.IndexFunc(fields, func(f field) bool { return f.tag == tagUserInfo }); i >= 0 {
		fields, err = splitFields(fields[i].value)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, f := range fields {
		switch {
		case f.tag == kind:
			record, err := splitFields(f.value)
			if err != nil {
				return nil, nil, err
			}
			records = append(records, record)
		case f.tag == tagDiagnostic && refusal == nil && len(f.value) >= 3: // a code, words and a flag
			refusal = &wire.Refusal{Text: string(f.value[:2]) + " " + string(f.value[2:len(f.value)-1])}
		}
	}
	return records, refusal, nil
}

// ReadPath reads the part of a document's URL that follows its type. That is
// the document's id (RFC 4156), or in URLs made by Lynx and the CERN library
// its size and the id's fields, as in "79/1=host;2=database;". The size is -1
// if it is not given. unescape undoes percent-encoding.
func ReadPath(path string, unescape func(string) string) (id string, size int64) {
	digits, items, _ := strings.Cut(path, "/")
	size, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || size < 0 || items == "" {
		size = -1
		items = path
	}
	var fields []byte
	for item := range strings.SplitSeq(strings.TrimSuffix(items, ";"), ";") {
		number, value, ok := strings.Cut(item, "=")
		tag, err := strconv.ParseUint(number, 10, 7)
		if !ok || err != nil {
			return unescape(items), size
		}
		fields = appendField(fields, int(tag), unescape(value))
	}
	return string(fields), size
}
