package safetext

import "testing"

func TestEscaping(t *testing.T) {
	for _, c := range []struct{ in, line, lines, cell string }{
		{"café", "café", "café", "café"},
		{"\x1b[2Ja\nb", `\x1b[2Ja\x0ab`, "\\x1b[2Ja\nb", "\x1b[2Ja\nb"},
		{"a\u009b\u202e\xff", `a\u009b\u202e\xff`, `a\u009b\u202e\xff`, "a\u009b\u202e\xff"},
		{"=1+1", "=1+1", "=1+1", "'=1+1"},
	} {
		got := [3]string{Line(c.in), Lines(c.in), Cell(c.in)}
		if want := [3]string{c.line, c.lines, c.cell}; got != want {
			t.Errorf("%q: got %q, want %q", c.in, got, want)
		}
	}
}
