package console

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/wend/wend/internal/testkit/testservers"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func connect(t *testing.T, address string) net.Conn {
	t.Helper()
	conn, err := DialReserved(t.Context(), "tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func TestTheEndOfInputReachesTheServer(t *testing.T) {
	t.Parallel()
	server := testservers.Mock(t, func(conn net.Conn) {
		input, _ := io.ReadAll(conn)
		testservers.Say(conn, "got "+string(input))
	})
	var out strings.Builder
	err := Telnet(t.Context(), connect(t, server), User{In: strings.NewReader("a\nb\n"), Out: &out})
	if err != nil || out.String() != "got a\r\nb\r\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestASilentServerIsLeft(t *testing.T) {
	t.Parallel()
	server := testservers.Mock(t, func(net.Conn) { <-t.Context().Done() })
	user := User{In: strings.NewReader(""), Out: io.Discard, IdleTimeout: 50 * time.Millisecond}
	if err := Telnet(t.Context(), connect(t, server), user); err != nil {
		t.Errorf("telnet: %v", err)
	}
	if err := Rlogin(t.Context(), connect(t, server), user, ""); err == nil || err.Error() != "timed out" {
		t.Errorf("rlogin: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	user.IdleTimeout = 0
	if err := Telnet(ctx, connect(t, server), user); !errors.Is(err, context.Canceled) {
		t.Errorf("canceled: %v", err)
	}
}

func TestRloginExplainsAnOrdinaryPort(t *testing.T) {
	t.Parallel()
	conn, err := net.Dial("tcp", testservers.Rlogind(t))
	if err != nil {
		t.Fatal(err)
	}
	err = Rlogin(t.Context(), conn, User{In: strings.NewReader(""), Out: io.Discard}, "nobody")
	if err == nil || !strings.Contains(err.Error(), "source port below 1024") {
		t.Errorf("got %v", err)
	}
}
