package links

import "bytes"

// SVG and MathML within HTML have rules of their own (section 13.2.6.5): tags
// can close themselves, CDATA sections count, and some HTML tags end them.

// maxForeignDepth keeps the search for an end tag's element short.
const maxForeignDepth = 128

type foreignElement struct {
	name              span
	inMath, holdsHTML bool
}

// enterForeign notes a start tag, and reports whether its element is foreign.
func (r *htmlReader) enterForeign() bool {
	t := &r.tag
	inMath := t.element == elemMath
	if n := len(r.foreign); n > 0 && !r.foreign[n-1].holdsHTML {
		if !r.xml && r.breaksOut() {
			r.popToHTML()
			return false
		}
		inMath = r.foreign[n-1].inMath
	} else if t.element != elemSVG && t.element != elemMath {
		return false
	}
	if !t.selfClosing && len(r.foreign) < maxForeignDepth {
		holdsHTML := inMath && t.element == elemMathText || !inMath && (t.element == elemSVGText || t.element == elemTitle)
		r.foreign = append(r.foreign, foreignElement{t.name, inMath, holdsHTML})
	}
	return true
}

// paintLinks adds the files that SVG's presentation attributes name.
func (r *htmlReader) paintLinks(attributes span) {
	if !bytes.Contains(r.src[attributes.start:attributes.end], []byte("url(")) {
		return
	}
	for name, value := range allAttributes(r.src, attributes) {
		if hasToken(name, "fill", "stroke", "mask", "filter", "clip-path", "cursor", "marker-start", "marker-mid", "marker-end") {
			r.embedded(value, true, (*builder).scanCSS)
		}
	}
}

func (r *htmlReader) breaksOut() bool {
	switch t := &r.tag; t.element {
	case elemInline, elemBlock, elemEmbed, elemImg, elemMeta:
		return true
	case elemBackground, elemCite:
		return hasToken(r.src[t.name.start:t.name.end], "body", "table", "blockquote")
	}
	return false
}

// leaveForeign notes an end tag.
func (r *htmlReader) leaveForeign() {
	name := r.src[r.tag.name.start:r.tag.name.end]
	for i := len(r.foreign) - 1; i >= 0; i-- {
		if startsName(r.src[r.foreign[i].name.start:], name) {
			r.popForeign(i)
			return
		}
	}
	// It may close an HTML element around a picture that was left open.
	if !r.xml && r.tag.element != elemOther {
		r.popToHTML()
	}
}

func (r *htmlReader) popToHTML() {
	n := len(r.foreign)
	for n > 0 && !r.foreign[n-1].holdsHTML {
		n--
	}
	r.popForeign(n)
}

// popForeign keeps the outermost n elements. An empty stack is always nil.
func (r *htmlReader) popForeign(n int) {
	r.foreign = r.foreign[:n]
	if n == 0 {
		r.foreign = nil
	}
}
