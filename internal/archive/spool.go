package archive

import (
	"io"
	"os"
	"slices"
	"sync"
)

// spoolMemory is how much of a spool stays in memory.
const spoolMemory = 512 << 10

// A spool gathers bytes in memory, and once they are many, in a temporary file. That
// is beside the archive, since the system's temporary folder may be memory too.
type spool struct {
	folder string
	memory []byte
	file   *os.File
	size   int64
}

var spoolBuffers = sync.Pool{New: func() any { return new([]byte) }}

// newSpool returns a spool whose memory is reused after Close.
func newSpool(folder string) *spool {
	return &spool{folder: folder, memory: (*spoolBuffers.Get().(*[]byte))[:0]}
}

func (s *spool) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	if len(s.memory)+len(p) <= spoolMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if err := s.flush(); err != nil {
		return 0, err
	}
	if len(p) > spoolMemory {
		return s.file.Write(p)
	}
	s.memory = append(s.memory, p...)
	return len(p), nil
}

func (s *spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = newTemporary(s.folder); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.memory)
	s.memory = s.memory[:0]
	return err
}

// newTemporary makes a file that a kill does not leave behind, where the system
// can remove an open one. It is closed with closeTemporary.
func newTemporary(folder string) (*os.File, error) {
	f, err := os.CreateTemp(folder, ".wend-spool-")
	if err == nil {
		_ = os.Remove(f.Name())
	}
	return f, err
}

func closeTemporary(f *os.File) {
	_ = f.Close() // nothing in it is needed
	_ = os.Remove(f.Name())
}

// WriteTo may be called many times, once all is written.
func (s *spool) WriteTo(w io.Writer) (n int64, err error) {
	if s.file != nil {
		if _, err = s.file.Seek(0, io.SeekStart); err == nil {
			n, err = io.Copy(w, s.file)
		}
		if err != nil {
			return n, err
		}
	}
	rest, err := w.Write(s.memory)
	return n + int64(rest), err
}

// shrink gives the reused memory back, and keeps a copy of just the size needed.
func (s *spool) shrink() {
	reused := s.memory
	s.memory = slices.Clone(reused)
	spoolBuffers.Put(&reused)
}

func (s *spool) Close() {
	if s.file != nil {
		closeTemporary(s.file)
	}
	*s = spool{}
}

// recycle is Close for a spool that has not been shrunk.
func (s *spool) recycle() {
	spoolBuffers.Put(new(s.memory))
	s.Close()
}
