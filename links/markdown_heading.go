package links

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/wend/wend/internal/text/patterns"
)

var (
	explicitID  = patterns.Lazy(`\{(?:/\*|:)? *(?:[^{}#]*\s)?(?:#([^\s{}*]+)|id="?([^\s"{}]+)"?)[^{}]*\}`)
	attributes  = patterns.Lazy(`\s*\{(?::|/\*| *[.#]| *[\w-]+=)[^{}]*\}\s*$`)
	commentID   = patterns.Lazy(`<!--\s*#(\S+)\s*-->`)
	docsifyID   = patterns.Lazy(`(?:^|\s):id=(\S+)`)
	docsifyFlag = patterns.Lazy(`\s*\{docsify-ignore(?:-all)?\}`)
	emojiName   = patterns.Lazy(`:[a-z0-9_+-]+:`)
	blockID     = patterns.Lazy(`(?:^|\s|\]\])(\^[A-Za-z0-9-]+)\s*$`)
	htmlHeading = patterns.Lazy(`(?is)<h[1-6](?:\s[^<>]*)?>(.*?)</h[1-6]\s*>`)
	htmlTag     = patterns.Lazy(`<[^<>]*>`)
)

func (r *markdownReader) heading(n *ast.Heading) {
	plain := r.appendPlain(nil, n, false, len(r.src))
	if n.Lines().Len() == 0 {
		r.addHeading(plain)
		return
	}
	line := n.Lines().At(n.Lines().Len() - 1)
	written := r.source[line.Start:line.Stop]
	r.addTabs(line.Start)
	// GitHub shows "{#name}" as text, but whoever writes it also uses a tool that obeys it.
	shown := !r.mdx && (r.dialect == "" || r.dialect == GitHub || r.dialect == GitHubWiki || r.dialect == Obsidian || r.dialect == Sphinx)
	if shown {
		r.addHeading(plain)
	}
	named := r.addAttributeIDs(written)
	if m := commentID().FindSubmatch(written); m != nil && r.mdx {
		r.addNames(string(m[1]))
	}
	if m := docsifyID().FindSubmatch(plain); m != nil && r.dialect == Docsify {
		r.addNames(string(m[1]), docsifySlug(string(m[1])))
		named = true
	}
	if shown {
		return
	}
	plain = docsifyFlag().ReplaceAll(attributes().ReplaceAll(plain, nil), nil)
	if named {
		r.nameDocument(plain)
		return
	}
	for _, t := range r.tagsIn(line.Start, line.Stop) {
		r.unknownAnchors = r.unknownAnchors || r.isOwnTag(r.source[t.start:t.end])
	}
	r.addHeading(plain)
}

