package atlas

import "testing"

func TestCellsHoldNoControlCharacters(t *testing.T) {
	if got := cell("=a\x1b[2J\a"); got != `'=a\x1b[2J\x07` {
		t.Errorf("got %q", got)
	}
}
