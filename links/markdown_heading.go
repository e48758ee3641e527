package links

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
)

var (
	explicitID  = regexp.MustCompile(`\{:? *#([^\s{}]+)[^{}]*\}$`)
	htmlHeading = regexp.MustCompile(`(?is)<h[1-6](?:\s[^<>]*)?>(.*?)</h[1-6]\s*>`)
	htmlTag     = regexp.MustCompile(`<[^<>]*>`)
)

func (r *markdownReader) heading(n *ast.Heading) {
	plain := r.appendPlain(nil, n, false, len(r.src))
	r.addHeading(plain)
	// GitHub shows "{#name}" as text, so whoever writes it uses a tool that obeys it.
	if m := explicitID.FindSubmatch(plain); m != nil {
		r.addAnchor(r.store(m[1]))
	}
}

// htmlHeadings gives h1 to h6 the anchors that GitHub gives them.
func (r *markdownReader) htmlHeadings(n *ast.HTMLBlock) {
	if n.HTMLBlockType != ast.HTMLBlockType6 && n.HTMLBlockType != ast.HTMLBlockType7 {
		return // a comment or a script
	}
	for _, m := range htmlHeading.FindAllSubmatch(n.Lines().Value(r.src), -1) {
		r.addHeading(appendUnescaped(nil, htmlTag.ReplaceAll(m[1], nil), false))
	}
}

// addHeading adds an anchor by GitHub's rule: lower case, hyphens for spaces,
// no punctuation or symbols, and a number to tell repeats apart.
func (r *markdownReader) addHeading(plain []byte) {
	if r.title.empty() {
		r.title = r.storeText(plain, maxTitle)
	}
	original := strings.Map(func(c rune) rune {
		switch {
		case c == ' ' || c == '-':
			return '-'
		case unicode.In(c, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic):
			return c
		}
		return -1
	}, lowerCase(string(plain)))
	slug := original
	for _, taken := r.slugs[slug]; taken; _, taken = r.slugs[slug] {
		r.slugs[original]++
		slug = original + "-" + strconv.Itoa(r.slugs[original])
	}
	r.slugs[slug] = 0
	r.addAnchor(r.store([]byte(slug)))
}

// lowerCase applies Unicode's full mapping, which differs from the simple one in
// this letter alone where context is ignored.
func lowerCase(s string) string { return strings.ToLower(strings.ReplaceAll(s, "İ", "i\u0307")) }
