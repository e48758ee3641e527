package fetch

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/wend/wend/internal/testkit/testservers"
	"github.com/wend/wend/weburl"
)

// compress knows the content codings, and "raw" for deflate without its wrapper.
func compress(t testing.TB, name, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	var err error
	switch name {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "raw":
		w, err = flate.NewWriter(&out, flate.DefaultCompression)
	case "br":
		w = brotli.NewWriter(&out)
	case "zstd":
		w, err = zstd.NewWriter(&out)
	}
	if err != nil || !testservers.Say(w, text) || w.Close() != nil {
		t.Error("cannot compress", name, err)
	}
	return out.String()
}

func codedReply(coding, body string) testservers.Act {
	return testservers.Send(fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\nContent-Length: %d\r\n\r\n%s", coding, len(body), body))
}

var codingOf = map[string]string{"gzip": "gzip", "deflate": "deflate", "raw": "deflate", "br": "br", "zstd": "zstd"}

var trailerSize = map[string]int{"gzip": 8, "deflate": 4}

func TestContentCodings(t *testing.T) {
	var page strings.Builder
	for i := range 20000 {
		fmt.Fprintln(&page, "line", i*i)
	}
	text := page.String()
	for name, coding := range codingOf {
		t.Run(name, func(t *testing.T) {
			coded := compress(t, name, text)
			c := closing(t, new(Client))
			s := serveRaw(t, codedReply(coding, coded))
			for range 3 { // the later ones have a used decoder
				wantBody(t, c, s.url, text)
			}
			if got := s.connections.Load(); got != 1 {
				t.Errorf("%d connections, want 1", got)
			}
			wantBody(t, c, serveRaw(t, codedReply(coding, "")).url, "")
			for _, end := range []int{1, 5, len(coded) / 2, len(coded) - 1 - trailerSize[name]} {
				if err := drain(t.Context(), c, serveRaw(t, codedReply(coding, coded[:end])).url); !errors.Is(err, ErrTruncated) {
					t.Errorf("cut at %d of %d: %v", end, len(coded), err)
				}
			}
			if err := drain(t.Context(), c, serveRaw(t, codedReply(coding, strings.Repeat("\xff", 99))).url); !errors.Is(err, ErrProtocol) {
				t.Errorf("garbage: %v", err)
			}
		})
	}
}

func TestOddContentCodings(t *testing.T) {
	c := closing(t, new(Client))
	zipped := compress(t, "gzip", "ab")
	wantBody(t, c, serveRaw(t, codedReply("X-GZIP", zipped+zipped+"\n\n")).url, "abab")
	wantBody(t, c, serveRaw(t, codedReply("gzip, br", compress(t, "br", zipped))).url, "ab")
	wantBody(t, c, serveRaw(t, codedReply("UTF-8", "ab")).url, "ab")
	wantReason(t, drain(t.Context(), c, serveRaw(t, codedReply("gzip,gzip,gzip", "x")).url), ErrProtocol, "more than 2 content codings")

	archive := Request{URL: weburl.MustParse(serveRaw(t, codedReply("gzip", zipped)).url + "/a.tar.gz"), Uncompressed: true}
	if resp, body := mustRead(t, c, archive); body != zipped || resp.MediaType != "application/gzip" {
		t.Errorf("a stored archive comes as %s, %q", resp.MediaType, body)
	}
}

func TestUnfinishedCodings(t *testing.T) {
	c := closing(t, new(Client))
	for name, size := range trailerSize {
		coded := compress(t, name, "ab")
		for missing := 1; missing <= size; missing++ {
			wantBody(t, c, serveRaw(t, codedReply(name, coded[:len(coded)-missing])).url, "ab")
		}
		broken := fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\nContent-Length: %d\r\n\r\n%s", name, len(coded), coded[:len(coded)-1])
		wantReason(t, drain(t.Context(), c, serveRaw(t, sendAndHangUp(broken)).url), ErrTruncated, "transfer cut short")
	}
	spoiled := func(coded string) string { return coded[:len(coded)-1] + "?" }
	wantBody(t, c, serveRaw(t, codedReply("gzip", spoiled(compress(t, "gzip", "ab")))).url, "ab")
	wantReason(t, drain(t.Context(), c, serveRaw(t, codedReply("deflate", spoiled(compress(t, "deflate", "ab")))).url), ErrProtocol, "invalid deflate data")

	var flushed bytes.Buffer
	w := gzip.NewWriter(&flushed)
	if !testservers.Say(w, "ab") || w.Flush() != nil {
		t.Fatal("cannot compress")
	}
	s := serveRaw(t, codedReply("gzip", flushed.String()))
	for range 2 {
		wantBody(t, c, s.url, "ab")
	}
	unframed := sendAndHangUp("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + flushed.String())
	wantReason(t, drain(t.Context(), c, serveRaw(t, unframed).url), ErrTruncated, "transfer cut short")
}

func TestGzipAsATransferCoding(t *testing.T) {
	for _, body := range []string{compress(t, "gzip", "ab"), "ab"} {
		wantBody(t, closing(t, new(Client)), serveRaw(t, sendAndHangUp("HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\n"+body)).url, "ab")
	}
}

func TestBombIsStreamed(t *testing.T) {
	const megabytes = 128
	for _, name := range []string{"gzip", "zstd"} {
		s := serveRaw(t, codedReply(name, strings.Repeat(compress(t, name, string(make([]byte, 1<<20))), megabytes)))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := drain(t.Context(), closing(t, new(Client)), s.url); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > megabytes/4 {
			t.Errorf("%s: %d MiB allocated for %d MiB", name, used, megabytes)
		}
	}
}

func TestZstdWindowIsBounded(t *testing.T) {
	const gigabyteWindow = "\x28\xb5\x2f\xfd\x00\xa0\x09\x00\x00x"
	wantReason(t, drain(t.Context(), closing(t, new(Client)), serveRaw(t, codedReply("zstd", gigabyteWindow)).url), ErrProtocol, "invalid zstd data")
}

// FuzzDecode also checks that no input spoils a decoder for the next body.
func FuzzDecode(f *testing.F) {
	good := map[string]string{}
	for name := range codingOf {
		good[name] = compress(f, name, "text text text")
		f.Add([]byte(good[name]))
	}
	var c Client
	decode := func(coding string, coded io.Reader) ([]byte, error) {
		resp := &Response{Header: http.Header{"Content-Encoding": {coding}}, Body: io.NopCloser(coded)}
		if err := c.decode(resp, Request{}); err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		return io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	}
	f.Fuzz(func(t *testing.T, coded []byte) {
		for name, coding := range codingOf {
			_, _ = decode(coding, bytes.NewReader(coded))
			if text, err := decode(coding, strings.NewReader(good[name])); err != nil || string(text) != "text text text" {
				t.Errorf("%s: then %q, %v", name, text, err)
			}
		}
	})
}
