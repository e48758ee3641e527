package visit

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"strings"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
)

// applyHeaders adds to a document what its response's headers say of links. Those
// links have no line.
func (w *visitor) applyHeaders(v *Visit, resp *fetch.Response, doc *links.Document) {
	if resp.Header["Link"] != nil || resp.Header["Refresh"] != nil {
		head, _ := links.Parse(headersAsHTML(resp.Header), w.baseOf(v, resp, true), format.HTML) // reading HTML never fails
		absolute := func(ref string) string {                                                    // a base element does not apply
			if u, err := head.Base.Resolve(ref); err == nil {
				return u.String()
			}
			return ref
		}
		for _, l := range head.Links {
			l.Ref, l.Line, l.Column, l.Template = absolute(l.Ref), 0, 0, true
			doc.Links = append(doc.Links, l)
			doc.Shell = doc.Shell && l.Kind != links.Redirect
		}
		if head.Canonical != "" {
			doc.Canonical = cmp.Or(doc.Canonical, absolute(head.Canonical))
		}
		for _, t := range head.Translations {
			doc.Translations = append(doc.Translations, links.Translation{Language: t.Language, Ref: absolute(t.Ref)})
		}
	}
	if tellsRobots(resp.Header, "nofollow") {
		for i := range doc.Links {
			if l := &doc.Links[i]; l.Kind == links.Anchor || l.Kind == links.Meta {
				l.NoFollow = true
			}
		}
	}
}

// The syntax of a Link header, from RFC 8288, section 3.
const linkParameterSyntax = `\s*;\s*([^\s=;,]*)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;,]*)))?`

var (
	linkValue     = patterns.Lazy(`<([^<>]*)>((?:` + linkParameterSyntax + `)*)`)
	linkParameter = patterns.Lazy(linkParameterSyntax)
)

// headersAsHTML spells Refresh and Link as the elements that HTML gives the same
// meaning, so that one set of rules serves both.
func headersAsHTML(header http.Header) (page []byte) {
	page = fmt.Appendf(page, `<meta http-equiv=refresh content="%s">`, html.EscapeString(header.Get("Refresh")))
	for _, line := range header["Link"] {
		for _, link := range linkValue().FindAllStringSubmatch(line, -1) {
			parameters := map[string]string{}
			for _, p := range linkParameter().FindAllStringSubmatch(link[2], -1) {
				name := strings.ToLower(p[1])
				parameters[name] = cmp.Or(parameters[name], html.EscapeString(p[2]+p[3]))
			}
			if parameters["rel"] != "" && parameters["anchor"] == "" { // with an anchor, it is another resource's link
				page = fmt.Appendf(page, `<link href="%s" rel="%s" imagesrcset="%s" hreflang="%s">`,
					html.EscapeString(link[1]), parameters["rel"], parameters["imagesrcset"], parameters["hreflang"])
			}
		}
	}
	return page
}

// tellsRobots reports whether X-Robots-Tag gives a rule. Its rules may be for one
// robot only, as in "otherbot: noindex".
func tellsRobots(header http.Header, wanted string) bool {
	for _, line := range header["X-Robots-Tag"] {
		forUs := true
		for rule := range strings.SplitSeq(strings.ToLower(line), ",") {
			name, rest, hasColon := strings.Cut(rule, ":")
			name = strings.TrimSpace(name)
			if hasColon && name != "unavailable_after" && !strings.HasPrefix(name, "max-") && !strings.Contains(name, " ") {
				forUs, name = name == "wend", strings.TrimSpace(rest)
			}
			if forUs && (name == wanted || name == "none") {
				return true
			}
		}
	}
	return false
}
