package ascii

import (
	"strconv"
	"testing"
	"unicode"
)

func TestEveryByte(t *testing.T) {
	for i := range 256 {
		c, s, within := byte(i), string([]byte{byte(i)}), i <= unicode.MaxASCII
		value, err := strconv.ParseUint(s, 16, 8)
		if err != nil {
			value = NotHex
		}
		if IsLetter(c) != (within && unicode.IsLetter(rune(c))) || IsDigit(c) != (value < 10) || Only("a"+s) != within ||
			HexValue(c) != byte(value) || IsHex(c) != (err == nil) || HasEscape("%a"+s) != (err == nil) {
			t.Errorf("%q is classed wrongly", c)
		}
	}
}
