package links

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/wend/wend/weburl"
)

const (
	// maxUnzipped bounds all that is read of one package, and maxWholePart a part that is held in memory.
	maxUnzipped, maxWholePart = 256 << 20, 32 << 20
	maxXMLDepth               = 1000
)

var errExpands = fmt.Errorf("it expands to more than %d MiB", maxUnzipped>>20)

// A zipped is an EPUB, Office or OpenDocument package that is being read.
type zipped struct {
	*builder
	parts map[string]*zip.File // by name in lower case
	spent uint64
}

func readZipped(b *builder, body []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written to disk
		return fmt.Errorf("it is damaged: %w", err)
	}
	z := &zipped{builder: b, parts: map[string]*zip.File{}}
	for _, f := range archive.File {
		z.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	switch {
	case z.has("META-INF/container.xml"):
		return z.readEPUB()
	case z.has("_rels/.rels"):
		return z.readOffice()
	case z.has("content.xml"), z.has("META-INF/manifest.xml"):
		return z.readOpenDocument()
	}
	return errors.New("it is a zip archive, but no EPUB, Office or OpenDocument file")
}

func (z *zipped) has(name string) bool { return z.parts[strings.ToLower(name)] != nil }

// spend counts bytes against the package's limit.
func (z *zipped) spend(n uint64) error {
	z.spent += min(n, maxUnzipped+1)
	if z.spent > maxUnzipped {
		return errExpands
	}
	return nil
}

// open goes by a part's declared size, as package zip refuses to read past it.
func (z *zipped) open(name string) (io.ReadCloser, error) {
	const encryptedFlag, leastCost = 1, 1024
	f := z.parts[strings.ToLower(name)]
	switch {
	case f == nil:
		return nil, fmt.Errorf("it is damaged: its part %q is missing", name)
	case f.Flags&encryptedFlag != 0:
		return nil, errEncrypted
	}
	if err := z.spend(max(f.UncompressedSize64, leastCost)); err != nil {
		return nil, err
	}
	r, err := f.Open()
	return r, damagedPart(name, err)
}

func damagedPart(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("it is damaged: %q: %w", name, err)
}

func (z *zipped) readWhole(name string) ([]byte, error) {
	r, err := z.open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if z.parts[strings.ToLower(name)].UncompressedSize64 > maxWholePart {
		return nil, fmt.Errorf("its part %q expands to more than %d MiB", name, maxWholePart>>20)
	}
	content, err := io.ReadAll(r)
	return content, damagedPart(name, err)
}

// An xmlTag is the start of an element.
type xmlTag xml.StartElement

// get returns the first attribute of a local name.
func (t xmlTag) get(name string) string {
	for _, a := range t.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// An xmlVisitor is told of a document's content. Any of its functions may be nil.
type xmlVisitor struct {
	start func(t xmlTag)
	end   func(name string)
	text  func(parent string, text []byte)
	// skip names the elements that are passed over, with all that they hold.
	skip map[string]bool
}

func (v xmlVisitor) walk(d *xml.Decoder) error {
	var open []string
	skipped, empty := 0, true // skipped is the depth of the element that is passed over
	for {
		token, err := d.Token()
		switch {
		case errors.Is(err, io.EOF) && empty:
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(open) > maxXMLDepth:
			return errors.New("its elements are nested too deeply")
		}
		switch t := token.(type) {
		case xml.StartElement:
			open, empty = append(open, t.Name.Local), false
			if skipped == 0 && v.skip[t.Name.Local] {
				skipped = len(open)
			}
			if skipped == 0 && v.start != nil {
				v.start(xmlTag(t))
			}
		case xml.EndElement:
			if skipped == 0 && v.end != nil {
				v.end(t.Name.Local)
			}
			if skipped == len(open) {
				skipped = 0
			}
			open = open[:len(open)-1]
		case xml.CharData:
			if skipped == 0 && v.text != nil && len(open) > 0 {
				v.text(open[len(open)-1], t)
			}
		}
	}
}

func (z *zipped) walk(name string, v xmlVisitor) error {
	r, err := z.open(name)
	if err != nil {
		return err
	}
	defer r.Close()
	d := xml.NewDecoder(r)
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if enc := declaredEncoding([]byte(label)); enc != nil {
			return enc.NewDecoder().Reader(r), nil
		}
		return nil, errors.ErrUnsupported
	}
	return damagedPart(name, v.walk(d))
}

// partBeside returns the part that a reference in another part names.
func partBeside(from, ref string) string {
	ref = weburl.Unescape(ref)
	if !strings.HasPrefix(ref, "/") {
		ref = path.Dir(from) + "/" + ref
	}
	return path.Clean("/" + ref)[1:]
}

// A passage gathers a paragraph or a cell, whose text comes in runs.
type passage struct {
	plain  []byte // the text outside links, in which URLs may be written out
	links  []passageLink
	inLink bool
}

type passageLink struct {
	ref  string
	text []byte
	kind Kind
}

func (p *passage) write(text []byte) {
	if !p.inLink {
		p.plain = append(p.plain, text...)
	} else if l := &p.links[len(p.links)-1]; len(l.text) < 4*maxText {
		l.text = append(l.text, text...)
	}
}

// openLink starts a link. One that goes on where the same link ended is that link.
func (p *passage) openLink(ref string, kind Kind) {
	if ref == "" || len(p.links) > MaxLinks {
		return
	}
	const gap = "\n"
	goesOn := len(p.links) > 0 && p.links[len(p.links)-1].ref == ref && bytes.HasSuffix(p.plain, []byte(gap))
	if !goesOn {
		p.links, p.plain = append(p.links, passageLink{ref: ref, kind: kind}), append(p.plain, gap...)
	}
	p.inLink = true
}

// flush adds the passage's links to b, and empties it.
func (p *passage) flush(b *builder, place func() string) {
	first := len(b.links)
	for _, l := range p.links {
		b.addWithText(l.ref, string(l.text), 0, l.kind)
	}
	b.scanValue(p.plain)
	if len(b.links) > first {
		b.placeFrom(first, place())
	}
	*p = passage{plain: p.plain[:0]}
}

// paragraphPlace names a paragraph by its number, as a text has no pages until it is laid out.
func paragraphPlace(number int, heading string) string {
	if heading == "" {
		return fmt.Sprintf("paragraph %d", number)
	}
	return fmt.Sprintf("paragraph %d, under “%.60s”", number, heading)
}
