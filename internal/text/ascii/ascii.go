// Package ascii classifies single bytes, for the parsers. The standard library
// exports no such tests: those of package unicode also accept non-ASCII letters
// and digits.
package ascii

// NotHex is what HexValue returns for a byte that is no hexadecimal digit.
const NotHex = 16

// IsLetter reports whether c is a letter of either case.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsHex reports whether c is a hexadecimal digit of either case.
func IsHex(c byte) bool { return IsDigit(c) || c|0x20-'a' < 6 }

// HexValue returns a hexadecimal digit's value, or NotHex.
func HexValue(c byte) byte {
	if IsDigit(c) {
		return c - '0'
	}
	if n := c | 0x20 - 'a'; n < 6 {
		return n + 10
	}
	return NotHex
}

// HasEscape reports whether s starts with "%" and two hexadecimal digits.
func HasEscape(s string) bool { return len(s) >= 3 && s[0] == '%' && IsHex(s[1]) && IsHex(s[2]) }

// Only reports whether s has no byte outside ASCII.
func Only(s string) bool {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return false
		}
	}
	return true
}
