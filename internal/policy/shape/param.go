package shape

import (
	"iter"
	"slices"
	"strings"

	"github.com/wend/wend/weburl"
)

// A Param is a parameter of a URL, with its name and value as they are written.
type Param struct{ Name, Value string }

// Params yields the parameters after a semicolon in a URL's path, and then those
// of its query, which "&" or ";" separate.
func Params(u weburl.URL) iter.Seq[Param] {
	return func(yield func(Param) bool) {
		_, inPath, _ := strings.Cut(u.Path(), ";")
		inPath, _, _ = strings.Cut(inPath, "/")
		for _, list := range [...]string{inPath, u.Query()} {
			for pair := range strings.FieldsFuncSeq(list, isSeparator) {
				name, value, _ := strings.Cut(pair, "=")
				if !yield(Param{name, value}) {
					return
				}
			}
		}
	}
}

func isSeparator(r rune) bool { return r == '&' || r == ';' }

// Without returns a URL less the parameters that drop picks. All else keeps its spelling.
func Without(u weburl.URL, drop func(Param) bool) weburl.URL {
	if !slices.ContainsFunc(slices.Collect(Params(u)), drop) {
		return u
	}
	front, query, _ := strings.Cut(u.WithoutFragment().String(), "?")
	if start := len(front) - len(u.Path()) + strings.IndexByte(u.Path(), ';'); strings.Contains(u.Path(), ";") {
		end := start + strings.IndexByte(front[start:]+"/", '/')
		front = front[:start] + withoutPairs(front[start:end], drop) + front[end:]
	}
	if kept := withoutPairs("&"+query, drop); query != "" && kept != "" {
		front += "?" + kept[1:]
	}
	shorter, err := weburl.Parse(front)
	if err != nil {
		return u
	}
	return shorter
}

// withoutPairs filters a list in which a separator stands before each pair.
func withoutPairs(list string, drop func(Param) bool) (kept string) {
	for list != "" {
		end := 1 + strings.IndexFunc(list[1:]+"&", isSeparator)
		name, value, _ := strings.Cut(list[1:end], "=")
		if !drop(Param{name, value}) {
			kept += list[:end]
		}
		list = list[end:]
	}
	return kept
}

func (p Param) nameIs(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, p.Name) })
}

// Selects reports whether the parameter says what a program is to do, and not
// what with.
func (p Param) Selects() bool {
	return p.nameIs("action", "do", "a", "act", "op", "cmd", "command", "mode", "view", "task", "func", "function", "module",
		"tab", "format", "type", "feed") && len(p.Value) <= 24 && !isNumber(p.Value)
}

// Identifies reports whether the parameter is likely to say which page is meant.
func (p Param) Identifies() bool {
	return strings.HasSuffix(strings.ToLower(p.Name), "id") || p.nameIs("page") && !isNumber(p.Value) ||
		p.nameIs("p", "n", "t", "f", "name", "title", "slug", "item", "article", "post", "topic", "thread", "product", "sku", "doc", "node", "file", "path")
}

func (p Param) pages() bool {
	return isNumber(p.Value) && p.nameIs("page", "paged", "pg", "pagenum", "pageno", "page_no", "offset", "ofs", "start", "skip", "first", "from")
}

func (p Param) dates() bool {
	if p.nameIs("year", "month", "week", "day", "date", "y", "m", "d") && strings.ContainsAny(p.Value, digits) {
		return true
	}
	return !p.Identifies() && (startsWithDate().MatchString(p.Value) || unixTime().MatchString(p.Value))
}
