package cso

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/internal/wire"
)

const answer = "102:There were 2 matches.\r\n-200:1: name: Ann\r\n-200:1: mail: a@example.org\r\n-200:2: name: Annie\r\n200:Ok.\r\n"

func TestQuery(t *testing.T) {
	conn := testservers.NewCanned(answer)
	got, err := Query(conn, "ann")
	if want := " name: Ann\n mail: a@example.org\n\n name: Annie\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got := conn.Sent.String(); got != "query ann\r\nquit\r\n" {
		t.Errorf("sent %q", got)
	}
	if _, err := Query(testservers.NewCanned("501:No matches.\r\n"), "x"); wire.Refused(err) == nil || err.Error() != "501 No matches." {
		t.Errorf("no match: %v", err)
	}
	for _, bad := range []string{"hello\r\n", "-200:1: name: Ann\r\n", strings.Repeat("100:wait\n", maxAnswerBytes/8) + "200:Ok\n"} {
		if _, err := Query(testservers.NewCanned(bad), "x"); err == nil {
			t.Errorf("accepted %.30q", bad)
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(answer)
	f.Fuzz(func(t *testing.T, reply string) {
		if got, _ := Query(testservers.NewCanned(reply), "x"); len(got) > len(reply) {
			t.Errorf("got %q", got)
		}
	})
}
