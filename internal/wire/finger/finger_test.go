package finger

import (
	"io"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/internal/wire"
)

func TestQuery(t *testing.T) {
	for _, test := range []struct {
		user, reply, sent string
		verbose, refused  bool
	}{
		{user: "ann", reply: "Login: ann\r\n", sent: "ann\r\n"},
		{user: "ann", verbose: true, reply: "Login: ann\r\n", sent: "/W ann\r\n"},
		{verbose: true, sent: "/W\r\n"},
		{user: "bob", sent: "bob\r\n", refused: true},
		{user: "bob", reply: "finger: bob: no such user.\r\n", sent: "bob\r\n", refused: true},
	} {
		conn := testservers.NewCanned(test.reply)
		_, err := Query(conn, test.user, test.verbose)
		if conn.Sent.String() != test.sent || (wire.Refused(err) != nil) != test.refused {
			t.Errorf("%+v: sent %q, %v", test, conn.Sent.String(), err)
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add("finger: ann: no such thing")
	f.Fuzz(func(t *testing.T, reply string) {
		if r, err := Query(testservers.NewCanned(reply), "ann", false); err == nil {
			if got, _ := io.ReadAll(r); string(got) != reply {
				t.Errorf("got %q", got)
			}
		}
	})
}
