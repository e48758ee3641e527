package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/weburl"
)

var (
	// One letter before the colon is a Windows drive.
	leadingScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:`)
	hostAndPort   = regexp.MustCompile(`^(?:[^/\\:@\s]+|\[[0-9A-Fa-f:.]+\]):[0-9]+(?:[/?#]|$)`)
)

// resolveInput reads an argument that is a URL, a path, or a bare
// "example.org/docs", which means https when there is no such file.
func resolveInput(arg string) (weburl.URL, error) {
	info, statErr := os.Stat(arg)
	switch {
	case statErr == nil && !strings.Contains(arg, "://"):
		path, err := filepath.Abs(arg)
		if err != nil {
			return weburl.URL{}, err
		}
		if info.IsDir() {
			path = strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)
		}
		return weburl.FromFilePath(path)
	case hostAndPort.MatchString(arg) && !strings.HasPrefix(arg, "tel:"):
		return weburl.Parse("https://" + arg)
	case leadingScheme.MatchString(strings.TrimSpace(arg)):
		return weburl.Parse(arg)
	case looksLikeHost(arg):
		return weburl.Parse("https://" + arg)
	}
	return weburl.URL{}, fmt.Errorf("cannot read %q: %w", weburl.Redact(arg), errors.Unwrap(statErr))
}

// looksLikeHost tells "example.org/docs" from a mistyped "notes.md" or "docs/a.html".
func looksLikeHost(arg string) bool {
	name := arg
	if end := strings.IndexAny(arg, `/?#`); end >= 0 {
		name = arg[:end]
	}
	if _, err := os.Stat(name); err == nil || strings.ContainsAny(name, `\ *@`) || strings.HasPrefix(name, ".") {
		return false
	}
	ext := strings.ToLower(filepath.Ext(name))
	// These extensions end host names too.
	isFile := !slices.Contains([]string{".org", ".zip", ".mov", ".ps"}, ext) && format.ByName(name) != "" || ext == ".toml" || archive.IsName(name) || hasDatabaseExtension(name)
	return name == "localhost" || strings.HasPrefix(name, "[") || ext != "" && (name != arg || !isFile)
}

// isDatabase reports whether an argument names a crawl and not a start.
func isDatabase(arg string) bool {
	if engine.IsServer(arg) {
		return true
	}
	if info, err := os.Stat(arg); err == nil && !info.Mode().IsRegular() || strings.Contains(arg, "://") {
		return false
	}
	if hasDatabaseExtension(arg) {
		return true
	}
	f, err := os.Open(arg)
	if err != nil {
		return false
	}
	defer f.Close()
	const magic = "SQLite format 3\x00"
	head, _ := io.ReadAll(io.LimitReader(f, int64(len(magic)))) // a short file is no database
	return string(head) == magic
}

func hasDatabaseExtension(name string) bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(name)))
}

// defaultDatabase names a crawl after its first start's host, folder or file.
func defaultDatabase(start weburl.URL) string {
	name := strings.Trim(start.Hostname(), "[]")
	if path, err := start.FilePath(); err == nil {
		name = archive.Stem(filepath.Base(path))
		if name != filepath.Base(path) {
			name += "-archive" // the crawl that wrote it may have the plain name
		}
	}
	name = strings.Trim(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"/\|?*`, r) {
			return '_'
		}
		return r
	}, name), "_")
	if name == "" {
		name = start.Scheme()
	}
	return name + ".db"
}
