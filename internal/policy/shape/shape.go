// Package shape reads in a web URL what sort of page it may name, by words and
// forms that applications have in common. It knows no product.
package shape

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// Signs are the marks of a URL that a program made. A URL with none is plain.
type Signs uint8

// The signs.
const (
	Query   Signs = 1 << iota // it has parameters
	Hashed                    // a segment or a value is a hash, as of a commit
	Dated                     // its path ends in a date, or a value is one
	Paged                     // a parameter counts pages
	Doubled                   // its path has an empty segment
	Viewed                    // a segment names a view of something, such as "history"
)

const (
	digits   = "0123456789"
	longHash = 32 // the length from which any hexadecimal number is a hash
)

var (
	endsInDate     = patterns.Lazy(`/(?:19|2[01])\d\d[/-](?:0?[1-9]|1[0-2]|[wW]\d\d?)(?:[/-][0-3]?\d)?(?:/page/\d+)?/?$`)
	startsWithDate = patterns.Lazy(`^(?:19|2[01])\d\d(?:(?:-|/|%2F)[01]?\d|[01]\d(?:[0-3]\d(?:\d{6})?)?$)`)
	unixTime       = patterns.Lazy(`^[12]\d{9}$`)
)

// SignsOf returns a URL's signs. It is quick for a plain one.
func SignsOf(u weburl.URL) (signs Signs) {
	p := u.Path()
	mayBeDated := false
	for segment := range strings.SplitSeq(strings.TrimPrefix(p, "/"), "/") {
		mayBeDated = mayBeDated || len(segment) >= len("2000") && (segment[:2] == "19" || segment[:2] == "20" || segment[:2] == "21")
		switch name := stem(segment); {
		case IsHash(name), len(name) > longHash && IsHash(name[len(name)-longHash:]):
			signs |= Hashed
		case isView(name):
			signs |= Viewed
		}
	}
	if mayBeDated && endsInDate().MatchString(p) {
		signs |= Dated
	}
	if strings.Contains(p, "//") {
		signs |= Doubled
	}
	if !u.HasQuery() && !strings.Contains(p, ";") {
		return signs
	}
	for param := range Params(u) {
		signs |= Query
		switch {
		case IsHash(param.Value):
			signs |= Hashed
		case param.dates():
			signs |= Dated
		case param.pages():
			signs |= Paged
		}
	}
	return signs
}

func stem(segment string) string {
	name, _, _ := strings.Cut(segment, ".")
	return name
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, digits) == "" }

// IsHash reports whether s looks like a hash in hexadecimal.
func IsHash(s string) bool {
	const shortest = 7
	letters := 0
	for i := range len(s) {
		if s[i]-'a' < 6 {
			letters++
		} else if s[i]-'0' >= 10 {
			return false
		}
	}
	return len(s) >= longHash || len(s) >= shortest && letters > 0 && letters < len(s)
}

// HasShortID reports whether a path ends in a short hash that names a thing, such
// as a ticket, and not a version of one.
func HasShortID(u weburl.URL) bool {
	folder, id := path.Split(strings.TrimSuffix(u.Path(), "/"))
	versions := []string{"commit", "commits", "ci", "rev", "revision", "changeset", "info", "artifact", "object", "blob", "tree", "file"}
	return IsHash(id) && len(id) < longHash && !slices.Contains(versions, path.Base(folder))
}

// LooksRandom reports whether s may be a token: it is long, and its letters and
// digits are mixed as those of a name seldom are.
func LooksRandom(s string) bool {
	const shortest = 8
	if len(s) < shortest {
		return false
	}
	changes := 0
	for i := 1; i < len(s); i++ {
		if a, b := classOf(s[i-1]), classOf(s[i]); a != b && a != 0 && b != 0 {
			changes++
		}
	}
	return IsHash(s) || changes >= 3 && changes*5 >= len(s) && (strings.ContainsAny(s, digits) || changes*3 >= len(s))
}

// classOf returns the first digit or letter of c's kind, or 0.
func classOf(c byte) byte {
	switch {
	case '0' <= c && c <= '9':
		return '0'
	case 'a' <= c && c <= 'z':
		return 'a'
	case 'A' <= c && c <= 'Z':
		return 'A'
	}
	return 0
}

func isView(name string) bool {
	for name != "" && (name[0] == '_' || name[0] == '+') {
		name = name[1:]
	}
	switch name {
	case "edit", "history", "diff", "compare", "print", "raw", "plain", "log", "blame", "annotate", "revisions", "backlinks",
		"export", "delete", "login", "feed", "rss", "atom", "embed", "reply", "commit", "patch", "stats":
		return true
	}
	return false
}

func isScript(segment string) bool {
	return slices.Contains([]string{".php", ".cgi", ".pl", ".py", ".asp", ".aspx", ".jsp", ".cfm", ".do"}, path.Ext(segment))
}

// Pattern returns what a URL shares with others that one part of a program makes,
// such as "/wiki/*?action=history". It leaves out the host.
func Pattern(u weburl.URL) string {
	const keptFolders = 2
	p, _, _ := strings.Cut(u.Path(), ";")
	segments := strings.Split(strings.Trim(p, "/"), "/")
	var b strings.Builder
	for i, segment := range segments {
		namespace, _, inNamespace := strings.Cut(segment, ":")
		last := i == len(segments)-1
		switch {
		case segment == "", isView(stem(segment)), isScript(segment):
		case last && inNamespace:
			segment = namespace + ":*"
		case last, i >= keptFolders, strings.ContainsAny(segment, digits), i == 0 && (len(segments) > keptFolders || isView(segments[1])):
			segment = "*"
		}
		if segment != "*" || !strings.HasSuffix(b.String(), "/*") {
			b.WriteString("/" + segment)
		}
	}
	if names := ParamNames(u); names != "" {
		b.WriteString("?" + names)
	}
	const longest = 200
	return strings.ToValidUTF8(b.String()[:min(b.Len(), longest)], "")
}

// ParamNames returns a URL's parameters, sorted, with only the values that select
// what a program does.
func ParamNames(u weburl.URL) string {
	var names []string
	for p := range Params(u) {
		switch {
		case p.Selects():
			names = append(names, p.Name+"="+p.Value)
		case p.Value == "" && strings.ContainsAny(p.Name, digits):
			names = append(names, "*")
		default:
			names = append(names, p.Name+"=*")
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), "&")
}

var lastNumber = patterns.Lazy(`(\d{1,9})(?:\.\w+|/)?$`)

// Series returns the number by which a URL may be one of a row of pages, and the
// URL with "#" in the place of that number. Both are zero if there is none.
func Series(u weburl.URL) (series string, number int) {
	for p := range Params(u) {
		if n, err := strconv.Atoi(p.Value); err == nil && p.pages() {
			return Without(u, func(other Param) bool { return other == p }).String() + "#" + p.Name, n
		}
	}
	text := u.String()
	at := lastNumber().FindStringSubmatchIndex(u.Path())
	if at == nil || SignsOf(u)&^Viewed != 0 {
		return "", 0
	}
	start, end := len(text)-len(u.Path())+at[2], len(text)-len(u.Path())+at[3]
	number, _ = strconv.Atoi(text[start:end]) // at most nine digits
	return text[:start] + "#" + text[end:], number
}
