package check

import (
	"context"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// findsInPDF reads a fragment as RFC 8118 does. Of its parameters, only pages
// and named destinations can be missing.
func findsInPDF(fragment string, has func(anchor string) bool) bool {
	for parameter := range strings.SplitSeq(fragment, "&") {
		key, value, isPair := strings.Cut(parameter, "=")
		if !isPair {
			key, value = "", key
		}
		key, value = strings.ToLower(key), weburl.Unescape(value)
		number, err := strconv.Atoi(value)
		isPage, isName := err == nil && has("page="+strconv.Itoa(number)), value == "" || has(value)
		if key == "page" && !isPage || key == "nameddest" && !isName || key == "" && !isPage && !isName {
			return false
		}
	}
	return true
}

// findsInDocument reports whether a PDF file or a book has what a fragment names.
func findsInDocument(mediaType, fragment string, has func(anchor string) bool) bool {
	if mediaType == format.PDF {
		return findsInPDF(fragment, has)
	}
	return has(weburl.Unescape(fragment)) || strings.HasPrefix(fragment, "epubcfi(")
}

var plainExtension = patterns.Lazy(`^\.[a-z0-9]{1,12}$`)

// unreadFiles counts the files of the input folders whose links were not read, by
// extension. Those that are ignored do not count.
func (j *judge) unreadFiles(ctx context.Context) map[string]int {
	seen := map[string]bool{}
	for _, p := range j.pages {
		if p.traits&store.Followed == 0 {
			continue
		}
		if path, local := LocalPath(p.url); local {
			seen[path] = true
		}
	}
	counts := map[string]int{}
	for _, top := range (Job{Inputs: j.Inputs}).folders() {
		top += string(filepath.Separator) // it may be a symbolic link
		// The crawl has reported the folders that cannot be listed.
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == top || seen[path] && !entry.IsDir() {
				return ctx.Err()
			}
			skipped := entry.Name() == ".git" || j.SkipFile != nil && j.SkipFile(path, entry.IsDir())
			switch {
			case skipped && entry.IsDir():
				return fs.SkipDir
			case !skipped && entry.Type().IsRegular() && entry.Name()[0] != '.':
				kind := strings.ToLower(filepath.Ext(path))
				if !plainExtension().MatchString(kind) {
					kind = "other"
				}
				counts[kind]++
				seen[path] = true // folders may be nested
			}
			return nil
		})
	}
	if len(counts) == 0 {
		return nil
	}
	return counts
}
