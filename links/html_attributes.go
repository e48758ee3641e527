package links

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/wend/wend/internal/text/ascii"
)

// attributes adds the anchors and links of the current start tag.
func (r *htmlReader) attributes(foreign bool) {
	t := &r.tag
	r.sawSilencer = r.sawSilencer || t.has(attrProoferIgnore)
	if t.has(attrID) {
		r.addAnchor(r.storeValue(r.value(attrID)))
	}
	if t.has(attrStyle) {
		r.embedded(t.values[attrStyle], true, (*builder).scanCSS)
	}
	href := attrHref
	if !t.has(attrHref) && (foreign || r.xml) {
		href = attrXlinkHref
	}
	switch {
	case t.element == elemA:
		r.anchorElement(href, foreign)
	case foreign:
		r.foreignLink(href)
	case t.element > elemA:
		r.elementLinks()
	}
}

func (r *htmlReader) anchorElement(href attribute, foreign bool) {
	t := &r.tag
	r.closeLink()
	if t.has(attrName) && !foreign {
		r.addAnchor(r.storeValue(r.value(attrName)))
	}
	if !t.has(href) {
		return
	}
	before := len(r.links)
	added := r.hyperlink(href)
	if added != &r.discard {
		r.openLink = before + 1
		r.openLabel = span{}
		if t.has(attrAriaLabel) {
			r.openLabel = t.values[attrAriaLabel]
		} else if t.has(attrTitle) {
			r.openLabel = t.values[attrTitle]
		}
	}
	r.pings()
}

// hyperlink adds the link of an a or area element, which may be empty.
func (r *htmlReader) hyperlink(href attribute) *pendingLink {
	l := r.addValue(r.tag.values[href], Anchor)
	if r.tag.has(attrRel) {
		l.noFollow = hasToken(r.value(attrRel), "nofollow")
		l.rel = r.storeRel()
	}
	if r.visibleText < minPageText && !r.noscript && !hasPrefix(r.value(href), "#") {
		r.visibleText = minPageText
	}
	return l
}

func (r *htmlReader) storeRel() span {
	rel := r.storeEscapedText(r.value(attrRel), true, maxRel)
	for i := rel.start; i < rel.end; i++ {
		r.arena[i] = toLower(r.arena[i])
	}
	return rel
}

func (r *htmlReader) pings() {
	if r.tag.has(attrPing) {
		r.embedded(r.tag.values[attrPing], true, (*builder).scanPings)
	}
}

// elementLinks adds the URL attributes of every HTML element except <a>.
func (r *htmlReader) elementLinks() {
	t := &r.tag
	switch t.element {
	case elemArea:
		if t.has(attrHref) {
			first := len(r.links)
			r.hyperlink(attrHref)
			r.label(first, attrAlt)
			r.pings()
		}
	case elemImg, elemImage:
		first := len(r.links)
		r.link(attrSrc, Embed)
		r.srcset(attrSrcset)
		r.link(attrLongdesc, Meta)
		r.label(first, attrAlt)
		if r.openLink != 0 && t.has(attrAlt) {
			r.appendLinkText([]byte{' '}, false, false)
			r.appendLinkText(r.value(attrAlt), true, true)
			r.appendLinkText([]byte{' '}, false, false)
		}
	case elemLink:
		r.linkElement()
	case elemScript, elemEmbed:
		r.link(attrSrc, Embed)
	case elemFrame, elemIframe:
		r.frameElement()
	case elemMedia:
		r.link(attrSrc, Embed)
		r.link(attrPoster, Embed)
		r.srcset(attrSrcset)
	case elemObject:
		r.link(attrData, Embed)
	case elemForm:
		r.link(attrAction, Meta).noFetch = true
	case elemInput:
		if equalFold(r.value(attrType), "image") {
			first := len(r.links)
			r.link(attrSrc, Embed)
			r.label(first, attrAlt)
		}
		if r.page != nil && equalFold(r.value(attrType), "password") {
			r.page.notePassword(t.name.start)
		}
		r.link(attrFormaction, Meta).noFetch = true
	case elemButton:
		r.link(attrFormaction, Meta).noFetch = true
	case elemCite:
		r.link(attrCite, Meta)
	case elemBackground:
		r.link(attrBackground, Embed)
	case elemHTML:
		r.link(attrManifest, Meta)
		r.languageAttribute(attrLang)
		r.languageAttribute(attrXMLLang)
	case elemBase:
		r.baseElement()
	case elemMeta:
		r.metaElement()
		r.cardLink()
	}
}

