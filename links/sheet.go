package links

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// maxCells bounds the cells with content in one sheet.
const maxCells = 5_000_000

// A cellAddress counts from 1.
type cellAddress struct{ row, column int32 }

func parseCellAddress(s string) (at cellAddress) {
	s, _, _ = strings.Cut(strings.ReplaceAll(s, "$", ""), ":")
	for n := 0; n < 3 && s != "" && s[0] >= 'A' && s[0] <= 'Z'; n++ {
		at.column, s = at.column*26+int32(s[0]-'A'+1), s[1:]
	}
	row, _ := strconv.ParseInt(s, 10, 32) // 0 is no row
	at.row = int32(row)
	return at
}

func (at cellAddress) String() string {
	letters := ""
	for n := at.column; n > 0; n = (n - 1) / 26 {
		letters = string('A'+(n-1)%26) + letters
	}
	return letters + strconv.Itoa(int(at.row))
}

// A cellFormula calls HYPERLINK. Cells may share one, which was written for its origin.
type cellFormula struct {
	text   string
	origin cellAddress
}

// A sheet is one table of Excel or OpenDocument. It is held whole, as a formula
// may name any cell, and Excel lists hyperlinks after the cells.
type sheet struct {
	name       string
	values     map[cellAddress]string
	formulas   map[cellAddress]cellFormula
	hyperlinks map[cellAddress][]passageLink
	unknown    map[cellAddress]bool // formulas that have failed, or whose result was not saved
	full       bool
}

func newSheet(name string) *sheet {
	return &sheet{
		name: name, values: map[cellAddress]string{}, formulas: map[cellAddress]cellFormula{},
		hyperlinks: map[cellAddress][]passageLink{}, unknown: map[cellAddress]bool{},
	}
}

// A cell is what a reader found at one address.
type cell struct {
	value   string
	formula cellFormula
	unknown bool
}

func (s *sheet) set(at cellAddress, c cell) {
	if len(s.values) >= maxCells {
		s.full = true
	} else if c != (cell{}) {
		s.values[at] = c.value
		if c.formula.text != "" {
			s.formulas[at] = c.formula
		}
		if c.unknown {
			s.unknown[at] = true
		}
	}
}

// addSheet adds a sheet's links, row by row.
func (z *zipped) addSheet(s *sheet) error {
	z.truncated = z.truncated || s.full
	cells := slices.AppendSeq(slices.Collect(maps.Keys(s.formulas)), maps.Keys(s.hyperlinks))
	for at, value := range s.values {
		// Many cells may share one long string, which is stored only once.
		if err := z.spend(uint64(len(value)+len(s.formulas[at].text)) / 4); err != nil {
			return err
		}
		if strings.Contains(value, ":") || strings.Contains(value, "ww.") || strings.Contains(value, "WW.") {
			cells = append(cells, at)
		}
	}
	slices.SortFunc(cells, func(a, b cellAddress) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.column, b.column)) })
	for _, at := range slices.Compact(cells) {
		first := len(z.links)
		z.addCell(s, at)
		z.placeFrom(first, s.name+"!"+at.String())
	}
	return nil
}

func (z *zipped) addCell(s *sheet, at cellAddress) {
	value := s.values[at]
	for _, l := range s.hyperlinks[at] {
		z.addWithText(l.ref, cmp.Or(string(l.text), value), 0, l.kind)
	}
	if f, found := s.formulas[at]; found {
		switch ref, known := s.evaluate(f, at); {
		case !known && isOneURL([]byte(value)): // without a label, the saved result is the address
			z.scanValue([]byte(value))
		case !known:
			z.addUnknown(value, 0)
		case ref != "" && ref[0] != '#':
			z.addWithText(ref, value, 0, Anchor)
		}
		return
	}
	// A text that is one URL only labels the cell's hyperlink.
	if len(s.hyperlinks[at]) == 0 || !isOneURL(trimSpace([]byte(value))) {
		z.scanValue([]byte(value))
	}
}

var (
	hyperlinkCall = patterns.Lazy(`(?i)\bHYPERLINK\s*\(`)
	concatenation = patterns.Lazy(`(?i)^\s*(?:_xlfn\.|COM\.MICROSOFT\.)?CONCAT(?:ENATE)?\s*\(`)
	// formulaTerm is a string, or a cell as either format spells it, and what follows that.
	formulaTerm = patterns.Lazy(`^\s*(?:"((?:[^"]|"")*)"|(?:\[\.)?((\$?)[A-Z]{1,3}(\$?)\d+)\]?)\s*([&,;)])`)
)

// hyperlinkFormula returns the zero value for a formula that does not call HYPERLINK.
func hyperlinkFormula(text string, origin cellAddress) cellFormula {
	if call := hyperlinkCall().FindStringIndex(text); call != nil {
		return cellFormula{text[call[1]-1:], origin}
	}
	return cellFormula{}
}

// evaluate works out HYPERLINK's first argument, if that only joins strings and
// cells of the same sheet.
func (s *sheet) evaluate(f cellFormula, at cellAddress) (ref string, known bool) {
	var joined strings.Builder
	rest := f.text[len("("):]
	call := concatenation().FindString(rest)
	for rest = rest[len(call):]; joined.Len() <= maxBase; {
		m := formulaTerm().FindStringSubmatch(rest)
		if m == nil {
			break
		}
		joined.WriteString(strings.ReplaceAll(m[1], `""`, `"`))
		if m[2] != "" {
			named := parseCellAddress(m[2])
			if m[3] == "" {
				named.column += at.column - f.origin.column
			}
			if m[4] == "" {
				named.row += at.row - f.origin.row
			}
			if s.unknown[named] {
				break
			}
			joined.WriteString(s.values[named])
		}
		rest = rest[len(m[0]):]
		switch {
		case call == "" && m[5] != "&":
			return strings.TrimSpace(joined.String()), true
		case m[5] == ")": // what follows the call is read as though an empty string stood for it
			call, rest = "", `""`+rest
		}
	}
	return "", false
}
