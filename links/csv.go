package links

import (
	"bytes"
	"unicode"

	"github.com/wend/wend/internal/text/delimited"
	"github.com/wend/wend/internal/text/patterns"
)

// A table's separator is guessed from its rows, because spreadsheets in many
// locales write ";" in files named .csv.

func readCSV(b *builder, body []byte, charset string) error {
	b.readTable(decodeText(body, charset), ',')
	return nil
}

func readTSV(b *builder, body []byte, charset string) error {
	b.readTable(decodeText(body, charset), '\t')
	return nil
}

func (b *builder) readTable(text []byte, usual byte) {
	b.source = text
	separator, ok := declaredSeparator(text)
	if !ok {
		separator = guessSeparator(text, usual)
	}
	b.separator = separator
	for c := range delimited.Cells(text, separator) {
		value := bytes.TrimLeftFunc(text[c.Start:c.End], unicode.IsSpace)
		start := c.End - len(value)
		value = bytes.TrimSpace(value)
		if !isOneURL(value) {
			b.scanTextPart(text, start, c.End)
			continue
		}
		if c.Quoted {
			value = bytes.ReplaceAll(value, []byte(`""`), []byte(`"`))
		}
		b.addBare(value, start)
	}
}

// declaredSeparator reads the "sep=;" line that Excel understands.
func declaredSeparator(text []byte) (byte, bool) {
	end, _ := lineEnd(text, 0)
	line := bytes.Trim(text[:end], `"`)
	if len(line) > len("sep=") && hasPrefixFold(line, "sep=") {
		return line[len("sep=")], true
	}
	return 0, false
}

// startsWithURL returns the end of the URL that s starts with, or 0.
func startsWithURL(s []byte) int {
	at := len(schemeOf(s[:min(len(s), 16)]))
	if hasPrefixFold(s, "www.") {
		at = len("www")
	}
	if at > 0 {
		if start, end := bareURL(s, at); start == 0 {
			return end
		}
	}
	return 0
}

// spacedFileURL matches a URL with spaces in its path, as document stores export
// them, and not a URL that a remark follows.
var spacedFileURL = patterns.Lazy(`^\w+://[^\s/]+/(?:[^\s?#<>]*/)?[\pL\pN_-]+ [\pL\pN ()/&+_.-]*[\pL\pN)]\.[a-zA-Z]\w{1,3}$`)

// isOneURL reports a cell that holds a URL and nothing else. It is taken as it
// is, since its last character cannot belong to a sentence.
func isOneURL(value []byte) bool {
	end := startsWithURL(value)
	if end == 0 || bytes.ContainsAny(value, " \t\r\n<>") && !spacedFileURL().Match(value) {
		return false
	}
	return !bytes.Contains(value[end:], []byte("://")) && !bytes.ContainsFunc(value[end:], func(r rune) bool { return r > 0x7f && endsURL(r) })
}

// noSeparator reads a table of one column, in which a comma needs no quotes.
const noSeparator = 0

func guessSeparator(text []byte, usual byte) byte {
	sample := text[:min(len(text), indexFrom(text, 0, "://")+256<<10)]
	best, bestScore := byte(noSeparator), 0
	for _, candidate := range []byte{usual, '\t', ',', ';', '|'} {
		if score := measureTable(sample, candidate).score(candidate == usual); score > bestScore {
			best, bestScore = candidate, score
		}
	}
	return best
}

// isTable reports text in which every row with a URL has as many cells as the
// header, and some cell starts with one. The last row may be cut short.
func isTable(head []byte) bool {
	head = head[:bytes.LastIndexAny(head, "\r\n")+1]
	shape := measureTable(head, guessSeparator(head, ','))
	return shape.leading > 0 && shape.widths[shape.header] == shape.rows
}

// A tableShape is how the rows that hold URLs look under one separator. Title
// rows, notes and empty rows hold none, and so do not count.
type tableShape struct {
	rows, split int         // rows with a URL, and those with several cells
	widths      map[int]int // rows by their number of cells
	header      int         // cells in the row above the first URL, or 0
	leading     int         // cells that start with a URL
	// certainRows counts the rows whose separator cannot be a part of a URL, because
	// it comes before the URL or beside a quote, or is a tab.
	certainRows int
	// mergedCells counts the cells that seem to hold another separator.
	mergedCells int
}

// A rowShape is how one row looks under one separator.
type rowShape struct {
	width           int
	hasText, hasURL bool
	certain         bool // its separator cannot be a part of a URL
}

// straySemicolon matches a semicolon that is neither prose nor a URL's ";name=value".
var straySemicolon = patterns.Lazy(`;(?:[^\s=;][^=;]*)?(?:;|$)`)

func measureTable(text []byte, separator byte) tableShape {
	shape := tableShape{widths: map[int]int{}}
	var row rowShape
	for c := range delimited.Cells(text, separator) {
		value := bytes.TrimSpace(text[c.Start:c.End])
		row.width++
		row.hasText = row.hasText || len(value) > 0
		at := bytes.Index(value, []byte("://"))
		if starts := startsWithURL(value) > 0; starts || at >= 0 {
			row.hasURL = true
			row.certain = row.certain || starts && row.width > 1 || separator == '\t'
			if starts {
				shape.leading++
			} else if !c.Quoted && bytes.ContainsAny(value[:at], ",;|\t\"") {
				shape.mergedCells++
			}
		}
		row.certain = row.certain || c.Quoted
		if !c.Quoted && bytes.IndexByte(value, ';') >= 0 && straySemicolon().Match(value) {
			shape.mergedCells++
		}
		if !c.EndsRow {
			continue
		}
		if row.hasURL {
			shape.addRow(row)
		} else if row.hasText && shape.rows == 0 {
			shape.header = row.width
		}
		row = rowShape{}
	}
	return shape
}

func (s *tableShape) addRow(row rowShape) {
	s.rows++
	if row.width > 1 {
		s.split++
		s.widths[row.width]++
		if row.certain {
			s.certainRows++
		}
	}
}

// score is higher the better a separator explains the table, and 0 if it is
// more likely to be a character in the URLs.
func (s tableShape) score(usual bool) int {
	regular := 0
	for _, rows := range s.widths {
		regular = max(regular, rows)
	}
	inHeader := s.widths[s.header] > 0
	switch {
	case s.split == 0:
		return 0
	case s.certainRows > 0 || inHeader:
	case usual && (s.header != 1 || s.split == s.rows):
	case s.split == s.rows && s.header != 1, regular == s.rows && s.rows > 1:
	default:
		return 0
	}
	score := 2*regular + s.certainRows - s.mergedCells
	if inHeader {
		score += s.widths[s.header]
	}
	return max(score, 1)
}
