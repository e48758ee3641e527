package archive

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
)

// A localHeader stands before each member of a ZIP file (APPNOTE, section 4.3.7).
type localHeader struct {
	Signature               [4]byte
	_, Flags, Method, _, _  uint16
	_, Size, _              uint32
	NameLength, ExtraLength uint16
}

// salvageWACZ finds the WARC files in a package that has lost its end, and with it
// its directory. It gets no further than the first member whose size stands behind it.
func (a *Archive) salvageWACZ(f *os.File, size int64) (sources []*source, err error) {
	const sizeFollows = 1 << 3
	for at := int64(0); at < size; {
		var h localHeader
		rest := io.NewSectionReader(f, at, size-at)
		if binary.Read(rest, binary.LittleEndian, &h) != nil || string(h.Signature[:]) != "PK\x03\x04" {
			break
		}
		name := make([]byte, h.NameLength)
		_, _ = io.ReadFull(rest, name) // a name that is cut short is no WARC file's
		at += int64(binary.Size(h)) + int64(h.NameLength) + int64(h.ExtraLength)
		length := min(int64(h.Size), size-at)
		if h.Flags&sizeFollows != 0 || h.Size == math.MaxUint32 {
			length = size - at
		}
		if _, extension := splitName(string(name)); extension != "" && h.Method == zip.Store && length > 0 {
			sources = append(sources, &source{SectionReader: io.NewSectionReader(f, at, length), name: f.Name() + ": " + string(name)})
		}
		at += max(length, 0)
	}
	if sources == nil {
		return nil, errors.New("it is cut short or damaged, and no WARC file can be found in it")
	}
	a.damage = append(a.damage, f.Name()+" is cut short, and was read as far as it goes")
	return sources, nil
}
