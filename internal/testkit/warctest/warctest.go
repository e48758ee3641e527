// Package warctest reads archives with gowarc, a validator that shares no code with wend.
package warctest

import (
	"bytes"
	"io"
	"path/filepath"
	"testing"

	"github.com/nlnwa/gowarc/v3"
)

// A Record is one that has passed strict validation.
type Record struct {
	Type, URL string
	Get       func(field string) string
	Block     []byte
}

// Payload returns the block less any head of HTTP.
func (r Record) Payload() []byte {
	if _, body, found := bytes.Cut(r.Block, []byte("\r\n\r\n")); found && r.Type == "response" {
		return body
	}
	return r.Block
}

// Read returns the records of the files that match a pattern, of which there must be one.
func Read(t testing.TB, pattern string) (records []Record) {
	t.Helper()
	paths, _ := filepath.Glob(pattern) // a bad one matches nothing
	if paths == nil {
		t.Fatalf("no archive matches %s", pattern)
	}
	for _, path := range paths {
		file, err := gowarc.NewWarcFileReader(path, 0, gowarc.WithStrictValidation())
		if err != nil {
			t.Fatal(err)
		}
		for r, err := range file.Records() {
			if err != nil || r.Validation != nil {
				t.Fatalf("%s at %d: %v %v", path, r.Offset, err, r.Validation)
			}
			raw, err := r.WarcRecord.Block().RawBytes()
			if err != nil {
				t.Fatal(err)
			}
			block, _ := io.ReadAll(raw) // validation has read it
			header := r.WarcRecord.WarcHeader()
			records = append(records, Record{header.Get("WARC-Type"), header.Get("WARC-Target-URI"), header.Get, block})
			_ = r.Close()
		}
		_ = file.Close()
	}
	return records
}

// Bodies returns the response and resource records by URL, and fails if a URL has two.
func Bodies(t testing.TB, records []Record) map[string]Record {
	t.Helper()
	bodies := map[string]Record{}
	for _, r := range records {
		if r.Type == "response" || r.Type == "resource" {
			if _, twice := bodies[r.URL]; twice {
				t.Errorf("%s is in the archive twice", r.URL)
			}
			bodies[r.URL] = r
		}
	}
	return bodies
}
