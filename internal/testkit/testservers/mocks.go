package testservers

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net"
	"strings"
	"sync"
	"testing"
	"time"
)

// Say writes text, and reports whether the client is still there.
func Say(w io.Writer, text string) bool {
	_, err := io.WriteString(w, text)
	return err == nil
}

// Canned is a connection whose replies are fixed in advance, and that records what is sent.
type Canned struct {
	io.Reader
	Sent strings.Builder
}

// NewCanned returns a connection that ends after the reply.
func NewCanned(reply string) *Canned { return &Canned{Reader: strings.NewReader(reply)} }

func (c *Canned) Write(p []byte) (int, error) { return c.Sent.Write(p) }

// An Act is what a mock does with a connection at some point.
type Act func(net.Conn)

// Send writes text.
func Send(text string) Act { return func(conn net.Conn) { Say(conn, text) } }

// Silence says nothing until the client hangs up.
func Silence(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

// Flood writes start, and then unit until the client hangs up, or 1 GiB has gone.
func Flood(start, unit string) Act {
	return func(conn net.Conn) {
		block := strings.Repeat(unit, 32<<10/len(unit)+1)
		for n, ok := 0, Say(conn, start); ok && n < 1<<30; n += len(block) {
			ok = Say(conn, block)
		}
	}
}

// Drip writes start, and then unit every 20 ms until the client hangs up, or a
// minute has passed.
func Drip(start, unit string) Act {
	return func(conn net.Conn) {
		for n, ok := 0, Say(conn, start); ok && n < 3000; n++ {
			time.Sleep(20 * time.Millisecond)
			ok = Say(conn, unit)
		}
	}
}

// OneLine is a server for the protocols that take one line and then answer. It
// uses TLS if config is not nil.
func OneLine(t testing.TB, config *tls.Config, answer func(line string) Act) string {
	t.Helper()
	return Mock(t, func(conn net.Conn) {
		if config != nil {
			conn = tls.Server(conn, config)
			defer conn.Close()
		}
		if line, err := bufio.NewReader(conn).ReadString('\n'); err == nil {
			answer(strings.TrimSuffix(line, "\r\n"))(conn)
		}
	})
}

// A Dialogue is a server for the protocols that answer command after command.
type Dialogue struct {
	Address string

	mu  sync.Mutex
	log []string
}

// Connected stands in a dialogue's log for each new connection.
const Connected = "(connected)"

// Log returns the commands that have arrived since the last call, one a line.
func (d *Dialogue) Log() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	log := strings.Join(d.log, "\n")
	d.log = nil
	return log
}

// HangUp closes the connection.
func HangUp(conn net.Conn) { conn.Close() }

// NewDialogue starts a server that finds what to do under the whole command, or
// else its first word, or else under "". It starts with [Connected].
func NewDialogue(t testing.TB, acts map[string]Act) *Dialogue {
	t.Helper()
	d := &Dialogue{}
	d.Address = Mock(t, func(conn net.Conn) {
		lines := bufio.NewScanner(conn)
		for command := Connected; command != "QUIT"; command = lines.Text() {
			d.mu.Lock()
			d.log = append(d.log, command)
			d.mu.Unlock()
			verb, _, _ := strings.Cut(command, " ")
			for _, key := range []string{command, verb, ""} {
				if act := acts[key]; act != nil {
					act(conn)
					break
				}
			}
			if !lines.Scan() {
				return
			}
		}
	})
	return d
}

func withDefaults(acts map[string]Act, defaults map[string]string) map[string]Act {
	all := map[string]Act{}
	for command, reply := range defaults {
		all[command] = Send(reply + "\r\n")
	}
	maps.Copy(all, acts)
	return all
}

// MockNNTP is a news server that knows only the given commands.
func MockNNTP(t testing.TB, acts map[string]Act) *Dialogue {
	t.Helper()
	return NewDialogue(t, withDefaults(acts, map[string]string{Connected: "200 ready", "MODE": "200 ready", "": "500 what?"}))
}

// An FTPTransfer is what [MockFTP] does for a command that needs a data connection.
type FTPTransfer struct {
	Data  Act
	Reply string // the last one; empty for none
}

// MockFTP is an FTP server that lets anyone in, and has no files or directories
// but those that the arguments give it. It knows PASV and not EPSV, and names
// an address that is not its own. Each connection has its own data port.
func MockFTP(t testing.TB, acts map[string]Act, transfers map[string]FTPTransfer) *Dialogue {
	t.Helper()
	var accepted sync.Map // from control connection to data connection
	all := withDefaults(nil, map[string]string{
		Connected: "220 ready", "USER": "331 password?", "PASS": "230 welcome", "PWD": `257 "/home"`, "CWD /home": "250 ok",
		"TYPE": "200 ok", "NOOP": "200 ok", "CWD": "550 no such directory", "RETR": "550 no such file", "": "500 what?",
	})
	all["PASV"] = func(control net.Conn) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Error(err)
			return
		}
		defer listener.Close()
		defer context.AfterFunc(t.Context(), func() { listener.Close() })()
		port := listener.Addr().(*net.TCPAddr).Port
		Say(control, fmt.Sprintf("227 passive (127,0,0,2,%d,%d)\r\n", port>>8, port&0xff))
		if data, err := listener.Accept(); err == nil {
			context.AfterFunc(t.Context(), func() { data.Close() })
			accepted.Store(control, data)
		}
	}
	for command, transfer := range transfers {
		all[command] = func(control net.Conn) {
			data, ok := accepted.LoadAndDelete(control)
			if !ok {
				Say(control, "425 no data connection\r\n")
				return
			}
			Say(control, "150 here it comes\r\n")
			transfer.Data(data.(net.Conn))
			data.(net.Conn).Close()
			if transfer.Reply != "" {
				Say(control, transfer.Reply+"\r\n")
			}
		}
	}
	maps.Copy(all, acts)
	return NewDialogue(t, all)
}
