package generator

import (
	"bytes"
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

var (
	docsifyScript = patterns.Lazy(`\$docsify\s*=|<script[^>]+/docsify[@/.]`)
	docsifyGroup  = patterns.Lazy(`\$(\d)`)
)

// A docsifySite is one HTML page, whose script fetches the Markdown of each route.
type docsifySite struct {
	top, pages   string
	homepage     string
	relativePath bool
	aliases      []addressRule
}

// An addressRule gives another address to those that match.
type addressRule struct {
	from *regexp.Regexp
	to   string // as for Regexp.Expand
}

func applyAddressRules(rules []addressRule, address string) string {
	for _, rule := range rules {
		if rule.from.MatchString(address) {
			return rule.from.ReplaceAllString(address, rule.to)
		}
	}
	return address
}

func findDocsify(in Dir, forced bool) Site {
	// The pages of a built site are not worth reading twice.
	hasSources := in.Has(".nojekyll") || slices.ContainsFunc(in.Entries, isMarkdownEntry)
	var page []byte
	if hasSources && in.Has("index.html") {
		page = ReadText(in.Join("index.html"))
	}
	if !forced && (!bytes.Contains(page, []byte("docsify")) || !docsifyScript().Match(page)) {
		return nil
	}
	d := &docsifySite{top: in.Path, pages: in.Path, homepage: "README.md"}
	_, script, _ := bytes.Cut(page, []byte("$docsify"))
	properties := scriptProperties(script)
	if len(properties) == 0 {
		return d
	}
	config := properties[0].owner
	d.homepage, d.relativePath = cmp.Or(config.get("homepage").text(), d.homepage), config.get("relativePath").value == "true"
	if dir := in.Join(config.get("basePath").text()); isDir(dir) {
		d.pages = dir
	}
	for _, alias := range cmp.Or(config.get("alias").object, &scriptObject{}).properties {
		if from, err := regexp.Compile("^(?:" + alias.key + ")$"); err == nil && alias.text() != "" {
			d.aliases = append(d.aliases, addressRule{from, docsifyGroup().ReplaceAllString(alias.value, "$${$1}")})
		}
	}
	return d
}

func (*docsifySite) Dialect() links.Dialect { return links.Docsify }

func (d *docsifySite) Holds(file string) bool { return within(d.pages, file) && isMarkdownFile(file) }

func (d *docsifySite) Resolve(from string, l Link) Target {
	ref, route := l.Ref, l.Path
	if strings.HasPrefix(l.Fragment, "/") && (route == "" || route == "/" || route == "index.html") {
		ref, l.InHTML = l.Fragment, false
		route, l.Fragment, _ = strings.Cut(ref, "#")
		route, _, _ = strings.Cut(route, "?")
		route = weburl.Unescape(route)
	}
	if _, query, found := strings.Cut(ref, "?"); found {
		values, _ := url.ParseQuery(query) // what is malformed names no anchor
		l.Fragment = cmp.Or(values.Get("id"), l.Fragment)
	}
	if route == "" {
		return fileTarget(from, l)
	}
	// Images and embedded files are fetched from the page's folder, and raw HTML from index.html's.
	beside, fromTop := besideFile(from, route), under(d.top, route)
	switch {
	case l.InHTML:
		return fileTarget(cmp.Or(firstFile(join(d.top, route)), fromTop), l)
	case l.Kind == links.Embed || strings.HasPrefix(l.Rel, "wend:"):
		return fileTarget(cmp.Or(firstFile(beside, fromTop), beside), l)
	}
	page := ""
	if d.relativePath {
		page = relative(d.pages, from)
	}
	address, _ := followAddress(page, route)
	address = applyAddressRules(d.aliases, "/"+strings.TrimSuffix(address, ".md"))
	switch {
	case address == "/":
		address = d.homepage
	case strings.HasSuffix(address, "/"):
		address += "README.md"
	case path.Ext(address) != ".md" && path.Ext(address) != ".html":
		if file := firstFile(fromTop, beside); file != "" && !isMarkdownFile(file) {
			return fileTarget(file, l) // a download, which a title exempts from routing
		}
		address += ".md"
	}
	if strings.Contains(address, "://") {
		return Target{URL: address}
	}
	return fileTarget(join(d.pages, address), l)
}
