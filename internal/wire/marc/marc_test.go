package marc

import (
	"testing"
	"unicode/utf8"
)

const (
	leader = "00076nam  2200049   4500"
	record = leader + "001000300000245002200003\x1e17\x1e10\x1faCaf\xe2e\x1fc\xa1\xe2od\xe2z, \xb2l\x1e\x1d"
)

func TestText(t *testing.T) {
	got, err := Text([]byte(record))
	if want := leader + "\n001 17\n245 10 $a Café $c Łódź, øl\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for _, bad := range []string{"", leader, record[:60], leader + "001000300000001000300000\x1e17\x1e"} {
		if got, err := Text([]byte(bad)); err == nil {
			t.Errorf("%q: got %q", bad, got)
		}
	}
}

func TestEveryHighByteDecodes(t *testing.T) {
	if n := utf8.RuneCountInString(ansel); n != 0xfe-0xa1+1 {
		t.Errorf("the table has %d characters", n)
	}
}

func FuzzText(f *testing.F) {
	f.Add([]byte(record))
	f.Fuzz(func(t *testing.T, record []byte) {
		if got, _ := Text(record); !utf8.ValidString(got) || len(got) > 5*len(record) {
			t.Errorf("got %q", got)
		}
	})
}
