// Package safetext escapes untrusted text for a terminal or a spreadsheet.
// strconv.Quote does not serve, because it also escapes quotes and backslashes,
// which must print as they are.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line escapes control characters, direction overrides and bytes that are not
// UTF-8, so that s prints as one line and nothing else.
func Line(s string) string { return escape(s, "") }

// Lines is like Line, but keeps line feeds and tabs.
func Lines(s string) string { return escape(s, "\n\t") }

func escape(s, keep string) string {
	var b strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		invalid := r == utf8.RuneError && size == 1
		if invalid || controlsTerminal(r) && !strings.ContainsRune(keep, r) {
			b.WriteString(s[copied:i])
			if size == 1 {
				fmt.Fprintf(&b, `\x%02x`, s[i])
			} else {
				fmt.Fprintf(&b, `\u%04x`, r)
			}
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return s
	}
	return b.String() + s[copied:]
}

func controlsTerminal(r rune) bool {
	return unicode.IsControl(r) || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// Cell returns s as a CSV field that a spreadsheet will not run as a formula.
func Cell(s string) string {
	if s != "" && strings.IndexByte("=+-@\t\r", s[0]) >= 0 {
		return "'" + s
	}
	return s
}
