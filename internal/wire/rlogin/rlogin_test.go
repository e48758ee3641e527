package rlogin

import (
	"io"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/internal/wire"
)

func TestOpen(t *testing.T) {
	conn := testservers.NewCanned("\x00")
	c, err := Open(conn, "me", "ann", "xterm")
	if err == nil {
		err = c.Resize(80, 24)
	}
	if want := "\x00me\x00ann\x00xterm/38400\x00\xff\xffss\x00\x18\x00\x50\x00\x00\x00\x00"; conn.Sent.String() != want || err != nil {
		t.Errorf("sent %q, %v", conn.Sent.String(), err)
	}
	if _, err := Open(testservers.NewCanned("\x01Permission denied.\r\n"), "me", "ann", "xterm"); wire.Refused(err) == nil || err.Error() != "Permission denied." {
		t.Errorf("a refusal: %v", err)
	}
	if _, err := Open(testservers.NewCanned("\x00"), "me", "ann\x00root", "xterm"); err == nil {
		t.Error("sent a NUL in a name")
	}
}

func FuzzOpen(f *testing.F) {
	f.Add("\x00login: ")
	f.Add("\x01no\n")
	f.Fuzz(func(t *testing.T, received string) {
		if c, err := Open(testservers.NewCanned(received), "me", "ann", "xterm"); err == nil {
			if text, _ := io.ReadAll(c); "\x00"+string(text) != received {
				t.Errorf("read %q", text)
			}
		}
	})
}
