package check

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/weburl"
)

func readIgnore(t *testing.T, content, dir string) *Ignore {
	t.Helper()
	ig := &Ignore{Dir: dir}
	if err := ig.Add([]byte(content), dir); err != nil {
		t.Fatal(err)
	}
	return ig
}

func excludes(ig *Ignore, url string) bool {
	return slices.ContainsFunc(ig.Exclusions(), func(re *regexp.Regexp) bool { return re.MatchString(url) })
}

func fileURL(t *testing.T, path string) string {
	t.Helper()
	u, err := weburl.FromFilePath(path)
	if err != nil {
		t.Fatal(err)
	}
	return u.String()
}

func TestIgnoreURLs(t *testing.T) {
	for _, c := range []struct{ pattern, ignored, kept string }{
		{"example.org", "https://example.org/", "https://example-org.test/"},
		{"example.org", "finger://example.org/ann", "finger://example.net/"},
		{"*.pdf  # large", "ftp://a.test/b.pdf", "ftp://a.test/pdf"},
		{"/v*/old", "https://a.test/v1/2/old", "https://a.test/old"},
		{"search?q=(x)+y", "https://a.test/search?q=(x)+y", "https://a.test/searcq=xy"},
		{"HTTPS://Bücher.test:443/a b", "https://xn--bcher-kva.test/a%20b", "https://xn--bcher-kva.test/a"},
		{"café", "https://a.test/caf%C3%A9", "https://a.test/cafe"},
		{`^https://a\.test/\d+$`, "https://a.test/12", "https://a.test/12/x"},
		{"^(http|ftp)://", "ftp://a.test/", "https://a.test/?http://"},
		{".*/private/.*", "https://a.test/private/", "https://a.test/private"},
		{"file*.md", "https://a.test/file1.md", "https://a.test/a.md"},
	} {
		ig := readIgnore(t, c.pattern, t.TempDir())
		for url, want := range map[string]bool{c.ignored: true, c.kept: false} {
			if ig.Matches(url) != want || excludes(ig, url) != want {
				t.Errorf("%q on %s: matches %t, excludes %t", c.pattern, url, ig.Matches(url), excludes(ig, url))
			}
		}
	}
}

func TestIgnoreFilesWhereverTheProjectIs(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "drafts", "project")
	ig := readIgnore(t, "drafts/\n^build/\n./notes.md\nfile*.md\nb.md#é", dir)
	for name, want := range map[string]bool{
		"a.md": false, "drafts/a.md": true, "docs/drafts/a.md": true, "build/a.md": true, "docs/build/a.md": false,
		"notes.md": true, "file1.md": true, "b.md": false, "b.md#%C3%A9": true,
	} {
		url := fileURL(t, dir) + "/" + name
		if ig.Matches(url) != want || !want && excludes(ig, url) {
			t.Errorf("%s: matches %t, excludes %t", name, ig.Matches(url), excludes(ig, url))
		}
	}
}

func TestIgnoreNamesABadLine(t *testing.T) {
	for _, content := range []string{"a\r\n!b", "a\r^(b"} {
		if err := new(Ignore).Add([]byte(content), "."); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestSavedIgnore(t *testing.T) {
	eachSaved(t, "first\n# other\ncafé\nlast$\n", func(t *testing.T, content []byte) {
		ig := readIgnore(t, string(content), ".")
		for path, want := range map[string]bool{"first": true, "caf%C3%A9": true, "last": true, "other": false} {
			if ig.Matches("https://a.test/"+path) != want {
				t.Errorf("%s: got %t", path, !want)
			}
		}
	})
}

func FuzzIgnore(f *testing.F) {
	f.Add("# note\n*.pdf\n^https://a\\.test/(b|c)$\nHTTP://é.test/**/x", "a.test/b")
	f.Fuzz(func(t *testing.T, content, rest string) {
		ig := &Ignore{}
		// What is not requested must not be missed in the report either.
		if url := "https://" + rest; ig.Add([]byte(content), ".") == nil && excludes(ig, url) && !ig.Matches(url) &&
			!slices.ContainsFunc(ig.files[0].list, func(p *regexp.Regexp) bool { return leadingWildcard().MatchString(p.String()) }) {
			t.Errorf("%q excludes %q, but does not match it", content, url)
		}
	})
}
