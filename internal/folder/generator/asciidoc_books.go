package generator

import (
	"path/filepath"
	"slices"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
)

// maxIncluders bounds the files that are tried as the book of one part.
const maxIncluders = 50

var (
	asciiDocInclude = patterns.Lazy(`(?m)^include::([^\s\[][^\[\n]*)\[`)
	asciiDocImages  = patterns.Lazy(`(?m)^:imagesdir:[ \t]+(\S+)`)
)

// asciiDocBooks are a repository's AsciiDoc files that include others. Asciidoctor
// counts a part's paths from the document that it converts.
type asciiDocBooks struct {
	includers map[string][]string // by included file
	images    map[string]string   // by includer, its imagesdir
}

func readAsciiDocBooks(top string) asciiDocBooks {
	books := asciiDocBooks{map[string][]string{}, map[string]string{}}
	for _, file := range filesIn(top) {
		if format.ByName(file) != format.AsciiDoc {
			continue
		}
		text := ReadText(file)
		for _, m := range asciiDocInclude().FindAllSubmatch(text, -1) {
			part := besideFile(file, string(m[1]))
			books.includers[part] = append(books.includers[part], file)
		}
		if m := asciiDocImages().FindSubmatch(text); m != nil {
			books.images[file] = string(m[1])
		}
	}
	return books
}

// resolve finds a part's link from the files that include it, directly or not.
func (b asciiDocBooks) resolve(part string, l Link) Target {
	files := []string{part}
	for i := 0; i < len(files); i++ {
		for _, book := range b.includers[files[i]] {
			if slices.Contains(files, book) || len(files) > maxIncluders {
				continue
			}
			files = append(files, book)
			dir := filepath.Dir(book)
			if file := firstFile(join(dir, l.Path), join(dir, b.images[book]+"/"+l.Path)); file != "" {
				return fileTarget(file, l)
			}
		}
	}
	return Target{}
}
