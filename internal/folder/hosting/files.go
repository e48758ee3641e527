package hosting

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/internal/text/textenc"
)

// Read returns the rules for the site in a folder, or nil if it has none. A
// project's settings count if they are in the folder, or are up to two levels
// above it and name it as the one to publish.
func Read(dir string) *Rules {
	rs := new(Rules)
	rs.readRedirects(readFile(dir, "_redirects"))
	rs.readHtaccess(readFile(dir, ".htaccess"))
	project := dir
	for range 3 {
		publishes := func(name string) bool { return project == dir || filepath.Join(project, name) == dir }
		rs.readNetlify(readFile(project, "netlify.toml"), publishes)
		rs.readVercel(readFile(project, "vercel.json"), publishes)
		rs.readFirebase(readFile(project, "firebase.json"), publishes)
		project = filepath.Dir(project)
	}
	if rs.count == 0 {
		return nil
	}
	return rs
}

func readFile(dir, name string) []byte {
	const maxSize = 16 << 20
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil
	}
	content, _ := os.ReadFile(path) // one that cannot be read has no rules
	return textenc.Decode(content)
}

// words returns the words of each line, up to a comment.
func words(content []byte) (lines [][]string) {
	for line := range strings.FieldsFuncSeq(string(content), func(c rune) bool { return c == '\n' || c == '\r' }) {
		var kept []string
		for word := range strings.FieldsSeq(line) {
			if word[0] == '#' {
				break
			}
			kept = append(kept, strings.Trim(word, `"`))
		}
		lines = append(lines, kept)
	}
	return lines
}

var netlifyWildcards = patterns.Lazy(`/\*$|\*|:[A-Za-z]\w*`)

func netlifyExpression(wildcard string) string {
	switch wildcard {
	case "/*":
		return "(?:/(?P<splat>.*))?"
	case "*":
		return "(?P<splat>.*)"
	}
	return "(?P<" + wildcard[1:] + ">[^/]+)"
}

// readRedirects reads the _redirects of Netlify, Cloudflare Pages and GitLab Pages:
// a path, any parameters, a destination, and maybe a status.
func (rs *Rules) readRedirects(content []byte) {
	for _, line := range words(content) {
		if len(line) < 2 {
			continue
		}
		r := rule{Action: Action{Status: http.StatusMovedPermanently, File: "_redirects"}, query: map[string]string{}}
		rest := line[1:]
		for len(rest) > 1 && strings.Contains(rest[0], "=") && !strings.Contains(rest[0], "/") {
			name, value, _ := strings.Cut(rest[0], "=")
			r.query[name], rest = value, rest[1:]
		}
		r.To = rest[0]
		if len(rest) > 1 {
			var code string
			code, r.forced = strings.CutSuffix(rest[1], "!")
			r.Status, _ = strconv.Atoi(code)
		}
		// More words are conditions, such as a country, that only some visitors meet.
		if len(rest) <= 2 && !strings.HasSuffix(r.To, "!") {
			rs.add(r, line[0], netlifyWildcards(), netlifyExpression)
		}
	}
}

func (rs *Rules) readNetlify(content []byte, publishes func(string) bool) {
	var file struct {
		Build     struct{ Base, Publish string }
		Redirects []struct {
			From, To   string
			Status     int
			Force      bool
			Query      map[string]string
			Conditions map[string]any
		}
	}
	if toml.Unmarshal(content, &file) != nil || !publishes(filepath.Join(file.Build.Base, file.Build.Publish)) && !publishes(file.Build.Publish) {
		return
	}
	for _, r := range file.Redirects {
		if len(r.Conditions) == 0 {
			action := Action{Status: cmp.Or(r.Status, http.StatusMovedPermanently), To: r.To, File: "netlify.toml"}
			rs.add(rule{Action: action, forced: r.Force, query: r.Query}, r.From, netlifyWildcards(), netlifyExpression)
		}
	}
}

// A jsonRule is a redirect or a rewrite of Vercel or Firebase.
type jsonRule struct {
	Source, Destination string
	Permanent           *bool
	StatusCode, Type    int
	Has, Missing        []any // conditions
}

