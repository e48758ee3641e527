package fix

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// contextLines is how many lines stand around each change.
const contextLines = 3

// Diff returns a file's changes as a unified diff, under a name with slashes.
func (f *File) Diff(name string) []byte {
	before, after := slices.Collect(bytes.Lines(f.Old)), slices.Collect(bytes.Lines(f.New))
	out := fmt.Appendf(nil, "--- %s\n+++ %s\n", quoteName("a/"+name), quoteName("b/"+name))
	write := func(mark byte, lines [][]byte) {
		for _, line := range lines {
			out = append(append(out, mark), line...)
			if !bytes.HasSuffix(line, []byte("\n")) {
				out = append(out, "\n\\ No newline at end of file\n"...)
			}
		}
	}
	if len(before) != len(after) { // in UTF-16, a character may hold the byte of a line feed
		out = fmt.Appendf(out, "@@ -1,%d +1,%d @@\n", len(before), len(after))
		write('-', before)
		write('+', after)
		return out
	}
	var changed []int
	for i := range before {
		if !bytes.Equal(before[i], after[i]) {
			changed = append(changed, i)
		}
	}
	for len(changed) > 0 {
		n := 1
		for n < len(changed) && changed[n]-changed[n-1] <= 2*contextLines+1 {
			n++
		}
		at, end := max(changed[0]-contextLines, 0), min(changed[n-1]+contextLines+1, len(before))
		out = fmt.Appendf(out, "@@ -%d,%d +%[1]d,%[2]d @@\n", at+1, end-at)
		for i := 0; i < n; {
			first := changed[i]
			for i++; i < n && changed[i] == changed[i-1]+1; {
				i++
			}
			write(' ', before[at:first])
			at = changed[i-1] + 1
			write('-', before[first:at])
			write('+', after[first:at])
		}
		write(' ', before[at:end])
		changed = changed[n:]
	}
	return out
}

// quoteName spells a name as git does. One with a space is followed by a tab.
func quoteName(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == 0x7f }) {
		return name + strings.Repeat("\t", min(strings.Count(name, " "), 1))
	}
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if c < ' ' || c == '"' || c == '\\' || c >= 0x7f {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}
