package generator

import (
	"bytes"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/links"
)

func isMarkdownFile(name string) bool { return format.ByName(name) == format.Markdown }

func isMarkdownEntry(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".md") }

// isBuiltFile reports whether a file is one that a browser loads as it is.
func isBuiltFile(name string) bool { return format.Is(format.ByName(name), format.Built) }

// besideFile returns the path that a relative link names on disk.
func besideFile(from, name string) string { return join(filepath.Dir(from), name) }

// fileTarget returns a link's target in a file. The fragment of an include or
// a listing selects a part of the file, and is no anchor.
func fileTarget(file string, l Link) Target {
	if l.Rel == links.RelInclude || l.Rel == links.RelListing {
		return Target{Path: file}
	}
	return Target{Path: file, Fragment: l.Fragment}
}

// followAddress returns where a reference leads from a page. Both addresses are
// from the top of the site, without a slash before them, and a folder's ends in one.
func followAddress(page, ref string) (address string, inside bool) {
	if strings.HasPrefix(ref, "/") {
		address = path.Clean(ref)[1:]
	} else {
		address = path.Join(path.Dir(page), ref)
	}
	if address == "." || address == "" {
		return "", true
	}
	if last := path.Base(ref); strings.HasSuffix(ref, "/") || last == "." || last == ".." {
		address += "/"
	}
	return address, !strings.HasPrefix(address, "../")
}

// proseLines yields the lines of Markdown that are outside fenced code, without their indentation.
func proseLines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var fence []byte
		for line := range bytes.Lines(text) {
			line = bytes.TrimSpace(line)
			marker := line[:len(line)-len(bytes.TrimLeft(line, "`~"))]
			switch {
			case fence != nil && len(marker) == len(line) && bytes.HasPrefix(marker, fence):
				fence = nil
			case fence != nil:
			case len(marker) >= 3 && !bytes.Contains(line[len(marker):], marker):
				fence = marker
			case !yield(line):
				return
			}
		}
	}
}

// An includeIndex knows which of a site's pages include which files. It reads
// the pages when it is first asked.
type includeIndex struct {
	once      sync.Once
	includers map[string][]string
}

// of returns the pages in dir that include a part. The directive starts with a
// literal, and its first group is the file's name.
func (x *includeIndex) of(part string, site Site, dir string, directive *regexp.Regexp) []string {
	x.once.Do(func() {
		x.includers = map[string][]string{}
		for _, page := range filesIn(dir) {
			if !isMarkdownFile(page) {
				continue
			}
			for _, match := range directive.FindAllSubmatch(ReadText(page), -1) {
				name := string(match[1])
				file := site.Resolve(page, Link{Ref: name, Path: name, Rel: links.RelInclude}).Path
				if file != page && !slices.Contains(x.includers[file], page) {
					x.includers[file] = append(x.includers[file], page)
				}
			}
		}
	})
	return x.includers[part]
}

// A cursor turns rising offsets in a text into lines and columns.
type cursor struct {
	text                 []byte
	offset, line, column int // the last two from 0
}

func (c *cursor) linkAt(offset int, ref string) links.Link {
	passed := c.text[c.offset:offset]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		c.line += bytes.Count(passed, []byte("\n"))
		c.column, passed = 0, passed[last+1:]
	}
	c.offset, c.column = offset, c.column+len(bytes.Runes(passed))
	return links.Link{Ref: ref, Line: int32(c.line + 1), Column: int32(c.column + 1)}
}
