package ftp

import (
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/internal/wire"
)

func TestReadReply(t *testing.T) {
	for text, want := range map[string]reply{
		"200 ok\r\n": {200, []string{"ok"}},
		"200\n":      {200, []string{""}},
		"211-a\r\n b\r\n211-c\r\n200 d\r\n211 e\r\n": {211, []string{"a", " b", "c", "200 d", "e "}},
		"220-a\r\n220\r\n":                           {220, []string{"a", ""}},
	} {
		got, err := readReply(wire.NewReader(strings.NewReader(text)))
		if err != nil || got.code != want.code || !slices.Equal(got.lines, want.lines) {
			t.Errorf("%q: got %#v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "20\r\n", "2000 x\r\n", "099 x\r\n", "SSH-2.0\r\n", "220-a\r\n"} {
		if got, err := readReply(wire.NewReader(strings.NewReader(text))); err == nil {
			t.Errorf("%q: got %#v", text, got)
		}
	}
}

func TestPortIn(t *testing.T) {
	for text, want := range map[string]int{
		"Entering Extended Passive Mode (|||6446|)": 6446,
		"(!!!6446!)": 6446,
		"Entering Passive Mode (10,0,0,1,25,46).": 6446,
		"=10,0,0,1,25,46":                         6446,
		"(|||0|)":                                 0,
		"(|||65536|)":                             0,
		"(1,2,3,4,999,1)":                         0,
		"fine":                                    0,
	} {
		if got, err := portIn(reply{227, []string{text}}); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v, want %d", text, got, err, want)
		}
	}
}

func TestQuotedPath(t *testing.T) {
	for text, want := range map[string]string{
		`"/a b" is "current"`: "/a b", `"/say ""hi"""`: `/say "hi"`, `"/open`: "", `/bare`: "",
	} {
		if got := quotedPath(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add("227 (1,2,3,4,5,6)\r\n")
	f.Add("229 (|||21|)\r\n")
	f.Add("257 \"/a\"\"b\"\r\n")
	f.Add("250-x\r\n type=dir;unique=1g2; /\r\n250 End\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := readReply(wire.NewReader(strings.NewReader(text)))
		if err != nil {
			return
		}
		if r.code < 100 || r.code > 699 || strings.ContainsAny(r.refusal().Error(), "\r\n") {
			t.Errorf("accepted %#v", r)
		}
		if port, err := portIn(r); err == nil && (port < 1 || port > 65535) {
			t.Errorf("port %d", port)
		}
		if !strings.Contains(text, uniqueFact(r)) || len(quotedPath(r.lines[0])) > len(text) {
			t.Errorf("made something up from %#v", r)
		}
	})
}

// cannedConn has only the methods of a connection that this package uses.
type cannedConn struct {
	net.Conn
	canned *testservers.Canned
}

func (c cannedConn) Read(p []byte) (int, error)  { return c.canned.Read(p) }
func (c cannedConn) Write(p []byte) (int, error) { return c.canned.Write(p) }
func (c cannedConn) Close() error                { return nil }

// Whatever a server says, it cannot put a command of its own on the wire.
func FuzzSession(f *testing.F) {
	f.Add("220 hi\r\n230 in\r\n211-x\r\n MLST\r\n211 y\r\n257 \"/home\"\r\n250-x\r\n unique=1; /\r\n250 y\r\n" +
		"250 ok\r\n250-x\r\n unique=1; /\r\n250 y\r\n250 ok\r\n250 ok\r\n213 4\r\n213 20200102030405\r\n" +
		"229 (|||2000|)\r\n350 ok\r\n150 here\r\n226 done\r\n")
	command := regexp.MustCompile(`^(?:USER|PASS|FEAT|OPTS|PWD|CWD|MLST|SIZE|MDTM|EPSV|PASV|REST|RETR)\b[^\r\x00]*\r\n$`)
	f.Fuzz(func(t *testing.T, replies string) {
		control := testservers.NewCanned(replies)
		dialData := func(int, bool) (net.Conn, error) { return cannedConn{canned: testservers.NewCanned("data")}, nil }
		if c, err := Login(cannedConn{canned: control}, Config{User: "me", DialData: dialData}); err == nil {
			_, _ = c.EnterUnlessLoop([]string{"a", "b"})
			_ = c.Enter(nil)
			size, _ := c.Size("file")
			_, _ = c.Modified("file")
			if transfer, err := c.Retrieve("file", 1, size); err == nil {
				if data, err := io.ReadAll(transfer); err == nil && len(data) > 0 && transfer.Offset+int64(len(data)) < size {
					t.Errorf("%q passes for %d bytes", data, size)
				}
			}
		}
		for line := range strings.Lines(control.Sent.String()) {
			if !command.MatchString(line) {
				t.Errorf("sent %q", line)
			}
		}
	})
}
