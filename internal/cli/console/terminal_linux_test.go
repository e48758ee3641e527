package console

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/internal/testkit/testservers"
)

// A ptyUser sits at a pseudo-terminal of 30 rows and 100 columns.
type ptyUser struct {
	t              *testing.T
	seat, terminal *os.File
	seen           []byte
}

func newPTYUser(t *testing.T) *ptyUser {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		testenv.Missing(t, "needs a pseudo-terminal: %v", err)
	}
	p := &ptyUser{t: t, seat: os.NewFile(uintptr(fd), "ptmx")}
	t.Cleanup(func() { p.seat.Close() })
	p.must(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	p.must(err)
	p.terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	p.must(err)
	t.Cleanup(func() { p.terminal.Close() })
	p.must(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 30, Col: 100}))
	p.must(p.seat.SetDeadline(time.Now().Add(30 * time.Second)))
	return p
}

func (p *ptyUser) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("%v; the screen shows %q", err, p.seen)
	}
}

func (p *ptyUser) awaits(text string) {
	p.t.Helper()
	for buffer := make([]byte, 256); !strings.Contains(string(p.seen), text); {
		n, err := p.seat.Read(buffer)
		p.must(err)
		p.seen = append(p.seen, buffer[:n]...)
	}
}

func (p *ptyUser) isEchoedLocally() bool {
	state, err := unix.IoctlGetTermios(int(p.terminal.Fd()), unix.TCGETS)
	p.must(err)
	return state.Lflag&unix.ECHO != 0
}

func TestSessionsOnATerminal(t *testing.T) {
	t.Setenv("TERM", "xterm")
	rlogin := func(ctx context.Context, conn net.Conn, u User) error { return Rlogin(ctx, conn, u, "nobody") }
	for name, test := range map[string]struct {
		server     func(testing.TB) string
		hold       func(context.Context, net.Conn, User) error
		keys, want string
	}{
		"telnet":  {testservers.Telnetd, Telnet, "guest\r", "Hello guest, TERM=xterm, size 30 100"},
		"rlogin":  {testservers.Rlogind, rlogin, "guest\r", "Hello guest, TERM=xterm, size 30 100"},
		"hang up": {testservers.Telnetd, Telnet, "\x1d", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p, conn, ended := newPTYUser(t), connect(t, test.server(t)), make(chan error, 1)
			go func() { ended <- test.hold(t.Context(), conn, User{In: p.terminal, Out: p.terminal}) }()
			p.awaits("login: ")
			if p.isEchoedLocally() {
				t.Error("both ends echo")
			}
			testservers.Say(p.seat, test.keys)
			p.awaits(test.want)
			p.must(<-ended)
			if !p.isEchoedLocally() {
				t.Error("the terminal was left raw")
			}
		})
	}
}
