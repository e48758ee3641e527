// Package binding calls SQLite through its own interface, as modernc.org/sqlite
// has translated it into Go. Going through database/sql took a tenth of a large
// crawl's time, in boxing values, copying them and locking.
//
// Nothing here is safe for concurrent use.
package binding

import (
	"errors"
	"fmt"

	"modernc.org/libc"
	"modernc.org/libc/sys/types"
	_ "modernc.org/sqlite" // which mends the library for some processors as it starts
	lib "modernc.org/sqlite/lib"
)

// An Error is SQLite's own.
type Error struct {
	Code    int32 // an extended result code
	message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s (%d)", e.message, e.Code) }

// Errors of the binding itself.
var (
	ErrClosed   = errors.New("the database is closed")
	errNoMemory = errors.New("out of memory")
)

// A Conn is a connection to a database.
type Conn struct {
	tls *libc.TLS
	db  uintptr
}

// pointerRoom is the size of a place for SQLite to return a pointer in.
const pointerRoom = 8

func load(place uintptr) uintptr { return libc.AtomicLoadPUintptr(place) }

// Open opens a database by its file: URI. A locked database is waited for.
func Open(uri string, busyMilliseconds int32) (*Conn, error) {
	name, err := libc.CString(uri)
	if err != nil {
		return nil, err
	}
	c := &Conn{tls: libc.NewTLS()}
	const flags = lib.SQLITE_OPEN_READWRITE | lib.SQLITE_OPEN_CREATE | lib.SQLITE_OPEN_NOMUTEX | lib.SQLITE_OPEN_URI | lib.SQLITE_OPEN_EXRESCODE
	place := c.tls.Alloc(pointerRoom)
	code := lib.Xsqlite3_open_v2(c.tls, name, place, flags, 0)
	c.db = load(place)
	c.tls.Free(pointerRoom)
	libc.Xfree(c.tls, name)
	if code == lib.SQLITE_OK {
		code = lib.Xsqlite3_busy_timeout(c.tls, c.db, busyMilliseconds)
	}
	if err := c.check(code); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// check turns the result of the last call into an error, or nil.
func (c *Conn) check(code int32) error {
	if code == lib.SQLITE_OK {
		return nil
	}
	message := libc.GoString(lib.Xsqlite3_errstr(c.tls, code))
	if detail := libc.GoString(lib.Xsqlite3_errmsg(c.tls, c.db)); detail != message {
		message += ": " + detail
	}
	return &Error{code, message}
}

// Run runs statements that have no parameters, and drops their rows.
func (c *Conn) Run(script string) error {
	if c.tls == nil {
		return ErrClosed
	}
	text, err := libc.CString(script)
	if err != nil {
		return err
	}
	defer libc.Xfree(c.tls, text)
	return c.check(lib.Xsqlite3_exec(c.tls, c.db, text, 0, 0, 0))
}

// Changes returns how many rows the last statement has changed.
func (c *Conn) Changes() int { return int(lib.Xsqlite3_changes(c.tls, c.db)) }

// Close closes the connection, whose statements must have been closed. A second call does nothing.
func (c *Conn) Close() error {
	if c.tls == nil {
		return nil
	}
	if err := c.check(lib.Xsqlite3_close(c.tls, c.db)); err != nil {
		return err
	}
	c.tls.Close()
	c.tls = nil
	return nil
}

// Prepare compiles one statement.
func (c *Conn) Prepare(query string) (*Stmt, error) {
	if c.tls == nil {
		return nil, ErrClosed
	}
	text, err := libc.CString(query)
	if err != nil {
		return nil, err
	}
	defer libc.Xfree(c.tls, text)
	place := c.tls.Alloc(pointerRoom)
	defer c.tls.Free(pointerRoom)
	if err := c.check(lib.Xsqlite3_prepare_v2(c.tls, c.db, text, -1, place, 0)); err != nil {
		return nil, err
	}
	return &Stmt{conn: c, handle: load(place)}, nil
}

// A buffer is memory that the garbage collector neither moves nor frees.
type buffer struct {
	at   uintptr
	size int
}

// fit makes the buffer hold at least size bytes. Its content is lost.
func (b *buffer) fit(tls *libc.TLS, size int) error {
	if size <= b.size && b.at != 0 {
		return nil
	}
	b.free(tls)
	size = max(size+size/4, 256)
	b.at = libc.Xmalloc(tls, types.Size_t(size))
	if b.at == 0 {
		return errNoMemory
	}
	b.size = size
	return nil
}

func (b *buffer) free(tls *libc.TLS) {
	libc.Xfree(tls, b.at)
	*b = buffer{}
}
