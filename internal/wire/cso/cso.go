// Package cso queries a CSO phone book (RFC 2378).
package cso

import (
	"io"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/wire"
)

const maxAnswerBytes = 4 << 20

// Query looks words up and returns the entries as text: a line for each field,
// and an empty line between entries.
func Query(conn io.ReadWriter, words string) (string, error) {
	if !strings.HasPrefix(words, "query ") && !strings.HasPrefix(words, "ph ") {
		words = "query " + words
	}
	if err := wire.WriteLine(conn, words); err != nil {
		return "", err
	}
	r := wire.NewReader(conn)
	var text strings.Builder
	lastEntry := ""
	for size := 0; size <= maxAnswerBytes; {
		line, err := wire.ReadLine(r)
		if err != nil {
			return "", err
		}
		size += len(line) + 1
		number, rest, _ := strings.Cut(line, ":")
		code, err := strconv.Atoi(number)
		switch {
		case err != nil:
			return "", wire.Unexpected("CSO", line)
		case code >= 300:
			return "", &wire.Refusal{Code: code, Text: strings.TrimSpace(rest)}
		case code >= 200:
			_ = wire.WriteLine(conn, "quit") // The answer is complete, so a failure does not matter.
			return text.String(), nil
		case code < 0: // a field; positive codes below 200 only report progress
			entry, field, ok := strings.Cut(rest, ":")
			if !ok {
				entry, field = lastEntry, rest
			}
			if entry != lastEntry && text.Len() > 0 {
				text.WriteByte('\n')
			}
			lastEntry = entry
			text.WriteString(field + "\n")
		}
	}
	return "", wire.Violationf("the CSO answer is longer than %d MiB", maxAnswerBytes>>20)
}
