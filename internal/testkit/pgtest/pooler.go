package pgtest

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/wend/wend/internal/testkit/testenv"
)

// Pooled starts PgBouncer in a mode, "session" or "transaction", with so many
// connections to the server. It returns the URL of the superuser's database there.
func (s *Server) Pooled(mode string, size int) string {
	s.t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		testenv.Missing(s.t, "needs PgBouncer")
	}
	address := netip.MustParseAddrPort(testenv.FreeAddress(s.t))
	config := fmt.Sprintf("[databases]\n%[1]s = host=127.0.0.1 port=%[2]d user=%[1]s password=%[3]s\n"+
		"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %[4]d\nunix_socket_dir =\nauth_type = any\npool_mode = %[5]s\ndefault_pool_size = %[6]d\n",
		User, s.Port, Password, address.Port(), mode, size)
	file := filepath.Join(s.dir, fmt.Sprint(address.Port(), ".ini"))
	s.must(os.WriteFile(file, []byte(config), 0o644))
	cmd := exec.Command(program, file)
	cmd.Dir = s.dir
	confine(cmd)
	s.must(cmd.Start())
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have exited
		_ = cmd.Wait()
	})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			conn.Close()
			break
		}
	}
	return fmt.Sprintf("postgres://%s@%s/%[1]s?sslmode=disable", User, address)
}
