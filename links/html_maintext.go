package links

import "slices"

const (
	// Less than minMainText bytes is next to nothing.
	minMainText = 4
	// Furniture seldom holds as much as maxFurnitureProse bytes outside links.
	maxFurnitureProse = 600
)

// A part is a stretch of the main text.
type part struct{ start, end place }

// finishOutline chooses the main text, and marks the links outside it.
func (r *htmlReader) finishOutline() {
	o := r.page
	if !o.inBody {
		o.bodyStart = uint32(len(r.src))
	}
	for len(o.stack) > 0 {
		o.pop(len(r.src), true)
	}
	body := part{place{source: o.bodyStart, text: 1}, o.at(len(r.src))}
	if !o.chooseMains(false) || !r.hasContent() {
		r.chooseWithoutMain(body)
	}

	inside := cursor{parts: o.parts}
	for i := range r.links {
		r.links[i].template = !inside.covers(r.links[i].offset)
	}
	inside = cursor{parts: o.parts}
	for _, offset := range o.passwords {
		r.passwordField = r.passwordField || inside.covers(offset)
	}
	first := o.parts[0]
	text := o.text[first.start.text:first.end.text]
	for _, p := range o.parts[1:] {
		text = append(text, o.text[p.start.text:p.end.text]...)
	}
	r.mainText = trimSpace(text)
}

// chooseWithoutMain chooses the body less its furniture, or a container that is
// named as the content and holds most of that, or failing both the whole body.
func (r *htmlReader) chooseWithoutMain(body part) {
	o := r.page
	o.parts = append(o.parts[:0], body)
	o.removeFurniture(false)
	_, prose := o.sizes()
	o.parts, o.bodyParts = o.bodyParts, o.parts
	if o.chooseMains(true) && r.hasContent() {
		if _, named := o.sizes(); named >= prose/2 {
			return
		}
	}
	o.parts, o.bodyParts = o.bodyParts, o.parts
	if !r.hasContent() {
		o.parts = append(o.parts[:0], body)
	}
}

// chooseMains chooses the main regions less their furniture, if there are any.
func (o *outline) chooseMains(guessed bool) bool {
	o.parts = o.parts[:0]
	var end uint32
	for i := range o.regions {
		if g := &o.regions[i]; g.role == roleMain && g.guessed == guessed && g.start.source >= end {
			o.parts = append(o.parts, part{g.start, g.end})
			end = g.end.source
		}
	}
	o.removeFurniture(!guessed)
	return len(o.parts) > 0
}

// removeFurniture cuts the furniture that lies within the parts out of them.
func (o *outline) removeFurniture(inMain bool) {
	size, prose := o.sizes()
	kept, regions := o.spareParts[:0], o.regions
	for _, p := range o.parts {
		for ; len(regions) > 0 && regions[0].start.source < p.end.source; regions = regions[1:] {
			if g := &regions[0]; g.start.source >= p.start.source && g.isFurniture(inMain, size, prose) {
				kept = append(kept, part{p.start, g.start})
				p.start = g.end
			}
		}
		kept = append(kept, p)
	}
	o.parts, o.spareParts = kept, o.parts
}

// isFurniture judges a region of a text that has the given size and prose.
func (g *region) isFurniture(inMain bool, size, prose uint32) bool {
	switch {
	case g.role == roleMain, g.holdsMain:
		return false
	case inMain && (g.role == roleHeader || g.role == roleFooter && !g.guessed):
		return false
	case g.guessed && (inMain || g.role == roleTabs):
		// Here a name may be the author's own, so it takes a list of links too.
		return g.prose() <= g.size()/2
	}
	// What holds most of the page may be wrapped around the content.
	mostProse, mostText := g.prose() > prose-prose/4, g.size() > size-size/4
	switch {
	case g.unclosed:
		return !mostProse && !mostText
	case !g.guessed:
		return true
	case prose-g.prose() < minMainText:
		return !mostText
	}
	return !mostProse || g.prose() < maxFurnitureProse
}

// sizes measures the parts.
func (o *outline) sizes() (text, prose uint32) {
	for _, p := range o.parts {
		text += p.end.text - p.start.text
		prose += p.end.prose - p.start.prose
	}
	return text, prose
}

// hasContent reports whether the parts hold some text, a password field, or a link
// such as an image.
func (r *htmlReader) hasContent() bool {
	o := r.page
	if size, _ := o.sizes(); size >= minMainText {
		return true
	}
	inside := cursor{parts: o.parts}
	for i := range r.links {
		if l := &r.links[i]; inside.covers(l.offset) && !l.text.empty() {
			return true
		}
	}
	inside = cursor{parts: o.parts}
	return slices.ContainsFunc(o.passwords, inside.covers)
}

// A cursor finds source offsets in parts. They must be in the order of their tags.
type cursor struct{ parts []part }

func (c *cursor) covers(offset uint32) bool {
	for len(c.parts) > 0 && c.parts[0].end.source <= offset {
		c.parts = c.parts[1:]
	}
	return len(c.parts) > 0 && c.parts[0].start.source <= offset
}
