package binding

import (
	"database/sql"
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"

	lib "modernc.org/sqlite/lib"
)

func open(t *testing.T) (c *Conn, path string, prepare func(query string) *Stmt) {
	path = filepath.Join(t.TempDir(), "test.db")
	c, err := Open("file:"+filepath.ToSlash(path), 0)
	if err == nil {
		err = c.Run("CREATE TABLE t (id INTEGER PRIMARY KEY, v); SELECT 1")
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(c.Close(), c.Close()); err != nil || !errors.Is(c.Run("SELECT 1"), ErrClosed) {
			t.Errorf("closing: %v", err)
		}
	})
	return c, path, func(query string) *Stmt {
		s, err := c.Prepare(query)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Close)
		return s
	}
}

func run(s *Stmt, args ...any) error {
	defer s.Reset()
	err := s.Bind(args...)
	if err == nil {
		_, err = s.Step()
	}
	return err
}

// The driver for database/sql is the plain path.
func TestTheDriverReadsWhatWasBound(t *testing.T) {
	_, path, prepare := open(t)
	plain, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer plain.Close()
	insert, read := prepare("INSERT INTO t VALUES (?, ?)"), prepare("SELECT v, id FROM t WHERE id = ?")
	long := strings.Repeat("é", keptBytes)
	for id, c := range []struct {
		value      any
		kind, text string
	}{
		{nil, "null", ""}, {true, "integer", "1"}, {int64(math.MinInt64), "integer", "-9223372036854775808"}, {"", "text", ""}, {"a\x00b", "text", "a\x00b"},
		{long, "text", long}, {Text("☕"), "text", "☕"}, {[]byte{}, "blob", ""}, {[]byte{0xff, 0}, "blob", "\xff\x00"},
	} {
		var kind, scanned string
		var text []byte
		var number int
		err := errors.Join(run(insert, id, c.value), plain.QueryRow("SELECT typeof(v), v FROM t WHERE id = ?", id).Scan(&kind, &text), read.Bind(id))
		found, stepErr := read.Step()
		read.Scan(&scanned, &number)
		read.Reset()
		if err != nil || stepErr != nil || !found || kind != c.kind || string(text) != c.text || scanned != c.text || number != id {
			t.Errorf("value %d: the driver reads the %s %.20q, and Scan %.20q (%v, %v)", id, kind, text, scanned, err, stepErr)
		}
	}
}

func TestErrors(t *testing.T) {
	c, _, prepare := open(t)
	insert := prepare("INSERT INTO t VALUES (?, 0)")
	if err := run(insert, 1); err != nil || c.Changes() != 1 {
		t.Fatal(err)
	}
	if e, ok := errors.AsType[*Error](run(insert, 1)); !ok || e.Code != lib.SQLITE_CONSTRAINT_PRIMARYKEY {
		t.Errorf("a repeated key gives %v", e)
	}
	_, unknown := c.Prepare("SELECT nothing_here")
	_, missing := Open("file:"+filepath.ToSlash(t.TempDir())+"/none.db?mode=ro", 0)
	for _, err := range []error{run(insert), run(insert, 1.5), unknown, missing} {
		if err == nil {
			t.Error("a mistake gave no error")
		}
	}
}

func TestArgumentsAreNotAllocated(t *testing.T) {
	_, _, prepare := open(t)
	s, id, text := prepare("SELECT ?, ?"), int64(1<<40), strings.Repeat("a", 50)
	if n := testing.AllocsPerRun(100, func() { _ = run(s, id, text) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
