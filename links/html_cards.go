package links

import "bytes"

// cardLinks are the meta properties whose content is a URL: those of Open Graph,
// of Twitter cards, and of Windows tiles.
var cardLinks = map[string]Kind{
	"og:url": Meta, "twitter:url": Meta,
	"og:image": Embed, "og:image:url": Embed, "og:image:secure_url": Embed,
	"og:video": Embed, "og:video:url": Embed, "og:video:secure_url": Embed,
	"og:audio": Embed, "og:audio:url": Embed, "og:audio:secure_url": Embed,
	"twitter:image": Embed, "twitter:image:src": Embed, "twitter:player": Embed, "twitter:player:stream": Embed,
	"msapplication-tileimage": Embed,
}

// cardLink adds the URL of a meta element that describes the page's preview. Their
// readers take either of the attributes name and property.
func (r *htmlReader) cardLink() {
	if !bytes.ContainsAny(r.value(attrContent), "/.") {
		return
	}
	var again tag
	end := again.scan(r.src, int(r.tag.name.start))
	for name, value := range allAttributes(r.src, spanOf(int(r.tag.name.end), end)) {
		if !equalFold(name, "property") && !equalFold(name, "name") {
			continue
		}
		property := bytes.ToLower(trimSpace(r.src[value.start:value.end]))
		if kind, isLink := cardLinks[string(property)]; isLink {
			l := r.link(attrContent, kind)
			l.rel = r.store(property)
			return
		}
	}
}

// foreignLink adds the link of an SVG or MathML element. That of a use element is
// marked, since nothing is drawn unless its fragment names an element.
func (r *htmlReader) foreignLink(href attribute) {
	l := r.link(href, Embed)
	if name := r.src[r.tag.name.start:r.tag.name.end]; r.tag.has(href) && equalFold(name[bytes.IndexByte(name, ':')+1:], "use") {
		l.rel = r.store([]byte("use"))
	}
}
