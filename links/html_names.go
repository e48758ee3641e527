package links

import "strings"

// An element stands for the tag names that the reader treats alike.
type element uint8

const (
	elemOther   element = iota
	elemInline          // ends SVG and MathML content
	elemBlock           // ends SVG and MathML content, and separates words
	elemSection         // separates words

	// Only the elements from here on have rules of their own.
	elemA
	elemArea
	elemBase
	elemButton
	elemBackground // body and the parts of a table
	elemCite       // blockquote, q, ins, del
	elemEmbed
	elemForm
	elemFrame
	elemHTML
	elemIframe
	elemImage
	elemImg
	elemInput
	elemLink
	elemMath
	elemMathText // holds HTML within MathML
	elemMedia    // audio, video, source, track
	elemMeta
	elemNoscript
	elemObject
	elemPlaintext
	elemRawText // holds text that looks like markup
	elemScript
	elemStyle
	elemSVG
	elemSVGText // holds HTML within SVG
	elemTemplate
	elemTitle
)

// An attribute is an attribute name that the reader needs.
type attribute uint8

const (
	attrOther attribute = iota
	attrAction
	attrAlt
	attrAriaLabel
	attrBackground
	attrCharset
	attrCite
	attrClass
	attrContent
	attrData
	attrFormaction
	attrHref
	attrHreflang
	attrHTTPEquiv
	attrID
	attrImageSrcset
	attrLang
	attrLongdesc
	attrManifest
	attrName
	attrPing
	attrPoster
	attrProoferIgnore
	attrRel
	attrRole
	attrShadowRootMode
	attrSrc
	attrSrcdoc
	attrSrcset
	attrStyle
	attrTitle
	attrType
	attrXlinkHref
	attrXMLLang
	attributeLimit // at most the bits of tag.present
)

// outlineAttributes are the bits of tag.present that never lead to a link or an anchor.
const outlineAttributes = 1<<attrClass | 1<<attrRole

// A tagType is all that a tag's name says.
type tagType struct {
	element element
	box     box
}

var tagTypes = newNameTable(joinTagTypes(elementNames, boxNames))

func joinTagTypes(elements map[element][]string, boxes map[box][]string) map[string]tagType {
	types := map[string]tagType{}
	for name, e := range byName(elements) {
		types[name] = tagType{element: e}
	}
	for name, b := range byName(boxes) {
		types[name] = tagType{types[name].element, b}
	}
	return types
}

func byName[T comparable](names map[T][]string) map[string]T {
	values := map[string]T{}
	for value, list := range names {
		for _, name := range list {
			values[name] = value
		}
	}
	return values
}

var elementNames = map[element][]string{
	elemInline: {
		"b", "big", "code", "em", "i", "nobr", "ruby", "s", "small", "span", "strong", "strike", "sub", "sup", "tt", "u", "var",
	},
	elemBlock: {
		"br", "center", "dd", "div", "dl", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "head", "hr", "li", "listing", "menu",
		"ol", "p", "pre", "ul",
	},
	elemSection:    {"article", "aside", "figcaption", "figure", "footer", "header", "main", "nav", "section"},
	elemA:          {"a"},
	elemArea:       {"area"},
	elemBase:       {"base"},
	elemButton:     {"button"},
	elemBackground: {"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"},
	elemCite:       {"blockquote", "q", "ins", "del"},
	elemEmbed:      {"embed"},
	elemForm:       {"form"},
	elemFrame:      {"frame"},
	elemHTML:       {"html"},
	elemIframe:     {"iframe"},
	elemImage:      {"image"},
	elemImg:        {"img"},
	elemInput:      {"input"},
	elemLink:       {"link"},
	elemMath:       {"math"},
	elemMathText:   {"mi", "mo", "mn", "ms", "mtext", "annotation-xml"},
	elemMedia:      {"audio", "video", "source", "track"},
	elemMeta:       {"meta"},
	elemNoscript:   {"noscript"},
	elemObject:     {"object"},
	elemPlaintext:  {"plaintext"},
	elemRawText:    {"noembed", "noframes", "textarea", "xmp"},
	elemScript:     {"script"},
	elemStyle:      {"style"},
	elemSVG:        {"svg"},
	elemSVGText:    {"foreignobject", "desc"},
	elemTemplate:   {"template"},
	elemTitle:      {"title"},
}

