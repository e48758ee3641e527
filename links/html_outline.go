package links

import (
	"hash/maphash"
)

// This file collects a page's text, and notes the parts of it that may be the
// main text or furniture. Only the whole page shows which they are.

const (
	maxBoxDepth = 512
	maxRegions  = 1 << 16
	shortRun    = 32
)

// A box says how an element lays out text.
type box uint8

const (
	boxBlock  box = iota // separates words
	boxInline            // continues a word
	boxHead              // does not start the body

	// The elements from here on are containers, whose end tags are matched.
	boxDiv
	boxSection
	boxArticle
	boxMain
	boxNav
	boxAside
	boxHeader
	boxFooter
	boxForm
	boxUL
	boxOL
	boxTable
	boxCell
	boxOptions
	boxLimit
)

var boxNames = map[box][]string{
	boxInline: {
		"a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins", "kbd",
		"mark", "nobr", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr",
	},
	boxHead:    {"base", "head", "html", "link", "meta", "noframes", "noscript", "script", "style", "template", "title"},
	boxDiv:     {"div"},
	boxSection: {"section"},
	boxArticle: {"article"},
	boxMain:    {"main"},
	boxNav:     {"nav"},
	boxAside:   {"aside"},
	boxHeader:  {"header"},
	boxFooter:  {"footer"},
	boxForm:    {"form"},
	boxUL:      {"ul"},
	boxOL:      {"ol"},
	boxTable:   {"table"},
	boxCell:    {"td"},
	boxOptions: {"select", "datalist"},
}

// A place is a point in a page.
type place struct {
	source uint32 // the offset in the source
	text   uint32 // the offset in the outline's text
	prose  uint32 // how much of the text before it is outside links
}

// A region is a container that has a role.
type region struct {
	start, end place
	role       role
	// guessed is set if the role comes from an id or a class.
	guessed bool
	// unclosed is set if the container had no end tag of its own.
	unclosed bool
	// holdsMain is set if a main region, declared or guessed, lies within.
	holdsMain bool
}

func (g *region) size() uint32  { return g.end.text - g.start.text }
func (g *region) prose() uint32 { return g.end.prose - g.start.prose }

type container struct {
	box    box
	region int32 // an index of regions, or -1
	mains  int32 // how many main regions had begun, its own included
}

// An outline holds the text of a page's body and its regions. Its buffers are
// kept between documents.
type outline struct {
	// text starts with a space, and has room for the whole source and a shortRun.
	text      []byte
	prose     uint32
	inBody    bool
	bodyStart uint32

	stack     []container
	open      [boxLimit]int32 // how many of each box are on the stack
	tooDeep   int             // open containers that the stack has no room for
	regions   []region        // in the order of their start tags
	mains     int32
	passwords []uint32 // source offsets

	parts, bodyParts, spareParts []part
	classes                      *classCache
	marks                        *marks // nil if the processor cannot make them
}

func newOutline() *outline {
	o := &outline{classes: &classCache{seed: maphash.MakeSeed()}}
	if canMark() {
		o.marks = new(marks)
	}
	return o
}

func (r *htmlReader) beginOutline() {
	if r.outline == nil {
		r.outline = newOutline()
	}
	o := r.outline
	if size := 1 + len(r.src) + shortRun; cap(o.text) < size {
		o.text = make([]byte, 0, size+size/4)
	}
	*o = outline{
		text: append(o.text[:0], ' '), stack: o.stack[:0], regions: o.regions[:0], passwords: o.passwords[:0],
		parts: o.parts, bodyParts: o.bodyParts, spareParts: o.spareParts, classes: o.classes, marks: o.marks,
	}
	if o.marks != nil {
		o.marks.stale = 0
	}
	r.page = o
}

func (o *outline) at(source int) place { return place{uint32(source), uint32(len(o.text)), o.prose} }

// separate ends the word that the text ends in, with a space or a line feed. Of
// the two together, the line feed stays.
func (o *outline) separate(with byte) {
	n := len(o.text)
	text := o.text[:n+1]
	text[n] = with
	if text[n-1] > ' ' { // this compiles to no branch, which would be hard to predict
		n++
	}
	text[n-1] = min(text[n-1], with)
	o.text = text[:n]
}

// pageText adds a run of text, which is not empty. Indentation is left out, so
// that sizes tell how much there is to read.
func (r *htmlReader) pageText(start, end int) {
	o, src := r.page, r.src
	if src[start] <= ' ' {
		o.separate(' ')
		start = skipSpace(src[:end], start)
		if start == end {
			return
		}
	}
	if !o.inBody && !r.beginBody(start) || o.open[boxOptions] > 0 {
		return
	}
	n, used := end-start, len(o.text)
	if r.openLink == 0 {
		o.prose += uint32(n)
	}
	if n > shortRun || start+shortRun > len(src) {
		o.text = append(o.text, src[start:end]...)
		return
	}
	// Most runs are short, and copying a fixed size needs no call.
	run := [shortRun]byte(src[start:])
	*(*[shortRun]byte)(o.text[used : used+shortRun]) = run
	o.text = o.text[:used+n]
}

// beginBody ends the head, unless this is a noscript element in it, where many
// pages keep a counter's image.
func (r *htmlReader) beginBody(offset int) bool {
	r.page.inBody, r.page.bodyStart = !r.noscript, uint32(offset)
	return r.page.inBody
}

// openBox notes the current start tag.
func (r *htmlReader) openBox() {
	o, t := r.page, &r.tag
	if !o.inBody && (t.box == boxHead || !r.beginBody(int(t.name.start))) {
		return
	}
	o.separate('\n')
	if t.box < boxDiv || t.selfClosing && (r.xml || r.foreign != nil) {
		return
	}
	if n := len(o.stack); t.box == boxCell && n > 0 && o.stack[n-1].box == boxCell {
		o.pop(int(t.name.start), false) // a cell's end tag is optional
	}
	if len(o.stack) == maxBoxDepth {
		o.tooDeep++
		return
	}
	index := int32(-1)
	if role, guessed := r.roleOfTag(); role != roleNone && len(o.regions) < maxRegions {
		index = int32(len(o.regions))
		o.regions = append(o.regions, region{start: o.at(int(t.name.start)), role: role, guessed: guessed})
		if role == roleMain {
			o.mains++
		}
	}
	o.stack = append(o.stack, container{t.box, index, o.mains})
	o.open[t.box]++
}

// closeBox notes an end tag. As in a browser, it also ends the containers that
// were left open within its element.
func (o *outline) closeBox(b box, offset int) {
	o.separate('\n')
	switch {
	case b < boxDiv:
	case o.tooDeep > 0:
		o.tooDeep--
	case o.open[b] > 0:
		for o.stack[len(o.stack)-1].box != b {
			o.pop(offset, true)
		}
		o.pop(offset, false)
	}
}

func (o *outline) pop(offset int, unclosed bool) {
	c := o.stack[len(o.stack)-1]
	o.stack = o.stack[:len(o.stack)-1]
	o.open[c.box]--
	if c.region >= 0 {
		g := &o.regions[c.region]
		g.end, g.unclosed, g.holdsMain = o.at(offset), unclosed && c.box != boxCell, o.mains > c.mains
	}
}

func (o *outline) notePassword(offset uint32) {
	if len(o.passwords) < maxRegions {
		o.passwords = append(o.passwords, offset)
	}
}
