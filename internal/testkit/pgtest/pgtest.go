// Package pgtest starts a throwaway PostgreSQL server for a test. The test is
// skipped if PostgreSQL is not installed.
package pgtest

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wend/wend/internal/testkit/testenv"
)

// The server's superuser, who has a database of the same name.
const (
	User     = "postgres"
	Password = "hunter2"
)

// A Server listens on 127.0.0.1 until its test ends.
type Server struct {
	Port int

	t        testing.TB
	bin, dir string
	process  *os.Process
	exited   chan struct{}
	schemas  atomic.Int32
}

// Start makes a new cluster and starts its server. Under root, which PostgreSQL
// refuses to run as, it runs as nobody.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, bin: findPrograms(t)}
	var err error
	s.dir, err = os.MkdirTemp("", "wend-pg") // others cannot enter t.TempDir
	s.must(err)
	t.Cleanup(func() {
		s.Crash()
		os.RemoveAll(s.dir)
	})
	s.must(os.Chmod(s.dir, 0o777))
	s.must(os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644))
	initdb := s.command("initdb", "-D", "data", "-U", User, "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "--locale", "C", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	s.Port = int(netip.MustParseAddrPort(testenv.FreeAddress(t)).Port())
	s.must(s.launch())
	return s
}

// findPrograms looks on the path, and then where Debian keeps them.
func findPrograms(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		testenv.Missing(t, "needs the PostgreSQL server")
	}
	return filepath.Dir(found[len(found)-1])
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir = s.dir
	confine(cmd)
	return cmd
}

func (s *Server) launch() error {
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", fmt.Sprint(s.Port), "-k", "", "-F")
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // its log says more
		close(exited)
	}()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		select {
		case <-exited:
			return fmt.Errorf("the server exited:\n%s", s.Log())
		case <-time.After(20 * time.Millisecond):
		}
		if conn, err := pgx.Connect(s.t.Context(), s.URL()); err == nil {
			return conn.Close(s.t.Context())
		}
	}
	return fmt.Errorf("the server does not answer:\n%s", s.Log())
}

// Crash stops the server at once, with no checkpoint and no word to its clients.
func (s *Server) Crash() {
	if s.process == nil {
		return
	}
	if s.command("pg_ctl", "kill", "QUIT", fmt.Sprint(s.process.Pid)).Run() != nil {
		_ = s.process.Kill() // it may have exited
	}
	<-s.exited
	s.process = nil
}

// Recover starts the server again after a Crash, on the same port.
func (s *Server) Recover() {
	s.t.Helper()
	s.must(s.launch())
}

// Log returns what the server has logged.
func (s *Server) Log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return strings.TrimSpace(string(log))
}

// URL names the superuser's database.
func (s *Server) URL() string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/%[1]s?sslmode=disable", User, Password, s.Port)
}

// NewCrawl names a schema that does not exist yet.
func (s *Server) NewCrawl() string {
	return fmt.Sprintf("%s&search_path=crawl%d", s.URL(), s.schemas.Add(1))
}

// Exec runs statements on the database that a URL names.
func Exec(t testing.TB, url, statements string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), statements); err != nil {
		t.Fatal(err)
	}
}