func (r *htmlReader) languageAttribute(a attribute) {
	if r.page != nil && r.language.empty() {
		r.language = r.storeEscapedText(r.value(a), true, maxLanguage)
	}
}

// maxTranslations is far above the number of languages and regions that a site has.
const maxTranslations = 1000

type translation struct{ language, ref span }

func (r *htmlReader) linkElement() {
	rel := r.value(attrRel)
	kind := Meta
	loaded := hasToken(rel, "stylesheet", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon",
		"manifest", "preload", "modulepreload")
	if loaded {
		kind = Embed
	}
	first := len(r.links)
	l := r.link(attrHref, kind)
	l.noFollow = hasToken(rel, "nofollow")
	l.rel = r.storeRel()
	// One in the body may have been written by a visitor.
	inHead := r.page != nil && !r.page.inBody && l != &r.discard
	if inHead && r.canonical.empty() && hasToken(rel, "canonical") {
		r.canonical = l.ref
	}
	if inHead && len(trimSpace(r.value(attrHreflang))) > 0 && hasToken(rel, "alternate") && len(r.translations) < maxTranslations {
		r.translations = append(r.translations, translation{r.storeEscapedText(r.value(attrHreflang), true, maxLanguage), l.ref})
	}
	// A pingback or webmention endpoint takes only POST, like a ping.
	l.noFetch = !loaded && hasToken(rel, "preconnect", "dns-prefetch", "pingback", "webmention")
	r.srcset(attrImageSrcset)
	r.label(first, attrTitle)
}

func (r *htmlReader) frameElement() {
	first := len(r.links)
	r.link(attrSrc, Embed)
	r.link(attrLongdesc, Meta)
	r.label(first, attrTitle)
	if r.tag.element == elemIframe && r.tag.has(attrSrcdoc) {
		r.embedded(r.tag.values[attrSrcdoc], true, func(b *builder, page []byte) {
			_ = b.readPart(readHTML, page, "utf-8", cmp.Or(r.ownBase, b.base)) // reading HTML never fails
		})
	}
	if len(r.links) > first && !r.noscript {
		r.visibleText = minPageText
	}
}

// baseElement applies the first base element that has an href, even a bad one.
func (r *htmlReader) baseElement() {
	if r.sawBase || !r.tag.has(attrHref) {
		return
	}
	r.sawBase = true
	u, err := r.base.Resolve(string(appendUnescaped(nil, r.value(attrHref), true)))
	if err == nil && u.Scheme() != "data" && u.Scheme() != "javascript" {
		r.ownBase = u
	}
}

func (r *htmlReader) metaElement() {
	content, pragma := r.value(attrContent), trimSpace(r.value(attrHTTPEquiv))
	if r.tentative && r.declared == nil {
		if r.tag.has(attrCharset) {
			r.declared = declaredEncoding(r.value(attrCharset))
		} else if equalFold(pragma, "content-type") {
			r.declared = declaredEncoding(parameterValue(content, "charset"))
		}
	}
	if hasToken(r.value(attrName), "robots", "wend") {
		r.noFollow = r.noFollow || hasToken(content, "nofollow", "none")
		r.noIndex = r.noIndex || r.page != nil && hasToken(content, "noindex", "none")
	}
	if equalFold(pragma, "refresh") && !r.sawRefresh && len(content) > 0 {
		first := len(r.links)
		r.embedded(r.tag.values[attrContent], true, (*builder).scanRefresh)
		r.sawRefresh = len(r.links) > first
		if r.sawRefresh && !r.noscript {
			r.visibleText = minPageText
		}
	}
}

// value returns an attribute's value as it is written, or nil.
func (r *htmlReader) value(a attribute) []byte {
	if !r.tag.has(a) {
		return nil
	}
	return r.src[r.tag.values[a].start:r.tag.values[a].end]
}

// link adds an attribute's URL, unless it is absent or blank.
func (r *htmlReader) link(a attribute, kind Kind) *pendingLink {
	if len(trimSpace(r.value(a))) == 0 {
		return &r.discard
	}
	return r.addValue(r.tag.values[a], kind)
}