// jsonWildcards matches globs, groups, and named parameters with their own group or count.
var jsonWildcards = patterns.Lazy(`/:[A-Za-z]\w*[*+?]|:[A-Za-z]\w*(?:\([^()]*\))?|\([^()]*\)|/\*\*|\*`)

func jsonExpression(wildcard string) string {
	last := len(wildcard) - 1
	switch {
	case wildcard == "/**":
		return "(?:/.*)?"
	case wildcard == "*":
		return "[^/]*"
	case wildcard[0] == '(':
		return wildcard
	case wildcard[0] == '/':
		name := "(?P<" + wildcard[2:last] + ">"
		return map[byte]string{'*': "(?:/" + name + ".*))?", '+': "/" + name + ".+)", '?': "(?:/" + name + "[^/]+))?"}[wildcard[last]]
	}
	name, group, _ := strings.Cut(wildcard[1:], "(")
	return "(?P<" + name + ">" + cmp.Or(group, "[^/]+)")
}

// addJSON takes the rules of a host that redirects before it looks for a file, and rewrites after.
func (rs *Rules) addJSON(file string, redirects, rewrites []jsonRule) {
	for i, r := range append(redirects, rewrites...) {
		action := Action{Status: cmp.Or(r.StatusCode, r.Type, http.StatusMovedPermanently), To: r.Destination, File: file}
		if i >= len(redirects) {
			action.Status = http.StatusOK
		} else if r.Permanent != nil && !*r.Permanent {
			action.Status = http.StatusTemporaryRedirect
		}
		if strings.HasPrefix(r.Source, "**") {
			r.Source = "/" + r.Source
		}
		if len(r.Has)+len(r.Missing) == 0 {
			rs.add(rule{Action: action, forced: i < len(redirects)}, r.Source, jsonWildcards(), jsonExpression)
		}
	}
}

func (rs *Rules) readVercel(content []byte, publishes func(string) bool) {
	var file struct {
		OutputDirectory     string
		Redirects, Rewrites []jsonRule
	}
	if json.Unmarshal(content, &file) == nil && publishes(cmp.Or(file.OutputDirectory, "public")) {
		rs.addJSON("vercel.json", file.Redirects, file.Rewrites)
	}
}

func (rs *Rules) readFirebase(content []byte, publishes func(string) bool) {
	var file struct {
		Hosting struct {
			Public              string
			Redirects, Rewrites []jsonRule
		}
	}
	if json.Unmarshal(content, &file) == nil && publishes(file.Hosting.Public) {
		rs.addJSON("firebase.json", file.Hosting.Redirects, file.Hosting.Rewrites)
	}
}

// readHtaccess reads the redirects of Apache's mod_alias. Those of mod_rewrite are a program.
func (rs *Rules) readHtaccess(content []byte) {
	statuses := map[string]int{
		"permanent": http.StatusMovedPermanently, "temp": http.StatusFound, "seeother": http.StatusSeeOther, "gone": http.StatusGone,
	}
	for _, line := range words(content) {
		if len(line) < 3 {
			continue
		}
		variant, isRedirect := strings.CutPrefix(strings.ToLower(line[0]), "redirect")
		if !isRedirect {
			continue
		}
		code, _ := strconv.Atoi(line[1])
		code = cmp.Or(code, statuses[strings.ToLower(line[1])])
		if code != 0 {
			line = line[1:]
		}
		r := rule{Action: Action{Status: cmp.Or(code, statuses[variant], http.StatusFound), File: ".htaccess"}, forced: true}
		if len(line) > 2 {
			r.To = line[2]
		}
		expression, prefix := line[1], ""
		if variant != "match" { // the rest of the path is carried over
			prefix = trimSlash(line[1])
			expression = "^" + regexp.QuoteMeta(line[1]) + "(/.*|)$"
			if prefix != line[1] {
				expression = "^" + regexp.QuoteMeta(line[1]) + "(.*)$"
			}
			r.To += "$1"
		}
		var err error
		if r.pattern, err = regexp.Compile(expression); err == nil && r.Status >= http.StatusMultipleChoices {
			rs.file(prefix, r)
		}
	}
}
