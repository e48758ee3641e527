package annotate

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A cell counts from 0.
type cell struct {
	sheet       string
	row, column int
}

// cellAt reads a place such as "Sheet1!B7". A drawing or a note is in no cell.
func cellAt(place string) (cell, bool) {
	at := strings.LastIndexByte(place, '!')
	column, row, err := excelize.CellNameToCoordinates(place[at+1:])
	return cell{place[:max(at, 0)], row - 1, column - 1}, at > 0 && err == nil
}

// annotateWorkbook adds the columns to each sheet that has links.
func annotateWorkbook(content []byte, findings []finding) ([]byte, error) {
	doc, err := links.Parse(content, weburl.URL{}, format.Excel) // which bounds its size
	if err != nil {
		return nil, err
	}
	linked := map[string][]cell{}
	for _, l := range doc.Links {
		if c, isCell := cellAt(doc.Place(l)); isCell {
			linked[c.sheet] = append(linked[c.sheet], c)
		}
	}
	book, err := excelize.OpenReader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	defer book.Close()
	for _, sheet := range slices.Sorted(maps.Keys(linked)) {
		if err := annotateSheet(book, sheet, linked[sheet], findings); err != nil {
			return nil, err
		}
	}
	out, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// annotateSheet is given the cells that hold links, row by row.
func annotateSheet(book *excelize.File, sheet string, linked []cell, findings []finding) error {
	values, err := book.GetRows(sheet, excelize.Options{RawCellValue: true})
	if err != nil {
		return err
	}
	header, width := layout(values, func(i int) bool { return i >= linked[0].row })
	wasAnnotated := header >= 0 && slices.Equal(values[header][min(width, len(values[header])):], columns)
	rows := map[int]*row{}
	for _, c := range linked {
		if rows[c.row] == nil {
			rows[c.row] = new(row)
		}
		if !wasAnnotated || c.column < width {
			rows[c.row].links++
			width = max(width, c.column+1) // a hyperlink may be on an empty cell
		}
	}
	for _, f := range findings {
		if c, isCell := cellAt(f.Place); isCell && c.sheet == sheet && c.column < width && rows[c.row] != nil {
			rows[c.row].findings = append(rows[c.row].findings, f)
		}
	}
	set := func(row int, cells []string) {
		if name, nameErr := excelize.CoordinatesToCellName(width+1, row+1); err == nil {
			err = nameErr
			if err == nil {
				err = book.SetSheetRow(sheet, name, &cells)
			}
		}
	}
	if header >= 0 {
		set(header, columns)
	}
	for _, i := range slices.Sorted(maps.Keys(rows)) {
		set(i, rows[i].cells())
	}
	return err
}