func (r *htmlReader) addValue(value span, kind Kind) *pendingLink {
	offset := skipSpace(r.src[:value.end], int(value.start))
	ref := r.storeValue(trimSpaceRight(r.src[offset:value.end]))
	return r.addTail(int(ref.start), offset, kind)
}

// storeValue stores an attribute's value, decoded.
func (b *builder) storeValue(s []byte) span {
	start := len(b.arena)
	if bytes.IndexByte(s, 0) >= 0 {
		s = bytes.ReplaceAll(s, []byte{0}, []byte("\ufffd"))
	}
	b.arena = appendUnescaped(b.arena, s, true)
	return spanOf(start, len(b.arena))
}

// storeEscapedText is storeText for text with character references.
func (b *builder) storeEscapedText(s []byte, inAttribute bool, limit int) span {
	// Collapsing never lengthens a text, so it can be done in place.
	return b.storeText(appendUnescaped(b.spareBuffer(len(s)), s, inAttribute), limit)
}

// label makes an attribute the text of the links from first on.
func (r *htmlReader) label(first int, a attribute) {
	if first < len(r.links) && r.tag.has(a) {
		r.setText(first, r.storeEscapedText(r.value(a), true, maxText))
	}
}

func (b *builder) setText(first int, text span) {
	for i := first; i < len(b.links); i++ {
		b.links[i].text = text
	}
}

// embedded runs the scanner of another syntax over a part of the page.
func (r *htmlReader) embedded(part span, escaped bool, scan func(*builder, []byte)) {
	first := len(r.links)
	text := r.src[part.start:part.end]
	if !escaped || !slices.Contains(text, '&') {
		scan(r.builder, text)
		r.relocate(first, func(offset int) int { return int(part.start) + offset })
		for i := first; i < len(r.links); i++ {
			r.links[i].inStyleElement = !escaped
		}
		return
	}
	var m offsetMap
	scan(r.builder, appendUnescapedMapped(nil, text, int(part.start), true, &m))
	r.relocate(first, m.source)
}

func (r *htmlReader) srcset(a attribute) {
	if r.tag.has(a) {
		r.embedded(r.tag.values[a], true, (*builder).scanSrcset)
	}
}

// scanSrcset follows "parse a srcset attribute": a URL runs to white space, so
// it may hold commas, and descriptors run to a comma outside parentheses.
func (b *builder) scanSrcset(s []byte) {
	for i := 0; i < len(s); {
		if isSpace(s[i]) || s[i] == ',' {
			i++
			continue
		}
		start := i
		for i < len(s) && !isSpace(s[i]) {
			i++
		}
		b.add(bytes.TrimRight(s[start:i], ","), start, Embed)
		if s[i-1] == ',' {
			continue
		}
		for ; i < len(s) && s[i] != ','; i++ {
			if s[i] == '(' {
				i = indexFrom(s, i, ")")
			}
		}
	}
}

func (b *builder) scanPings(s []byte) {
	for i := skipSpace(s, 0); i < len(s); i = skipSpace(s, i) {
		start := i
		for i < len(s) && !isSpace(s[i]) {
			i++
		}
		b.add(s[start:i], start, Meta).noFetch = true
	}
}

// scanRefresh follows the "shared declarative refresh steps".
func (b *builder) scanRefresh(s []byte) {
	i := skipSpace(s, 0)
	start := i
	for i < len(s) && (ascii.IsDigit(s[i]) || s[i] == '.') {
		i++
	}
	if i == start || i == len(s) || s[i] != ';' && s[i] != ',' && !isSpace(s[i]) {
		return
	}
	i = skipSpace(s, i)
	if i < len(s) && (s[i] == ';' || s[i] == ',') {
		i = skipSpace(s, i+1)
	}
	if hasPrefixFold(s[i:], "url") {
		if j := skipSpace(s, i+len("url")); j < len(s) && s[j] == '=' {
			i = skipSpace(s, j+1)
		}
	}
	if i < len(s) && (s[i] == '"' || s[i] == '\'') {
		s = s[:indexFrom(s, i+1, string(s[i]))]
		i = skipSpace(s, i+1)
	}
	if ref := trimSpaceRight(s[i:]); len(ref) > 0 {
		b.add(ref, i, Redirect)
	}
}
