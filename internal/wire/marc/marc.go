// Package marc makes library catalogue records in the layout of ISO 2709 readable.
package marc

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/wend/wend/internal/wire"
)

const (
	leaderSize = 24
	entrySize  = 12 // a tag, a length and a start, in 3, 4 and 5 digits

	fieldEnd      = "\x1e"
	subfieldStart = "\x1f"

	errMalformed = wire.Violation("the MARC record is malformed")
)

// Text returns a record's leader and then a line for each field, such as
//
//	245 10 $a How to program a computer
func Text(record []byte) (string, error) {
	s := string(record)
	if len(s) < leaderSize {
		return "", errMalformed
	}
	directory, data, ok := strings.Cut(s[leaderSize:], fieldEnd)
	if !ok || len(directory)%entrySize != 0 {
		return "", errMalformed
	}
	var text strings.Builder
	text.WriteString(s[:leaderSize] + "\n")
	for unread := len(data); directory != ""; directory = directory[entrySize:] {
		size, sizeErr := strconv.ParseUint(directory[3:7], 10, 16)
		start, startErr := strconv.ParseUint(directory[7:entrySize], 10, 32)
		// Fields that overlap could make a small record into a vast text.
		unread -= int(size)
		if sizeErr != nil || startErr != nil || start+size > uint64(len(data)) || unread < 0 {
			return "", errMalformed
		}
		parts := strings.Split(strings.TrimSuffix(data[start:start+size], fieldEnd), subfieldStart)
		fmt.Fprintf(&text, "%s %s", directory[:3], parts[0])
		for _, subfield := range parts[1:] {
			if subfield != "" {
				fmt.Fprintf(&text, " $%s %s", subfield[:1], decode(subfield[1:]))
			}
		}
		text.WriteByte('\n')
	}
	return strings.ToValidUTF8(text.String(), "\ufffd"), nil
}

// ansel is the Latin part of the MARC-8 character set, from 0xa1 to 0xfe.
const ansel = "ŁØĐÞÆŒʹ·♭®±ƠƯʼ\ufffd" + "ʻłøđþæœʺı£ð\ufffdơư\ufffd\ufffd" +
	"°ℓ℗©♯¿¡ß€\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd" +
	"\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd" +
	"\u0309\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030c\u030a\ufe20\ufe21\u0315\u030b\u0310" +
	"\u0327\u0328\u0323\u0324\u0325\u0333\u0332\u0326\u031c\u032e\ufe22\ufe23\ufffd\ufffd\u0313"

// decode reads text that is not UTF-8 as MARC-8, where accents come before
// their letter.
func decode(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	table := []rune(ansel)
	var text, accents []rune
	for _, b := range []byte(s) {
		r := rune(b)
		if b >= 0xa1 && b <= 0xfe {
			r = table[b-0xa1]
		} else if b >= utf8.RuneSelf {
			r = utf8.RuneError
		}
		if b >= 0xe0 {
			accents = append(accents, r)
		} else {
			text = append(append(text, r), accents...)
			accents = nil
		}
	}
	return norm.NFC.String(string(append(text, accents...)))
}
