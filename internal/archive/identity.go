package archive

import (
	"errors"
	"io"
	"math"
	"os"

	"github.com/wend/wend/internal/archive/warc"
)

// An identity is what a file's first record shows.
type identity struct {
	// These are set only by a whole warcinfo record.
	file, archive string
	length        int64

	isOwn   bool // wend wrote it
	isSolid bool // see warc.ErrSolid
}

func identify(path string) identity {
	f, err := os.Open(path)
	if err != nil {
		return identity{}
	}
	defer f.Close()
	return identifySource(&source{SectionReader: io.NewSectionReader(f, 0, math.MaxInt64)})
}

func identifySource(s *source) (id identity) {
	c := cursorAt(place{source: s})
	defer c.close()
	r, err := c.next()
	if err != nil {
		return id
	}
	var info warc.Fields
	if r.kind == warc.Info {
		content, _ := io.ReadAll(io.LimitReader(c.payload, maxMetadata)) // Finish meets the error again
		info = warc.ParseFields(string(content))
	}
	err = c.records.Finish()
	id.isOwn, id.isSolid = info.Get("software") == "wend", errors.Is(err, warc.ErrSolid)
	if err == nil && info != nil {
		id.file, id.archive, id.length = r.header.Get(warc.RecordID), info.Get(fieldPartOf), c.records.Offset()
	}
	return id
}
