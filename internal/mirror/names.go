package mirror

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

const (
	frontName = "index.html"
	// elsewhere holds, by host, what lies outside the start's folder.
	elsewhere = "_elsewhere"
	// These are in bytes, before a hash is added. They leave the user's own folder
	// room within the 260 characters that Windows allows a path.
	maxSegment = 80
	maxFolders = 90
)

// A namer gives each file and folder a name of its own, on any file system.
type namer struct {
	taken   map[string]bool   // by clashKey
	folders map[string]string // by their path in the URL
	fold    cases.Caser
}

// assignNames names all the pages at once, so that the order of the crawl does not
// matter. The front page is at index.html if a browser can show it.
func assignNames(pages []*page, front *page) {
	n := namer{taken: map[string]bool{frontName: true}, folders: map[string]string{}, fold: cases.Fold()}
	home, _ := segmentsOf(front)
	if isShown := front.mediaType == format.HTML || becomesPage(front.mediaType); isShown {
		front.name = frontName
	}
	type wish struct {
		page         *page
		folder, name string
		isExact      bool
	}
	var wishes []wish
	for _, p := range pages {
		if p.name != "" {
			continue
		}
		folders, last := segmentsOf(p)
		if len(folders) >= len(home) && slices.Equal(folders[:len(home)], home) {
			folders = folders[len(home):]
		} else {
			folders[0] = strings.ReplaceAll(folders[0], ":", "_")
			folders = slices.Insert(folders, 0, elsewhere)
		}
		folder, fits := n.folder(folders)
		name, isSafe := safeName(cmp.Or(last, "index"))
		extended := name + extensionFor(name, p.mediaType, p.url.HasQuery())
		if p.url.HasQuery() {
			extended = withQuery(extended, p.url.Query())
		}
		if !isSafe || !fits || p.url.HasQuery() {
			extended = withHash(extended, p.url.String())
		}
		wishes = append(wishes, wish{p, folder, extended, extended == last})
	}
	// A file that needs no other name than its own has the first right to it.
	for _, exact := range []bool{true, false} {
		for _, w := range wishes {
			if w.isExact == exact {
				w.page.name = n.claim(w.folder, w.name, w.page.url.String())
			}
		}
	}
}

// segmentsOf returns the folders of a page, its host first, and its own name, all unescaped.
func segmentsOf(p *page) (folders []string, last string) {
	at := p.url.Path()
	if strings.HasPrefix(p.url.Scheme(), "gopher") {
		at = at[min(len(at), len("/1")):] // the item's type
	}
	if p.mediaType == format.GopherMenu || p.mediaType == format.FTPListing {
		at += "/"
	}
	segments := strings.Split(at, "/")
	folders = []string{cmp.Or(p.url.Host(), p.url.Scheme())}
	for _, s := range segments[:len(segments)-1] {
		if s != "" {
			folders = append(folders, weburl.Unescape(s))
		}
	}
	return folders, weburl.Unescape(segments[len(segments)-1])
}

// folder returns the path for a URL's folders. Where they do not all fit, it is that of the first few.
func (n *namer) folder(segments []string) (at string, fits bool) {
	var key string
	for _, s := range segments {
		key += "\x00" + s
		if n.folders[key] == "" {
			name, isSafe := safeName(s)
			if !isSafe {
				name = withHash(name, key)
			}
			if len(at)+len(name) > maxFolders {
				return at, false
			}
			n.folders[key] = n.claim(at, name, key)
		}
		at = n.folders[key]
	}
	return at, true
}

func (n *namer) claim(folder, name, url string) string {
	for tries := 0; ; tries++ {
		candidate := path.Join(folder, name)
		if tries > 0 {
			candidate = path.Join(folder, withHash(name, url+strings.Repeat(" ", tries-1)))
		}
		// Windows goes by upper case, and macOS by folding, in any normal form.
		if key := norm.NFC.String(n.fold.String(strings.ToUpper(norm.NFD.String(candidate)))); !n.taken[key] {
			n.taken[key] = true
			return candidate
		}
	}
}

var notInName = patterns.Lazy(`[^A-Za-z0-9]+`)

// withQuery adds the start of a query, so that people can tell a wiki's pages apart.
func withQuery(name, query string) string {
	const longest = 30
	words := notInName().ReplaceAllString(weburl.Unescape(query), "_")
	return withSuffix(name, "-"+words[:min(len(words), longest)])
}

func withHash(name, of string) string {
	return withSuffix(name, fmt.Sprintf("-%08x", uint32(xxh3.HashString(of))))
}

func withSuffix(name, suffix string) string {
	extension := path.Ext(name)
	if len(extension) > len(".webmanifest") {
		extension = ""
	}
	return strings.TrimSuffix(name, extension) + suffix + extension
}

// reserved matches what Windows takes for a device, or for another file's short name.
var reserved = patterns.Lazy(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]|.{1,6}~\d+) *(\.|$)`)

// safeName returns a name that every system can hold, and whether that is the one
// given. It never begins with a dot, so a site cannot plant a .git or an .htaccess.
func safeName(given string) (name string, isSame bool) {
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"/\|?*`, r) || r == utf8.RuneError || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, given)
	if len(name) > maxSegment {
		extension := path.Ext(name)
		extension = extension[:min(len(extension), len(".webmanifest"))]
		name = strings.ToValidUTF8(name[:maxSegment-len(extension)]+extension, "")
	}
	if reserved().MatchString(name) {
		name = "_" + strings.ReplaceAll(name, "~", "_")
	}
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, " ") {
		name = "_" + name[1:]
	}
	if strings.HasSuffix(name, ".") || strings.HasSuffix(name, " ") {
		name = name[:len(name)-1] + "_"
	}
	return name, name == given
}

// extensionFor returns what a name lacks to be opened as its media type, which a
// browser tells from the name alone once the file is on disk.
func extensionFor(name, mediaType string, hasQuery bool) string {
	if becomesPage(mediaType) {
		mediaType = format.HTML
	}
	suggested := format.ByName(name)
	isRun := format.Is(suggested, format.WebPage) || suggested == format.SVG
	switch {
	case suggested != "" && suggested == format.Canonical(mediaType):
		return ""
	case isRun: // so that what was served as text stays text
		return cmp.Or(format.Extension(mediaType), ".bin")
	case format.Is(mediaType, format.Vague) && (path.Ext(name) != "" && !hasQuery || format.Canonical(mediaType) == format.Binary):
		return ""
	case suggested != "" && !isRewritten(mediaType):
		return ""
	}
	return format.Extension(mediaType)
}
