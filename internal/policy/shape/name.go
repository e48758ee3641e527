package shape

import (
	"path"
	"slices"
	"strings"

	"github.com/wend/wend/weburl"
)

// A Name is what tells a page's URL from its neighbours'.
type Name struct {
	path  string
	parts []string
}

var wordSeparators = strings.NewReplacer("_", " ", "+", " ", "-", " ")

// fold undoes the ways in which programs spell one name.
func fold(s string) string { return wordSeparators.Replace(strings.ToLower(weburl.Unescape(s))) }

// NameOf returns the values of a URL's parameters. Unless one of those says which
// page is meant, it adds the last segment, if that is no program or index.
func NameOf(u weburl.URL) Name {
	name, identified := Name{path: u.Path()}, false
	for p := range Params(u) {
		if p.Value != "" && !p.Selects() {
			name.parts = append(name.parts, fold(p.Value))
			identified = identified || p.Identifies() && !IsHash(p.Value)
		}
	}
	last := path.Base(strings.TrimSuffix(u.Path(), "/index.html"))
	if !identified && last != "/" && last != "." && !isScript(last) {
		name.parts = append(name.parts, fold(strings.TrimSuffix(last, path.Ext(last))))
	}
	name.parts = slices.DeleteFunc(name.parts, func(part string) bool { return part == "" })
	return name
}

// IsIn reports whether another URL repeats the whole name, as a link to a page's
// history does. A page without a name is repeated by its own path with a query
// that picks no other page.
func (n Name) IsIn(other weburl.URL) bool {
	if len(n.parts) == 0 {
		return other.Path() == n.path && other.HasQuery() && !slices.ContainsFunc(slices.Collect(Params(other)), Param.Identifies)
	}
	text := fold(other.RequestTarget())
	return !slices.ContainsFunc(n.parts, func(part string) bool { return !standsIn(text, part) })
}

func standsIn(text, part string) bool {
	const delimiters = "/:=?&;."
	for from := 0; ; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(part)
		if start > 0 && strings.IndexByte(delimiters, text[start-1]) >= 0 && (end == len(text) || strings.IndexByte(delimiters, text[end]) >= 0) {
			return true
		}
		from = start + 1
	}
}

// Mask returns a text in lower case, with "*" in the place of the name.
func (n Name) Mask(text string) string {
	text = fold(text)
	for _, part := range n.parts {
		text = strings.ReplaceAll(text, part, "*")
	}
	return text
}

// Added returns the segments that another URL's path has and this page's lacks,
// with the name masked.
func (n Name) Added(other weburl.URL) string {
	own := strings.Split(n.path, "/")
	added := slices.DeleteFunc(strings.Split(other.Path(), "/"), func(segment string) bool { return slices.Contains(own, segment) })
	return n.Mask(strings.Join(added, "/"))
}

// The names that MadeUp gives. They are always the same, so that they are easy
// to find in a server's log.
const (
	madeUpName   = "wendnosuchpage"
	madeUpNumber = "987654321"
)

// MadeUp returns a URL like u that names no page.
func MadeUp(u weburl.URL) (weburl.URL, bool) {
	params := slices.DeleteFunc(slices.Collect(Params(u)), func(p Param) bool { return p.Selects() || p.Value == "" })
	text := u.String()
	switch {
	case len(params) > 0:
		p := params[max(0, slices.IndexFunc(params, Param.Identifies))]
		if paging := slices.IndexFunc(params, Param.pages); paging >= 0 {
			p = params[paging]
		}
		at := strings.LastIndex(text, p.Name+"="+p.Value) + len(p.Name+"=")
		text = text[:at] + otherName(p.Value) + text[at+len(p.Value):]
	case u.HasQuery() || strings.Trim(u.Path(), "/") == "":
		return weburl.URL{}, false
	default:
		front := strings.TrimSuffix(text, "/")
		at := strings.LastIndexByte(front, '/') + 1
		text = front[:at] + otherName(front[at:]) + text[len(front):]
	}
	madeUp, err := weburl.Parse(text)
	return madeUp, err == nil
}

// otherName keeps a name's extension, and whether it is a number.
func otherName(name string) string {
	extension := path.Ext(name)
	if isScript(name) || !slices.Contains([]string{".html", ".htm"}, extension) {
		extension = ""
	}
	if isNumber(strings.TrimSuffix(name, extension)) {
		return madeUpNumber + extension
	}
	return madeUpName + extension
}