var attributeNames = newNameTable(byName(map[attribute][]string{
	attrAction:         {"action"},
	attrAlt:            {"alt"},
	attrAriaLabel:      {"aria-label"},
	attrBackground:     {"background"},
	attrCharset:        {"charset"},
	attrCite:           {"cite"},
	attrClass:          {"class"},
	attrContent:        {"content"},
	attrData:           {"data"},
	attrFormaction:     {"formaction"},
	attrHref:           {"href"},
	attrHreflang:       {"hreflang"},
	attrHTTPEquiv:      {"http-equiv"},
	attrID:             {"id"},
	attrImageSrcset:    {"imagesrcset"},
	attrLang:           {"lang"},
	attrLongdesc:       {"longdesc"},
	attrManifest:       {"manifest"},
	attrName:           {"name"},
	attrPing:           {"ping"},
	attrPoster:         {"poster"},
	attrProoferIgnore:  {"data-proofer-ignore"},
	attrRel:            {"rel"},
	attrRole:           {"role"},
	attrShadowRootMode: {"shadowrootmode"},
	attrSrc:            {"src"},
	attrSrcdoc:         {"srcdoc"},
	attrSrcset:         {"srcset"},
	attrStyle:          {"style"},
	attrTitle:          {"title"},
	attrType:           {"type"},
	attrXlinkHref:      {"xlink:href"},
	attrXMLLang:        {"xml:lang"},
}))

// A nameTable finds a name in any letter case. Nearly all names in a page are
// shorter than eight bytes, and those are hashed as one word.
type nameTable[T any] struct {
	keys   [nameSlots]uint64
	values [nameSlots]T
	long   [longestName + 1][]longName[T] // by length
}

type longName[T any] struct {
	name  string
	value T
}

const (
	nameSlots   = 1024
	longestName = len("data-proofer-ignore")
)

func nameSlot(key uint64) uint64 { return key * 0x9e3779b97f4a7c15 >> 54 }

// nameKey packs a name of fewer than eight bytes, in lower case.
func nameKey(name []byte) (key uint64) {
	for i, c := range name {
		key |= uint64(max(toLower(c), 1)) << (8 * i) // a NUL must not pass for padding
	}
	return key
}

// leadingLetters counts the letters at src[i:] and packs them as nameKey does,
// with no branch that depends on their number. Any byte with bit 6 set counts
// as a letter, which is safe because lowering turns no other such byte into one.
// The count is 0 for eight or more letters, and near the end of src.
func leadingLetters(src []byte, i int) (key uint64, count int) { return lettersOf(wordAt(src, i)) }

func lettersOf(w uint64) (key uint64, count int) {
	count = firstMatch(^w&(lowBits*0x40)) & 7
	return (w | lowBits*0x20) & (1<<(8*count&63) - 1), count
}

func newNameTable[T any](names map[string]T) *nameTable[T] {
	t := new(nameTable[T])
	for name, value := range names {
		if len(name) >= 8 {
			t.long[len(name)] = append(t.long[len(name)], longName[T]{name, value})
			continue
		}
		key := nameKey([]byte(name))
		slot := nameSlot(key)
		for t.keys[slot] != 0 {
			slot = (slot + 1) % nameSlots
		}
		t.keys[slot], t.values[slot] = key, value
	}
	return t
}

// short returns the value of the name with the given key, or zero.
func (t *nameTable[T]) short(key uint64) T {
	slot := nameSlot(key)
	for t.keys[slot] != key && t.keys[slot] != 0 {
		slot = (slot + 1) % nameSlots
	}
	return t.values[slot]
}

// lookup returns the value of a name, or zero.
func (t *nameTable[T]) lookup(name []byte) (unknown T) {
	if len(name) < 8 {
		return t.short(nameKey(name))
	}
	if len(name) <= longestName {
		for _, long := range t.long[len(name)] {
			if equalFold(name, long.name) {
				return long.value
			}
		}
	}
	return unknown
}

var (
	inTagName       = allBytesBut(" \t\n\f\r/>")
	inAttributeName = allBytesBut(" \t\n\f\r/>=")
)

func allBytesBut(terminators string) (table [256]bool) {
	for c := range table {
		table[c] = strings.IndexByte(terminators, byte(c)) < 0
	}
	return table
}

func nameEnd(src []byte, i int, inName *[256]bool) int {
	for i < len(src) && inName[src[i]] {
		i++
	}
	return i
}
