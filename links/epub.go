package links

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/weburl"
)

// readEPUB reads a book's chapters in reading order, and then its other pages.
// A link within the book becomes a fragment, "#part" or "#part#id", and the
// parts and their ids become anchors.
func (z *zipped) readEPUB() error {
	contents, encrypted := "", map[string]bool{}
	err := z.walk("META-INF/container.xml", xmlVisitor{start: func(t xmlTag) { contents = cmp.Or(contents, t.get("full-path")) }})
	if err == nil && z.has("META-INF/encryption.xml") {
		err = z.walk("META-INF/encryption.xml", xmlVisitor{start: func(t xmlTag) { encrypted[partBeside("", t.get("URI"))] = true }})
	}
	if err != nil {
		return err
	}
	var spine, others []string
	pages := map[string]string{} // by id
	err = z.walk(contents, xmlVisitor{
		start: func(t xmlTag) {
			switch mediaType := t.get("media-type"); {
			case t.Name.Local == "itemref":
				spine = append(spine, t.get("idref"))
			case t.Name.Local == "item" && (mediaType == format.XHTML || mediaType == format.HTML):
				pages[t.get("id")], others = partBeside(contents, t.get("href")), append(others, t.get("id"))
			}
		},
		text: func(parent string, text []byte) {
			if parent == "title" && z.title.empty() {
				z.title = z.storeText(text, maxTitle)
			}
		},
	})
	if err == nil && len(spine) == 0 {
		err = errors.New("it is damaged: it has no chapters")
	}
	if err != nil {
		return err
	}
	var page Document
	for _, id := range append(spine, others...) {
		name, unread := pages[id]
		if !unread {
			continue
		}
		delete(pages, id)
		if encrypted[name] {
			return errEncrypted
		}
		if err := z.readChapter(&page, name); err != nil {
			return err
		}
	}
	for _, f := range z.parts {
		z.addAnchor(z.store([]byte(f.Name)))
	}
	z.hasAnchors = true
	return nil
}

func (z *zipped) readChapter(page *Document, name string) error {
	content, err := z.readWhole(name)
	if err != nil {
		return err
	}
	if err := page.Parse(content, weburl.URL{}, format.XHTML); err != nil {
		return damagedPart(name, err)
	}
	if err := z.spend(uint64(len(name)) * uint64(len(page.Anchors)+len(page.Links))); err != nil {
		return err
	}
	z.truncated = z.truncated || page.Truncated
	for _, id := range page.Anchors {
		z.addAnchor(z.store([]byte(name + "#" + id)))
	}
	first := len(z.links)
	for _, l := range page.Links {
		ref := strings.TrimSpace(l.Ref)
		if len(schemeOf([]byte(ref))) == 0 && !strings.HasPrefix(ref, "//") {
			if l.Kind == Meta {
				continue
			}
			ref = withinBook(name, ref, l.Kind)
		}
		z.addWithText(ref, l.Text, 0, l.Kind).noFetch = l.NoFetch
	}
	place := name
	if page.Title != "" {
		place = fmt.Sprintf("chapter “%.50s”, %s", page.Title, name)
	}
	z.placeFrom(first, place)
	return nil
}

func withinBook(from, ref string, kind Kind) string {
	ref, id, _ := strings.Cut(ref, "#")
	ref, _, _ = strings.Cut(ref, "?")
	part := from
	if ref != "" {
		part = partBeside(from, ref)
	}
	ref = "#" + (&url.URL{Path: part}).EscapedPath()
	if id != "" && kind == Anchor && format.Is(format.ByName(part), format.WebPage) {
		ref += "#" + id
	}
	return ref
}
