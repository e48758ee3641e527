// Package hosting reads the redirects and rewrites that a folder gives its static
// host. As on the hosts, a rule that cannot be understood is passed over.
package hosting

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// An Action is what a host does with a request. The zero value is nothing.
type Action struct {
	Status  int    // 200 for a rewrite
	To      string // a path from the top of the site, or a URL
	File    string // the name of the one that holds the rule
	ByQuery bool   // the rule depends on the request's query
}

type rule struct {
	Action
	order   int
	forced  bool              // it applies even if a file answers
	query   map[string]string // the parameters that it needs, and their values or placeholders
	pattern *regexp.Regexp    // nil for a plain path
}

// Rules are one site's, and the first that matches applies. They are safe for
// concurrent use.
type Rules struct {
	// byPrefix files each rule under the plain segments with which its path starts.
	byPrefix map[string][]rule
	count    int
}

// add takes a rule for a path, in which wildcards finds the parts that are not
// plain, and expression gives their meaning.
func (rs *Rules) add(r rule, from string, wildcards *regexp.Regexp, expression func(wildcard string) string) {
	if !strings.HasPrefix(from, "/") || r.Status < http.StatusOK || r.To == "" && r.Status < http.StatusBadRequest {
		return
	}
	from = trimSlash(from)
	prefix := from
	if found := wildcards.FindAllStringIndex(from, -1); found != nil {
		prefix = from[:strings.LastIndexByte(from[:found[0][0]+1], '/')]
		whole, done := "^", 0
		for _, at := range found {
			whole += regexp.QuoteMeta(weburl.Unescape(from[done:at[0]])) + expression(from[at[0]:at[1]])
			done = at[1]
		}
		var err error
		if r.pattern, err = regexp.Compile(whole + regexp.QuoteMeta(weburl.Unescape(from[done:])) + "/?$"); err != nil {
			return
		}
	}
	rs.file(weburl.Unescape(prefix), r)
}

func (rs *Rules) file(prefix string, r rule) {
	if rs.byPrefix == nil {
		rs.byPrefix = map[string][]rule{}
	}
	r.order, r.ByQuery = rs.count, len(r.query) > 0
	rs.byPrefix[prefix] = append(rs.byPrefix[prefix], r)
	rs.count++
}

// trimSlash makes one path of those with and without a final slash, as the hosts do.
func trimSlash(path string) string { return strings.TrimSuffix(path, "/") }

// Find returns what is done with a request for an escaped path and query. Exists
// reports whether a file answers it.
func (rs *Rules) Find(path, query string, exists func() bool) Action {
	decoded := weburl.Unescape(path)
	plain := trimSlash(decoded)
	var candidates []rule
	for end := len(plain); end >= 0; end = strings.LastIndexByte(plain[:end], '/') {
		for _, r := range rs.byPrefix[plain[:end]] {
			if r.pattern == nil && end == len(plain) || r.pattern != nil && r.pattern.MatchString(decoded) {
				candidates = append(candidates, r)
			}
		}
	}
	slices.SortFunc(candidates, func(a, b rule) int { return a.order - b.order })
	for _, r := range candidates {
		action, applies := r.apply(decoded, query)
		// A rule that only adds a slash has done its work when the slash is there.
		if applies && action.To != path && (r.forced || !exists()) {
			return action
		}
	}
	return Action{}
}

// placeholder matches a name or a group's number in a destination.
var placeholder = patterns.Lazy(`:[A-Za-z]\w*[*+]?|\$\d`)

// apply fills in the destination, if the query suits the rule.
func (r rule) apply(path, query string) (Action, bool) {
	values := map[string]string{}
	given, _ := url.ParseQuery(query) // what is sound is kept
	for name, wanted := range r.query {
		if !given.Has(name) || !strings.HasPrefix(wanted, ":") && given.Get(name) != wanted {
			return Action{}, false
		}
		values[wanted] = given.Get(name)
	}
	if r.pattern != nil {
		names := r.pattern.SubexpNames()
		for i, text := range r.pattern.FindStringSubmatch(path) {
			values[":"+names[i]], values["$"+string(rune('0'+i))] = text, text
		}
	}
	r.To = placeholder().ReplaceAllStringFunc(r.To, func(name string) string {
		if value, known := values[strings.TrimRight(name, "*+")]; known {
			return (&url.URL{Path: value}).EscapedPath()
		}
		return name
	})
	return r.Action, true
}
