package check

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// eachSaved runs a subtest for each way in which editors and shells save a text.
func eachSaved(t *testing.T, text string, test func(t *testing.T, content []byte)) {
	t.Helper()
	encode := func(e encoding.Encoding) string {
		encoded, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, content := range map[string]string{
		"clean":            text,
		"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(text, "\n", "\r"),
		"no last line end": strings.TrimSpace(text),
		"padded":           "\n" + strings.ReplaceAll(text, "\n", " \t\n\n  "),
		"UTF-8 with mark":  encode(unicode.UTF8BOM),
		"UTF-16LE":         encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":         encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"Windows-1252":     encode(charmap.Windows1252),
	} {
		t.Run(name, func(t *testing.T) { test(t, []byte(content)) })
	}
}