// addAttributeIDs adds the ids of attribute lists such as {#id .class}, and reports whether there is one.
func (r *markdownReader) addAttributeIDs(written []byte) bool {
	if bytes.IndexByte(written, '{') < 0 {
		return false
	}
	found := false
	for _, m := range explicitID().FindAllSubmatchIndex(written, -1) {
		if m[0] > 0 && (written[m[0]-1] == '{' || written[m[0]-1] == '`') {
			continue
		}
		id := string(appendMarkdownText(nil, written[max(m[2], m[4]):max(m[3], m[5])]))
		r.addNames(strings.TrimSuffix(id, `\`))
		if r.dialect == Sphinx {
			r.addNames("label:" + strings.ToLower(id))
		}
		found = true
	}
	return found
}

// paragraphIDs adds the ids that are given in or after a block of text.
func (r *markdownReader) paragraphIDs(n ast.Node) {
	lines := n.Lines()
	for i := range lines.Len() {
		line := lines.At(i)
		written := r.source[line.Start:line.Stop]
		r.addAttributeIDs(written)
		if r.dialect == Obsidian {
			if m := blockID().FindSubmatch(written); m != nil {
				r.addNames(string(m[1]), strings.ToLower(string(m[1])))
			}
		}
	}
	if r.dialect == Hugo {
		r.definitionTerms(n)
	}
}

// definitionTerms adds the ids that Hugo can give the terms of a definition list.
func (r *markdownReader) definitionTerms(n ast.Node) {
	defines := func(n ast.Node, i int) bool {
		return n != nil && n.Lines().Len() > i && hasPrefix(r.src[n.Lines().At(i).Start:], ": ")
	}
	for i := range n.Lines().Len() {
		if !defines(n, i) && (defines(n, i+1) || i+1 == n.Lines().Len() && defines(n.NextSibling(), 0)) {
			line := n.Lines().At(i)
			term, _, _ := strings.Cut(string(trimSpace(r.source[line.Start:line.Stop])), "](")
			r.addNumbered(githubSlug(term), "-")
		}
	}
}

// addTabs adds the ids that Material for MkDocs can give the tabs before an offset.
func (r *markdownReader) addTabs(before int) {
	for ; len(r.tabs) > 0 && r.tabs[0] < before; r.tabs = r.tabs[1:] {
		end, _ := lineEnd(r.source, r.tabs[0])
		if m := tabLabel().FindSubmatch(r.source[r.tabs[0]:end]); m != nil {
			label := githubSlug(strings.TrimSpace(emojiName().ReplaceAllString(string(m[1]), "")))
			r.addNames(label, r.section+"-"+label)
		}
	}
}

// footnote adds the ids of a footnote and of its reference.
func (r *markdownReader) footnote(name string) {
	r.footnotes++
	number := strconv.Itoa(r.footnotes)
	switch r.dialect {
	case MkDocs, Jekyll:
		r.addNames("fn:"+name, "fnref:"+name)
	case Hugo:
		r.addNames("fn:"+number, "fnref:"+number)
	case MDBook:
		r.addNames(name, "footnote-"+name, "fr-"+name+"-1")
	case VitePress:
		r.addNames("fn"+number, "fnref"+number, "footnote"+number)
	default:
		r.addNames("user-content-fn-"+name, "user-content-fnref-"+name)
	}
}

// htmlHeadings gives h1 to h6 the anchors that GitHub gives them.
func (r *markdownReader) htmlHeadings(n *ast.HTMLBlock) {
	if n.HTMLBlockType != ast.HTMLBlockType6 && n.HTMLBlockType != ast.HTMLBlockType7 {
		return // a comment or a script
	}
	for _, m := range htmlHeading().FindAllSubmatch(n.Lines().Value(r.src), -1) {
		r.addHeading(appendUnescaped(nil, htmlTag().ReplaceAll(m[1], nil), false))
	}
}

func (r *markdownReader) nameDocument(plain []byte) {
	if r.title.empty() {
		r.title = r.storeText(plain, maxTitle)
	}
}

// addHeading adds a heading's anchor by the dialect's rule. Where the rule depends
// on a version or a setting, it adds each of the results.
func (r *markdownReader) addHeading(plain []byte) {
	r.nameDocument(plain)
	text := string(plain)
	trimmed := strings.TrimSpace(text)
	if r.notebook {
		r.addNames(strings.ReplaceAll(trimmed, " ", "-"))
		if r.dialect == "" || r.dialect == GitHub {
			return
		}
	}
	var slugs []string
	separator := "-"
	switch r.dialect {
	case MkDocs:
		separator = "_"
		slugs = []string{pythonSlug(text), pythonSlug(emojiName().ReplaceAllString(text, ""))}
		if !isASCII(plain) {
			slugs = append(slugs, githubSlug(trimmed))
		}
		r.section = slugs[1][:min(len(slugs[1]), maxText)]
	case VitePress:
		slugs = []string{vitePressSlug(text), vitePressSlug(emojiName().ReplaceAllString(text, ""))}
	case MDBook:
		slugs = []string{bookSlug(lowerCase(trimmed)), bookSlug(lowerASCII(trimmed))}
	case Docsify:
		slug := docsifySlug(trimmed)
		slugs = []string{slug, hyphens().ReplaceAllString(slug, "-"), docsifySlug(strings.Map(dropEmoji, trimmed))}
	case Obsidian:
		slugs = []string{obsidianSlug(text), githubSlug(text)}
	case Sphinx:
		slugs = []string{githubSlug(trimmed), docutilsSlug(text)}
	case Hugo, Jekyll, Docusaurus:
		slugs = []string{githubSlug(trimmed), githubSlug(text)}
	default:
		slugs = []string{githubSlug(text)}
	}
	for i, slug := range slugs {
		if !slices.Contains(slugs[:i], slug) {
			r.addNumbered(slug, separator)
		}
	}
}

// addNumbered adds an anchor, with a number if it is a repeat.
func (r *markdownReader) addNumbered(original, separator string) {
	slug := original
	for _, taken := r.slugs[slug]; taken || slug == "" && r.dialect == MkDocs; _, taken = r.slugs[slug] {
		r.slugs[original]++
		slug = original + separator + strconv.Itoa(r.slugs[original])
	}
	r.slugs[slug] = 0
	r.addNames(slug)
}

func (r *markdownReader) addNames(names ...string) {
	for i, name := range names {
		if !slices.Contains(names[:i], name) {
			r.addAnchor(r.store([]byte(name)))
		}
	}
}
