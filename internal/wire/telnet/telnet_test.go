package telnet

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
)

func TestNegotiation(t *testing.T) {
	for name, test := range map[string]struct{ received, text, sent string }{
		"plain text":        {"a\r\x00b\xff\xff\xff\xf1\r\n", "a\rb\xff\r\n", ""},
		"unknown options":   {"\xff\xfb\x25\xff\xfd\x27", "", "\xff\xfe\x25\xff\xfc\x27"},
		"no loop":           {"\xff\xfb\x03\xff\xfb\x03\xff\xfc\x25\xff\xfe\x25", "", "\xff\xfd\x03"},
		"we do not echo":    {"\xff\xfd\x01", "", "\xff\xfc\x01"},
		"terminal type":     {"a\xff\xfd\x18\xff\xfa\x18\x01\xff\xf0b", "ab", "\xff\xfb\x18\xff\xfa\x18\x00vt100\xff\xf0"},
		"type not agreed":   {"\xff\xfa\x18\x01\xff\xf0", "", ""},
		"size, 255 escaped": {"\xff\xfd\x1f", "", "\xff\xfb\x1f\xff\xfa\x1f\x00\xff\xff\x00\x18\xff\xf0"},
	} {
		conn := testservers.NewCanned(test.received)
		text, err := io.ReadAll(NewConn(conn, Terminal{Type: "vt100", Columns: 255, Rows: 24}))
		if string(text) != test.text || conn.Sent.String() != test.sent || err != nil {
			t.Errorf("%s: read %q, sent %q, %v", name, text, conn.Sent.String(), err)
		}
	}
}

func TestRemoteEcho(t *testing.T) {
	var changes []bool
	c := NewConn(testservers.NewCanned("\xff\xfb\x01\xff\xfb\x01\xff\xfc\x01"), Terminal{RemoteEcho: func(on bool) { changes = append(changes, on) }})
	if _, err := io.ReadAll(c); err != nil || !slices.Equal(changes, []bool{true, false}) {
		t.Errorf("got %v, %v", changes, err)
	}
}

func TestWrite(t *testing.T) {
	conn := testservers.NewCanned("")
	c := NewConn(conn, Terminal{})
	for _, text := range []string{"a\nb\r", "\nc\r\xff"} {
		testservers.Say(c, text)
	}
	if got := conn.Sent.String(); got != "a\r\nb\r\nc\r\n\xff\xff" {
		t.Errorf("sent %q", got)
	}
}

func TestEndlessSubnegotiation(t *testing.T) {
	if _, err := io.ReadAll(NewConn(testservers.NewCanned("\xff\xfa"+strings.Repeat("x", 2*maxSubnegotiation)), Terminal{})); err == nil {
		t.Error("no error")
	}
}

func FuzzRead(f *testing.F) {
	f.Add("\xff\xfd\x18\xff\xfa\x18\x01\xff\xf0login: \xff\xfd\x1f\xff\xfb\x00\r\x00")
	f.Fuzz(func(t *testing.T, received string) {
		conn := testservers.NewCanned(received)
		text, _ := io.ReadAll(NewConn(conn, Terminal{Type: "t", Columns: 80, Rows: 24}))
		if len(text) > len(received) || conn.Sent.Len() > 4*len(received) {
			t.Errorf("read %q, sent %q", text, conn.Sent.String())
		}
	})
}
