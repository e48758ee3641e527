package graphfile

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// parseWeight reads a number as a program or a spreadsheet writes it. An empty
// cell is 1, and a word for a missing value is NaN. With decimalComma, "1,234"
// is a fraction and "1.234" is a thousand and more; without, it is the reverse.
func parseWeight(cell string, decimalComma bool) (weight float64, ok bool) {
	if cell == "" {
		return 1, true
	}
	if cell[0] == '{' {
		return parseAttributes(cell)
	}
	if !decimalComma {
		if weight, err := strconv.ParseFloat(cell, 64); err == nil {
			return weight, true
		}
	}
	switch strings.ToLower(cell) {
	case "na", "n/a", "#n/a", "null", "none", "-", "?":
		return math.NaN(), true
	}
	cell = strings.Map(plainDigit, cell)
	grouping := ","
	if decimalComma {
		grouping = "."
	}
	comma, point := strings.LastIndex(cell, ","), strings.LastIndex(cell, ".")
	switch {
	case comma >= 0 && point >= 0:
		cell = strings.ReplaceAll(cell, string(cell[min(comma, point)]), "")
	case isGrouped(cell, grouping):
		cell = strings.ReplaceAll(cell, grouping, "")
	}
	weight, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return weight, err == nil || errors.Is(err, strconv.ErrRange)
}

// plainDigit drops what a spreadsheet's formats add to a number.
func plainDigit(r rune) rune {
	switch {
	case r == '−':
		return '-'
	case r == '\'' || r == '’' || r == '%' || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r):
		return -1
	}
	return r
}

// isGrouped reports whether a mark could stand between a number's thousands.
func isGrouped(number, mark string) bool {
	first, rest, found := strings.Cut(strings.TrimPrefix(number, "-"), mark)
	if !found || first == "" || len(first) > 3 || first[0] == '0' || strings.Trim(number, "-0123456789"+mark) != "" {
		return false
	}
	for group := range strings.SplitSeq(rest, mark) {
		if len(group) != 3 {
			return false
		}
	}
	return true
}

// showsDecimalComma reports whether a number can be read only with a decimal comma.
func showsDecimalComma(cell string) bool {
	return isNumber(cell) && cell[0] != '{' && strings.LastIndex(cell, ",") > strings.LastIndex(cell, ".") &&
		!isGrouped(strings.Map(plainDigit, cell), ",")
}

// isNumber reports whether a cell can be a weight, and is not empty.
func isNumber(cell string) bool {
	_, ok := parseWeight(cell, false)
	return ok && cell != ""
}

// parseAttributes finds the weight in what networkx writes, such as {'weight': 2.5}.
func parseAttributes(cell string) (weight float64, ok bool) {
	_, value, found := strings.Cut(cell, "'weight':")
	if !found {
		return 1, strings.HasSuffix(cell, "}")
	}
	value, _, _ = strings.Cut(value, ",")
	weight, err := strconv.ParseFloat(strings.Trim(value, " '}"), 64)
	return weight, err == nil
}
