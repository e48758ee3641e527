package weburl

import (
	"path"
	"strings"
	"testing"
)

func TestFilePathRoundTrip(t *testing.T) {
	for _, c := range []struct {
		windows   bool
		path, url string
	}{
		{false, "/", "file:///"},
		{false, "/srv/a b/50%#?.html", "file:///srv/a%20b/50%25%23%3F.html"},
		{false, "/srv/back\\slash/tab\t/end ", "file:///srv/back%5Cslash/tab%09/end%20"},
		{false, "/caf\xe9/é/", "file:///caf%E9/%C3%A9/"},
		{false, "/C|/a", "file:///C%7C/a"},
		{true, `C:\`, "file:///C:/"},
		{true, `c:\My Documents\50%#.html`, "file:///c:/My%20Documents/50%25%23.html"},
		{true, `\\server\share\a\`, "file://server/share/a/"},
		{true, `\\wsl$\Debian\a`, "file://wsl$/Debian/a"},
		{true, `\\localhost\c$\a`, "file:////localhost/c$/a"},
		{true, `\\büro\share\a`, "file://xn--bro-hoa/share/a"},
	} {
		u, err := fromFilePath(c.path, c.windows)
		if u.String() != c.url {
			t.Errorf("%q becomes %q, %v, want %q", c.path, u, err, c.url)
		}
		if path, err := u.filePath(c.windows); path != c.path {
			t.Errorf("%q becomes %q, %v, want %q", u, path, err, c.path)
		}
	}
}

func TestOtherWindowsSpellings(t *testing.T) {
	for path, want := range map[string]string{
		`\\?\C:\a`: "file:///C:/a", `\\.\C:\a`: "file:///C:/a", `\\?\UNC\server\share`: "file://server/share",
		`C:/a/../b`: "file:///C:/b", `C:a`: "", `C:`: "", `\a`: "", `a`: "", `\\.\pipe\a`: "", `\\\C:\a`: "",
	} {
		if u, err := fromFilePath(path, true); u.String() != want || (err == nil) != (want != "") {
			t.Errorf("%q becomes %q, %v, want %q", path, u, err, want)
		}
	}
	for url, want := range map[string]string{
		"file:///C|/a": `C:\a`, "file://C:/a": `C:\a`, "file:///c%3A/a": `c:\a`, "file://localhost/C:/a?q#f": `C:\a`,
		"file:///C:": `C:\`, "file:////server/share/a": `\\server\share\a`, "file://///server/share": `\\server\share`,
		"file:///a": "", "file:///C:/a%5C..%5Cb": "", "file://./pipe/a": "", "file:////%3F/C:/a": "",
	} {
		if path, err := MustParse(url).filePath(true); path != want || (err == nil) != (want != "") {
			t.Errorf("%q becomes %q, %v, want %q", url, path, err, want)
		}
	}
}

func TestFilePathRefusals(t *testing.T) {
	for _, url := range []string{"http://example.org/a", "file://server/a", "file:///a%2F..%2Fb", "file:///a%00"} {
		if path, err := MustParse(url).filePath(false); err == nil {
			t.Errorf("%q becomes %q", url, path)
		}
	}
	if u, err := fromFilePath("a/b", false); err == nil {
		t.Errorf("a relative path becomes %q", u)
	}
}

func FuzzFilePath(f *testing.F) {
	for _, path := range []string{"/srv/a b/50%#?.html", "/C|/../a", `C:\a\..\b`, `\\server\share\a`, `\\?\UNC\localhost\c$`} {
		f.Add(path, path[0] != '/')
	}
	f.Fuzz(func(t *testing.T, given string, windows bool) {
		u, err := fromFilePath(given, windows)
		if err != nil {
			return
		}
		back, err := u.filePath(windows)
		if err != nil {
			if !windows && !strings.Contains(given, "\x00") {
				t.Fatalf("%q becomes %q, which has no path: %v", given, u, err)
			}
			return
		}
		if !windows && path.Clean(given) == given && back != given {
			t.Fatalf("%q becomes %q, and then %q", given, u, back)
		}
		if strings.Contains(back, "\x00") || windows && strings.Contains(back, "/") {
			t.Fatalf("%q becomes %q, and then %q", given, u, back)
		}
	})
}
