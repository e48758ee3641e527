package binding

import (
	"errors"
	"math"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// keptBytes is the most that a statement holds on to for its next arguments.
const keptBytes = 1 << 20

// Text is bytes that are bound as text, and not as a blob.
type Text []byte

// A Stmt is a compiled statement. Call Bind, then Step and Scan for each row, and
// then Reset.
type Stmt struct {
	conn   *Conn
	handle uintptr
	bound  buffer // the texts and blobs among the arguments, which SQLite reads in place
}

// Bind sets all parameters. An argument is nil, a bool, an int, an int64, a string,
// a Text or a []byte. None of them escapes, so a call allocates nothing.
func (s *Stmt) Bind(args ...any) error {
	tls, size := s.conn.tls, 0
	for _, arg := range args {
		switch v := arg.(type) {
		case string:
			size += len(v)
		case Text:
			size += len(v)
		case []byte:
			size += len(v)
		}
	}
	if size > math.MaxInt32 {
		return s.conn.check(lib.SQLITE_TOOBIG)
	}
	if len(args) != int(lib.Xsqlite3_bind_parameter_count(tls, s.handle)) {
		return errors.New("a statement was given the wrong number of arguments")
	}
	if err := s.bound.fit(tls, size); err != nil {
		return err
	}
	room, used := libc.GoBytes(s.bound.at, size), 0
	for i, arg := range args {
		var code int32
		n, at, place := 0, s.bound.at+uintptr(used), int32(i+1)
		switch v := arg.(type) {
		case nil:
			code = lib.Xsqlite3_bind_null(tls, s.handle, place)
		case bool:
			code = lib.Xsqlite3_bind_int(tls, s.handle, place, libc.BoolInt32(v))
		case int:
			code = lib.Xsqlite3_bind_int64(tls, s.handle, place, int64(v))
		case int64:
			code = lib.Xsqlite3_bind_int64(tls, s.handle, place, v)
		case string:
			n = copy(room[used:], v)
			code = lib.Xsqlite3_bind_text(tls, s.handle, place, at, int32(n), lib.SQLITE_STATIC)
		case Text:
			n = copy(room[used:], v)
			code = lib.Xsqlite3_bind_text(tls, s.handle, place, at, int32(n), lib.SQLITE_STATIC)
		case []byte:
			n = copy(room[used:], v)
			code = lib.Xsqlite3_bind_blob(tls, s.handle, place, at, int32(n), lib.SQLITE_STATIC)
		default:
			return errors.New("a statement was given an argument of an unknown type")
		}
		if code != lib.SQLITE_OK {
			return s.conn.check(code)
		}
		used += n
	}
	return nil
}

// Step runs the statement up to its next row, and reports whether there is one.
func (s *Stmt) Step() (bool, error) {
	switch code := lib.Xsqlite3_step(s.conn.tls, s.handle); code {
	case lib.SQLITE_ROW:
		return true, nil
	case lib.SQLITE_DONE:
		return false, nil
	default:
		return false, s.conn.check(code)
	}
}

// Scan reads the row's first columns. NULL is zero. A destination points to a bool,
// an int, an int64, a uint8, uint16 or uint64, a string, or a []byte that is then
// valid until the next step. Any other is a fault in the program.
func (s *Stmt) Scan(into ...any) {
	for i, destination := range into {
		switch d := destination.(type) {
		case *bool:
			*d = s.integer(i) != 0
		case *int:
			*d = int(s.integer(i))
		case *int64:
			*d = s.integer(i)
		case *uint8:
			*d = uint8(s.integer(i))
		case *uint16:
			*d = uint16(s.integer(i))
		case *uint64:
			*d = uint64(s.integer(i))
		case *string:
			*d = string(s.bytes(i))
		case *[]byte:
			*d = s.bytes(i)
		default:
			panic("binding: a column cannot be read into this type")
		}
	}
}

func (s *Stmt) integer(column int) int64 {
	return lib.Xsqlite3_column_int64(s.conn.tls, s.handle, int32(column))
}

// bytes reads a text as a blob, which spares SQLite a copy that ends in NUL.
func (s *Stmt) bytes(column int) []byte {
	at := lib.Xsqlite3_column_blob(s.conn.tls, s.handle, int32(column))
	if at == 0 {
		return nil
	}
	return libc.GoBytes(at, int(lib.Xsqlite3_column_bytes(s.conn.tls, s.handle, int32(column))))
}

// Reset ends a run of the statement.
func (s *Stmt) Reset() {
	lib.Xsqlite3_reset(s.conn.tls, s.handle) // its result repeats that of the last step
	if s.bound.size > keptBytes {
		lib.Xsqlite3_clear_bindings(s.conn.tls, s.handle)
		s.bound.free(s.conn.tls)
	}
}

// Close frees the statement.
func (s *Stmt) Close() {
	lib.Xsqlite3_finalize(s.conn.tls, s.handle) // likewise
	s.bound.free(s.conn.tls)
}
