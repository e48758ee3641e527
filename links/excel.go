package links

import (
	"fmt"
	"strconv"
	"strings"
)

func (z *zipped) readWorkbook(main string, rels relationships) error {
	var tabs []xmlTag
	var book workbook
	err := z.walk(main, xmlVisitor{start: func(t xmlTag) {
		switch t.Name.Local {
		case "sheet":
			tabs = append(tabs, t)
		case "calcPr":
			book.uncalculated = t.get("fullCalcOnLoad") == "1" || t.get("fullCalcOnLoad") == "true"
		}
	}})
	if err != nil {
		return err
	}
	book.shared, err = z.sharedStrings(rels)
	for i := 0; i < len(tabs) && err == nil; i++ {
		if part := rels.of(tabs[i]).target; part != "" || tabs[i].get("state") != "veryHidden" { // a macro module has no part
			err = z.readWorksheet(part, tabs[i].get("name"), book)
		}
	}
	return err
}

// phoneticRuns are the readings of Japanese text, and no part of it.
func phoneticRuns() map[string]bool { return map[string]bool{"rPh": true} }

func (z *zipped) sharedStrings(rels relationships) (shared []string, err error) {
	parts := rels.parts("sharedStrings")
	if len(parts) == 0 {
		return nil, nil
	}
	var value []byte
	err = z.walk(parts[0].target, xmlVisitor{
		skip: phoneticRuns(),
		text: func(parent string, text []byte) {
			if parent == "t" {
				value = append(value, text...)
			}
		},
		end: func(name string) {
			if name == "si" {
				shared, value = append(shared, cellText(value)), value[:0]
			}
		},
	})
	return shared, err
}

// cellText undoes Excel's escape of a carriage return.
func cellText(value []byte) string { return strings.ReplaceAll(string(value), "_x000D_", "\r") }

// A workbook is what its sheets have in common.
type workbook struct {
	shared       []string
	uncalculated bool // it asks for its formulas to be worked out on opening
}

type worksheetReader struct {
	*sheet
	workbook
	rels           relationships
	sharedFormulas map[string]cellFormula
	err            error

	at                     cellAddress
	cellType, formulaIndex string
	value, formula         []byte
}

func (z *zipped) readWorksheet(part, name string, book workbook) error {
	rels, err := z.relationshipsOf(part)
	if err != nil {
		return err
	}
	r := &worksheetReader{sheet: newSheet(name), workbook: book, rels: rels, sharedFormulas: map[string]cellFormula{}}
	if err := z.walk(part, xmlVisitor{start: r.start, end: r.end, text: r.text, skip: phoneticRuns()}); err != nil {
		return err
	}
	if r.err != nil {
		return damagedPart(part, r.err)
	}
	if err := z.addSheet(r.sheet); err != nil {
		return err
	}
	return z.readRelated(rels, name+", ", "drawing", "comments")
}

func (r *worksheetReader) start(t xmlTag) {
	switch t.Name.Local {
	case "row": // rows and cells may leave out their addresses
		r.at = cellAddress{row: max(r.at.row+1, parseCellAddress(t.get("r")).row)}
	case "c":
		r.at.column++
		if address := t.get("r"); address != "" {
			r.at = parseCellAddress(address)
		}
		r.cellType, r.formulaIndex, r.value, r.formula = t.get("t"), "", r.value[:0], r.formula[:0]
	case "f":
		r.formulaIndex = t.get("si")
	case "hyperlink":
		if rel := r.rels.of(t); rel.external {
			if location := t.get("location"); location != "" {
				rel.target += "#" + location
			}
			at := parseCellAddress(t.get("ref"))
			r.hyperlinks[at] = []passageLink{{ref: rel.target}}
		}
	}
}

func (r *worksheetReader) text(parent string, text []byte) {
	switch parent {
	case "v", "t":
		r.value = append(r.value, text...)
	case "f":
		r.formula = append(r.formula, text...)
	}
}

func (r *worksheetReader) end(name string) {
	if name != "c" {
		return
	}
	value := cellText(r.value)
	if r.cellType == "s" && value != "" {
		index, err := strconv.Atoi(value)
		if err != nil || index < 0 || index >= len(r.shared) {
			r.err = fmt.Errorf("the text of cell %v is missing", r.at)
			return
		}
		value = r.shared[index]
	}
	f := r.sharedFormulas[r.formulaIndex]
	if len(r.formula) > 0 {
		f = hyperlinkFormula(string(r.formula), r.at)
	}
	if r.formulaIndex != "" {
		r.sharedFormulas[r.formulaIndex] = f
	}
	r.set(r.at, cell{value, f, r.lacksResult()})
}

// lacksResult reports whether the open cell shows an error, or has a formula that was
// never worked out. Programs that write sheets leave nothing there, or a 0.
func (r *worksheetReader) lacksResult() bool {
	isFormula := len(r.formula) > 0 || r.formulaIndex != ""
	isPlaceholder := r.cellType != "str" && (len(r.value) == 0 || r.uncalculated && string(r.value) == "0")
	return r.cellType == "e" || isFormula && isPlaceholder
}
