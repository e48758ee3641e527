package naming

import (
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/text/patterns"
)

const (
	longestLabel  = 48   // in characters
	maxTitleBytes = 1000 // the rest of a title is ignored

	dividers = "-–—|·•»«›:/" // between a title's own part and the site's
)

var (
	numbering     = patterns.Lazy(`^((Chapter|Part|Appendix|Section) [0-9A-Z]+([.:]| -)|([0-9]{1,3}|[A-Z])(\.[0-9]+)+\.|[0-9]{1,3}\.) +`)
	homePageWords = patterns.Lazy(`(?i)^welcome to |(^| )home( ?page)?$|^(welcome|index|untitled)$`)
	subtitleStart = patterns.Lazy(` [-–—|]+ | \(`)
)

// An affix is a start or an end of titles on one host.
type affix struct {
	host, text string
	leading    bool
}

// affixes calls visit for each way to cut a title at a separator.
func affixes(host, title string, visit func(affix)) {
	for from, cuts := 0, 0; from < len(title) && cuts < 6; from++ {
		to := from + separatorLength(title[from:])
		if to == from {
			continue
		}
		visit(affix{host, title[from:], false})
		if title[to-1] != '(' && title[to-1] != '[' {
			visit(affix{host, title[:to], true})
		}
		from = to - 1
		cuts++
	}
}

// separatorLength measures the ": ", " (", " [" or dividers between spaces that text
// starts with. A regular expression took a twentieth of the time of a layout.
func separatorLength(s string) int {
	if strings.HasPrefix(s, ": ") || strings.HasPrefix(s, " (") || strings.HasPrefix(s, " [") {
		return 2
	}
	if s[0] == ' ' {
		if rest := strings.TrimLeft(s[1:], dividers); len(rest) < len(s)-1 && strings.HasPrefix(rest, " ") {
			return len(s) - len(rest) + 1
		}
	}
	return 0
}

// stripSiteNames returns each title without the prefix and suffix that many titles on
// its host share. It also returns each host's site name, taken from those affixes.
func stripSiteNames(pages []graph.Page) (titles []string, sites map[string]string) {
	titles = make([]string, len(pages))
	titled, counts := map[string]int{}, map[affix]int{}
	// A sample of a large site shows what is common just as well.
	stride := 1 + len(pages)/20_000
	for i, p := range pages {
		titles[i] = plain(p.Title)
		if host := origin(p.URL); titles[i] != "" && i%stride == 0 {
			titled[host]++
			affixes(host, titles[i], func(a affix) { counts[a]++ })
		}
	}
	sites = map[string]string{}
	shared, commonest := map[string][]affix{}, map[string]int{}
	for a, count := range counts {
		if count < 2 || count*4 < titled[a.host] || a.leading && count*2 < titled[a.host] {
			continue
		}
		shared[a.host] = append(shared[a.host], a)
		name := strings.Trim(a.text, " "+dividers)
		if strings.IndexAny(name, "([") == 0 {
			name = strings.Trim(name, "()[]")
		}
		if count > commonest[a.host] || count == commonest[a.host] && name < sites[a.host] {
			sites[a.host], commonest[a.host] = name, count
		}
	}
	for i, title := range titles {
		from, to := 0, len(title)
		for _, a := range shared[origin(pages[i].URL)] {
			if a.leading && strings.HasPrefix(title, a.text) {
				from = max(from, len(a.text))
			} else if !a.leading && strings.HasSuffix(title, a.text) {
				to = min(to, len(title)-len(a.text))
			}
		}
		if from >= to {
			from = 0
		}
		titles[i] = title[from:to]
	}
	return titles, sites
}

// plain makes text one line of printable characters.
func plain(s string) string {
	s = s[:min(len(s), maxTitleBytes)]
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) && !strings.Contains(s, "  ") {
		return strings.TrimSpace(s)
	}
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r == utf8.RuneError, r == '¶', unicode.In(r, unicode.Cc, unicode.Bidi_Control), r == 0xfffe, r == 0xffff:
			return -1
		}
		return r
	}, s)), " ")
}

// titlesToLabels replaces each page's title with a name: the stripped title, or the
// end of its URL if the title is missing or says nothing about the page.
func titlesToLabels(pages []graph.Page, titles []string) {
	uses := make(map[string]int32, len(titles))
	for _, title := range titles {
		uses[title]++
	}
	for i, title := range titles {
		generic := uses[title] > 2 && int(uses[title])*3 > len(pages) && !pages[i].Start
		if generic || strings.HasPrefix(title, "Index of /") || title == "<no title>" {
			title = ""
		}
		title = stripTitle(title)
		if title == "" {
			title = Tail(pages[i].URL)
		}
		titles[i] = title
	}
}

// stripTitle drops a title's number, and the explanation after its name.
func stripTitle(title string) string {
	title = title[len(numbering().FindString(title)):]
	if utf8.RuneCountInString(title) > 24 || strings.Contains(title, " — ") {
		if at := subtitleStart().FindStringIndex(title); at != nil && at[0] > 1 {
			title = title[:at[0]]
		}
	}
	return title
}

// shorten cuts text to a number of characters, between words where it can.
func shorten(s string, most int) string {
	if utf8.RuneCountInString(s) <= most {
		return s
	}
	s = string([]rune(s)[:most-1])
	if space := strings.LastIndexByte(s, ' '); space > len(s)/2 {
		s = s[:space]
	}
	return strings.TrimRight(s, " ,;:.") + "…"
}

// origin returns a URL up to the end of its host, or its scheme if it has none.
func origin(address string) string {
	scheme, rest, _ := strings.Cut(address, ":")
	if !strings.HasPrefix(rest, "//") {
		return address[:min(len(scheme)+1, len(address))]
	}
	end := strings.IndexAny(rest[2:], "/?")
	if end < 0 {
		return address
	}
	return address[:len(scheme)+3+end]
}

// Tail returns the last meaningful part of a URL: a file, a folder or the host.
func Tail(address string) string {
	host := origin(address)
	rest, query, _ := strings.Cut(address[len(host):], "?")
	if strings.HasPrefix(host, "gopher") && len(rest) >= 2 {
		rest = rest[2:] // the item type
	}
	name := path.Base("/" + rest)
	if stem := strings.TrimSuffix(name, path.Ext(name)); stem == "index" {
		name = path.Base(path.Dir("/" + rest))
	} else if path.Ext(name) == ".html" && stem != "" {
		name = stem
	}
	if name == "/" {
		name = host[strings.LastIndexAny(host, "/@")+1:]
	}
	if query != "" {
		name += "?" + query
	}
	if decoded, err := url.PathUnescape(name); err == nil && plain(decoded) != "" {
		name = decoded
	}
	name = plain(name)
	if name == "" {
		return plain(address)
	}
	return name
}
