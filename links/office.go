package links

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// A relationship is how a part of an Office file names another, or a URL (ECMA-376, part 2).
type relationship struct {
	id, kind, target string
	external         bool
}

type relationships struct {
	all  []relationship
	byID map[string]relationship
}

func (z *zipped) relationshipsOf(part string) (relationships, error) {
	rels := relationships{byID: map[string]relationship{}}
	dir, file := path.Split(part)
	name := dir + "_rels/" + file + ".rels"
	if !z.has(name) {
		return rels, nil
	}
	err := z.walk(name, xmlVisitor{start: func(t xmlTag) {
		r := relationship{t.get("Id"), path.Base(t.get("Type")), t.get("Target"), t.get("TargetMode") == "External"}
		if r.id == "" || r.target == "" {
			return
		}
		if !r.external {
			r.target = partBeside(part, r.target)
		}
		rels.all, rels.byID[r.id] = append(rels.all, r), r
	}})
	return rels, err
}

// of returns the relationship that an element refers to, or the zero value.
func (rels relationships) of(t xmlTag) (found relationship) {
	for _, a := range t.Attr {
		if strings.HasSuffix(a.Name.Space, "/relationships") && !found.external {
			found = cmp.Or(rels.byID[a.Value], found)
		}
	}
	return found
}

// parts returns the related parts of some kinds.
func (rels relationships) parts(kinds ...string) (found []relationship) {
	for _, r := range rels.all {
		if !r.external && slices.Contains(kinds, r.kind) {
			found = append(found, r)
		}
	}
	return found
}

func (z *zipped) readOffice() error {
	top, err := z.relationshipsOf("")
	if err != nil {
		return err
	}
	documents := top.parts("officeDocument")
	if len(documents) == 0 {
		return errors.New("it is damaged: it names no document")
	}
	main := documents[0].target
	rels, err := z.relationshipsOf(main)
	if err != nil {
		return err
	}
	switch name := path.Base(main); {
	case strings.HasPrefix(name, "workbook"):
		return z.readWorkbook(main, rels)
	case strings.HasPrefix(name, "presentation"):
		return z.readSlides(main, rels)
	}
	if err := z.readRuns(main, ""); err != nil {
		return err
	}
	return z.readRelated(rels, "", "footnotes", "endnotes", "comments", "header", "footer")
}

// readRelated reads the related parts of some kinds. Their place is the prefix and the kind.
func (z *zipped) readRelated(rels relationships, prefix string, kinds ...string) error {
	for _, r := range rels.parts(kinds...) {
		if err := z.readRuns(r.target, prefix+strings.TrimSuffix(r.kind, "Slide")); err != nil {
			return err
		}
	}
	return nil
}

func (z *zipped) readSlides(main string, rels relationships) error {
	var slides []string
	err := z.walk(main, xmlVisitor{skip: map[string]bool{"extLst": true}, start: func(t xmlTag) {
		if t.Name.Local == "sldId" {
			slides = append(slides, rels.of(t).target)
		}
	}})
	if err != nil {
		return err
	}
	for i, slide := range slides {
		place := fmt.Sprintf("slide %d", i+1)
		related, err := z.relationshipsOf(slide)
		if err == nil {
			err = z.readRuns(slide, place)
		}
		if err == nil {
			err = z.readRelated(related, place+", ", "notesSlide", "diagramData")
		}
		if err != nil {
			return err
		}
	}
	return z.readRelated(rels, "", "slideMaster")
}

// A runReader reads the paragraphs of Word, or of a slide or drawing, which are marked up alike.
type runReader struct {
	passage
	out         *builder
	rels        relationships
	place       string // or "" in Word's main text
	paragraphs  int
	isHeading   bool
	heading     string
	instruction []byte // of the field that is open
	endsLink    string // the element whose end is that of the open link
}

func (z *zipped) readRuns(part, place string) error {
	rels, err := z.relationshipsOf(part)
	if err != nil {
		return err
	}
	r := &runReader{out: z.builder, rels: rels, place: place}
	// These hold deleted text, and a copy for older programs.
	skip := map[string]bool{"del": true, "moveFrom": true, "Fallback": true}
	err = z.walk(part, xmlVisitor{start: r.start, end: r.end, text: r.text, skip: skip})
	r.endParagraph()
	return err
}

func (r *runReader) start(t xmlTag) {
	name := t.Name.Local
	switch name {
	case "pStyle":
		r.isHeading = strings.HasPrefix(t.get("val"), "Heading")
	case "tab", "br", "cr":
		r.write([]byte{' '})
	case "noBreakHyphen":
		r.write([]byte{'-'})
	case "fldSimple":
		r.link(fieldTarget(t.get("instr")), Anchor, name)
	case "fldChar":
		r.link(fieldTarget(string(r.instruction)), Anchor, "")
		r.instruction = r.instruction[:0]
		r.inLink = r.inLink && (r.endsLink != "" || t.get("fldCharType") != "end")
	}
	switch rel := r.rels.of(t); {
	case !rel.external || rel.target == "NULL": // PowerPoint's word for a clip that is embedded
	case name == "hyperlink" && t.get("anchor") != "":
		r.link(rel.target+"#"+t.get("anchor"), Anchor, name)
	case name == "hyperlink":
		r.link(rel.target, Anchor, name)
	case rel.kind == "hyperlink":
		r.link(rel.target, Anchor, "r")
	default:
		r.link(rel.target, Embed, name)
	}
}

func (r *runReader) link(ref string, kind Kind, endsAt string) {
	if ref != "" {
		r.openLink(ref, kind)
		r.endsLink = endsAt
	}
}

func (r *runReader) text(parent string, text []byte) {
	switch parent {
	case "t":
		r.write(text)
	case "instrText":
		r.instruction = append(r.instruction, text...)
	}
}

func (r *runReader) end(name string) {
	switch name {
	case "p", "comment":
		r.endParagraph()
	case r.endsLink, "cNvPr": // a shape's own link does not take in its text
		r.inLink = false
	}
}

func (r *runReader) endParagraph() {
	if len(r.plain) > 0 {
		r.paragraphs++
	}
	if r.isHeading {
		r.heading, r.isHeading = string(trimSpace(r.plain)), false
	}
	r.flush(r.out, func() string { return cmp.Or(r.place, paragraphPlace(r.paragraphs, r.heading)) })
}

var hyperlinkField = patterns.Lazy(`(?i)^\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]\S*))(?:.*\\l\s+"([^"]*)")?`)

// fieldTarget returns where one of Word's fields leads, or "" if it stays in the document.
func fieldTarget(instruction string) string {
	m := hyperlinkField().FindStringSubmatch(instruction)
	if m == nil || m[1]+m[2] == "" {
		return ""
	}
	return strings.TrimSuffix(strings.ReplaceAll(m[1]+m[2], `\\`, `\`)+"#"+m[3], "#")
}
