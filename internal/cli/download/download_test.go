package download

import (
	"errors"
	"io"
	"math/rand"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/weburl"
)

var source = weburl.MustParse("http://ann:s3cret@example.org/file?token=s3cret")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// transfer plays a server that honours any offset within content, and sends
// at most limit bytes.
func transfer(f *File, content, etag string, limit int) error {
	resp := &fetch.Response{ETag: etag}
	if offset := f.Request().Offset; offset <= int64(len(content)) {
		resp.Offset = offset
	}
	rest := content[resp.Offset:]
	resp.Body = io.NopCloser(strings.NewReader(rest))
	if limit < len(rest) {
		cut := iotest.ErrReader(&fetch.Error{Err: fetch.ErrTruncated})
		resp.Body = io.NopCloser(io.MultiReader(strings.NewReader(rest[:limit]), cut))
	}
	if err := f.Accept(resp); err != nil {
		return err
	}
	if _, err := io.Copy(f, resp.Body); err != nil {
		return err
	}
	return f.Finish()
}

// Whenever transfers fail and the resource changes, the file is only ever what
// it was at first, or a whole version.
func TestVersionsAreNeverJoined(t *testing.T) {
	for seed := range int64(60) {
		random := rand.New(rand.NewSource(seed))
		noise := func() string {
			b := make([]byte, 100+random.Intn(4*maxOverlap))
			random.Read(b)
			return string(b)
		}
		name, good, content, etag := filepath.Join(t.TempDir(), "file"), noise(), noise(), ""
		if seed%3 == 0 {
			good = content[:len(content)/2]
		}
		check(t, os.WriteFile(name, []byte(good), 0o644))
		for done := false; !done; {
			if random.Intn(3) == 0 {
				content = noise()
			}
			if seed%2 == 0 {
				etag = strconv.QuoteToASCII(content[:8])
			}
			f, err := Open(name, source, true)
			check(t, err)
			err = transfer(f, content, etag, 50+random.Intn(3*maxOverlap))
			if errors.Is(err, ErrChanged) {
				err = transfer(f, content, etag, 50+random.Intn(3*maxOverlap))
			}
			part := f.Close()
			done = err == nil
			if done {
				good = content
			} else if !errors.Is(err, fetch.ErrTruncated) {
				t.Fatal(err)
			}
			if got, _ := os.ReadFile(name); string(got) != good || done && part != "" {
				t.Fatalf("seed %d: after %v, the file has %d bytes, not %d; part %q", seed, err, len(got), len(good), part)
			}
		}
		if left, _ := os.ReadDir(filepath.Dir(name)); len(left) != 1 {
			t.Errorf("seed %d leaves %v", seed, left)
		}
	}
}

func TestValidatorCatchesWhatTheOverlapCannot(t *testing.T) {
	name, tail := filepath.Join(t.TempDir(), "file"), strings.Repeat("x", 4*maxOverlap)
	f, err := Open(name, source, false)
	check(t, err)
	_ = transfer(f, "old"+tail, `"1"`, 3*maxOverlap) // it is cut short
	f.Close()
	if info, _ := os.ReadFile(name + ".part.info"); len(info) == 0 || strings.Contains(string(info), "s3cret") {
		t.Errorf("the info is %q", info)
	}

	f, err = Open(name, source, true)
	check(t, err)
	defer f.Close()
	if req := f.Request(); req.Offset != 2*maxOverlap || req.ETag != `"1"` {
		t.Errorf("request %+v", req)
	}
	if err := transfer(f, "new"+tail, `"2"`, len(tail)); !errors.Is(err, ErrChanged) || f.Request().Offset != 0 {
		t.Errorf("error %v, then %+v", err, f.Request())
	}
}

func TestOneDownloadAtATime(t *testing.T) {
	name := filepath.Join(t.TempDir(), strings.Repeat("é", 127))
	f, err := Open(name, source, false)
	check(t, err)
	defer f.Close()
	if _, err := Open(name, source, false); err == nil {
		t.Error("a second download was let in")
	}
	check(t, transfer(f, "whole", "", 5))
}

func TestLinkAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix permissions")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	check(t, os.WriteFile(target, []byte("old"), 0o700))
	check(t, os.Symlink(target, link))
	f, err := Open(link, source, false)
	check(t, err)
	defer f.Close()
	check(t, transfer(f, "newer", "", 5))
	if info, err := os.Stat(target); err != nil || info.Size() != 5 || info.Mode().Perm() != 0o700 {
		t.Errorf("the target is %v, %v", info, err)
	}
}
