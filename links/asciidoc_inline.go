package links

import (
	"bytes"
	"path"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// maxMacro bounds the search for the end of an inline element, which keeps time linear.
const maxMacro = 1024

var (
	adocAnchor    = patterns.Lazy(`^\[\[\[?([\pL_:{][\pL\d_:.{}-]*)(?:, *([^\]]+))?\]\]`)
	adocLinkValue = patterns.Lazy(`(?:^|,)\s*(link|xref)=["']?([^"',\]]+)`)
)

// inline reads the macros, cross references, anchors and URLs in a line.
func (r *adocReader) inline(line []byte, offset int) {
	for i := 0; i < len(line); i++ {
		if i > 0 && isAlphanumeric(line[i-1]) && isAlphanumeric(line[i]) {
			continue
		}
		s, at := line[i:min(len(line), i+maxMacro)], offset+i
		length := 0
		switch s[0] {
		case '\\':
			length = 1 + max(wordEnd(s[1:]), 1)
		case '+', '$':
			if i == 0 || !isAlphanumeric(line[i-1]) || hasPrefix(s, "++") {
				length = passthroughLength(s)
			}
		case '<':
			length = r.shorthandXref(s, at)
		case '[':
			length = r.inlineAnchor(s)
		case '{':
			length = r.attributeLink(line[i:], at)
		case 'a', 'f', 'h', 'i', 'l', 'm', 'p', 'x':
			length = r.macro(line[i:], at, i > 0 && line[i-1] == '"')
		}
		i += max(length-1, 0)
	}
}

// wordEnd returns the length of a URL or of a macro's target.
func wordEnd(s []byte) int {
	if end := bytes.IndexAny(s, " \t[]<>"); end >= 0 {
		return end
	}
	return len(s)
}

// bracketed returns what stands between the bracket that starts s and the next closing one.
func bracketed(s []byte) []byte {
	text, _, _ := bytes.Cut(s[1:min(len(s), maxMacro)], []byte("]"))
	return text
}

// passthroughLength returns the length of the text without markup that starts s, or 0.
func passthroughLength(s []byte) int {
	for _, mark := range []string{"+++", "++", "$$", "+"} {
		if !hasPrefix(s, mark) || len(s) == len(mark) || mark == "+" && isSpace(s[1]) {
			continue
		}
		if end := bytes.Index(s[len(mark):], []byte(mark)); end > 0 {
			return end + 2*len(mark)
		}
	}
	return 0
}

func (r *adocReader) shorthandXref(s []byte, offset int) int {
	if len(s) < 3 || s[1] != '<' || !isAlphanumeric(s[2]) && s[2] < 0x80 && strings.IndexByte("_#/.:{", s[2]) < 0 {
		return 0
	}
	inside, _, closed := bytes.Cut(s[2:], []byte(">>"))
	target, text, hasText := bytes.Cut(inside, []byte(","))
	if !closed && (!hasText || bytes.ContainsAny(target, " `") || bytes.Contains(text, []byte(">"))) {
		return 0
	}
	r.xref(string(target), offset+2, text, false)
	return 2 + len(target)
}

// xref adds a cross reference: to an id, to a document, or to an id in a document.
func (r *adocReader) xref(target string, offset int, text []byte, isMacro bool) {
	target = r.expand(target)
	file, id, hasID := strings.Cut(target, "#")
	switch {
	case hasID || strings.HasSuffix(file, ".adoc") || isMacro && strings.ContainsAny(file, ".$"):
	case strings.Contains(target, "{"):
		r.addSourceLink(target, offset, Anchor, RelComputed, text)
		return
	default:
		file, id = "", target
	}
	if file == "" {
		n := len(r.links)
		r.link("#"+id, offset, Anchor, "", text)
		if len(r.links) > n {
			r.local = append(r.local, n)
		}
		return
	}
	if path.Ext(file) == "" && !strings.HasSuffix(file, "}") {
		file += ".adoc"
	}
	if id != "" {
		file += "#" + id
	}
	r.link(file, offset, Anchor, RelPage, text)
}

func (r *adocReader) inlineAnchor(s []byte) int {
	if hasPrefix(s, "[#") {
		r.listedIDs(bracketed(s))
		return len(bracketed(s))
	}
	if !hasPrefix(s, "[[") || !bytes.Contains(s, []byte("]]")) {
		return 0
	}
	m := adocAnchor().FindSubmatch(s)
	if m == nil {
		return 0
	}
	r.addID(r.expand(string(m[1])))
	r.addID(string(m[2]))
	return len(m[0])
}

// attributeLink reads a link that starts with a reference to an attribute.
func (r *adocReader) attributeLink(s []byte, offset int) int {
	end := wordEnd(s)
	first := bytes.IndexByte(s[:end], '}') + 1
	if first == 0 {
		return end
	}
	value, known := r.attributes[strings.ToLower(string(s[1:first-1]))]
	hasText := hasPrefix(s[end:], "[")
	switch {
	case strings.HasPrefix(value, "http://"), strings.HasPrefix(value, "https://"):
		r.url(r.expand(string(s[:end])), s[end:], offset)
	case hasText && strings.HasPrefix(value, "link:"):
		r.link(strings.TrimPrefix(r.expand(string(s[:end])), "link:"), offset, Anchor, "", bracketed(s[end:]))
	case hasText && (!known || strings.HasPrefix(value, "{")) && !bytes.Contains(s[:end], []byte(":")):
		r.link(r.expand(string(s[:end])), offset, Anchor, "", bracketed(s[end:]))
	default:
		return max(first, end-maxMacro)
	}
	return end
}

// url adds a URL. Without a text in brackets after it, it ends as in prose.
func (r *adocReader) url(word string, after []byte, offset int) {
	if hasPrefix(after, "[") {
		r.link(word, offset, Anchor, "", bracketed(after))
	} else if colon := strings.IndexByte(word, ':'); colon > 0 && !strings.Contains(word, "{") {
		start, end := bareURL([]byte(word), colon)
		r.link(word[start:end], offset, Anchor, "", nil)
	} else {
		r.link(word, offset, Anchor, RelComputed, nil)
	}
}

// macro reads the macro or URL that starts s, and returns how much of s is used up.
func (r *adocReader) macro(s []byte, offset int, quoted bool) int {
	colon := bytes.IndexByte(s[:min(len(s), len("anchor:"))], ':')
	if colon < 0 {
		return 0
	}
	name, start := string(s[:colon]), colon+1
	switch name {
	case "http", "https", "ftp", "irc":
		end := wordEnd(s)
		if hasPrefix(s[start:], "//") && (!quoted || hasPrefix(s[end:], "[")) {
			r.url(r.expand(string(s[:end])), s[end:], offset)
		}
		return end
	case "image":
		if hasPrefix(s[start:], ":") {
			start++
		}
	case "link", "xref", "mailto", "anchor", "pass":
	default:
		return 0
	}
	var end int
	near := s[start:min(len(s), start+maxMacro)]
	if length := passthroughLength(near); length > 0 {
		end = start + length
	} else if open := bytes.IndexByte(near, '['); open > 0 && (name == "image" || name == "xref") && !isSpace(near[0]) && !bytes.ContainsAny(near[:open], "`,") {
		end = start + open // these targets may hold spaces
	} else {
		end = start + wordEnd(s[start:])
	}
	if !hasPrefix(s[end:], "[") {
		return end
	}
	target, text := string(s[start:end]), bracketed(s[end:])
	if bare := strings.Trim(target, "+"); strings.HasPrefix(target, "+") {
		start, target = start+(len(target)-len(bare))/2, strings.NewReplacer("{", "%7B", "}", "%7D").Replace(bare)
	}
	switch name {
	case "pass":
		return end + len(text)
	case "anchor":
		r.addID(r.expand(target))
	case "xref":
		r.xref(target, offset+start, text, true)
	case "mailto":
		r.link("mailto:"+r.expand(target), offset, Anchor, "", text)
	case "link":
		r.link(r.expand(target), offset+start, Anchor, "", text)
	case "image":
		r.image(r.expand(target), offset+start, text, offset+end+1)
		return end + len(text)
	}
	return end
}

func (r *adocReader) image(ref string, offset int, list []byte, listOffset int) {
	rel := RelAsset
	switch dir, set := r.attributes["imagesdir"]; {
	case ref == "", strings.Contains(ref, "://"), strings.HasPrefix(ref, "data:"), strings.HasPrefix(ref, "/"):
		rel = ""
	case r.dialect == Antora:
	case dir != "":
		ref = strings.TrimSuffix(dir, "/") + "/" + ref
	case !set && r.included:
		rel = RelComputed
	}
	alt, _, _ := bytes.Cut(list, []byte(","))
	r.link(ref, offset, Embed, rel, alt)
	r.listedIDs(list)
	m := adocLinkValue().FindSubmatchIndex(list)
	if m == nil {
		return
	}
	switch target := string(list[m[4]:m[5]]); {
	case list[m[2]] == 'x':
		r.xref(target, listOffset+m[4], alt, true)
	case target != "self":
		r.link(r.expand(target), listOffset+m[4], Anchor, "", alt)
	}
}

// link adds a reference whose known attributes have been replaced. Antora's settings may hold the others.
func (r *adocReader) link(ref string, offset int, kind Kind, rel string, text []byte) {
	absolute := strings.Contains(ref, "://") || strings.HasPrefix(ref, "mailto:")
	unknown := strings.Contains(ref, "{")
	switch {
	case rel == RelComputed:
	case unknown && (absolute || r.dialect != Antora), !absolute && r.condition() == never:
		rel = RelComputed
	case unknown && rel == "":
		rel = RelAddress
	case absolute, r.dialect != Antora && (rel == RelPage || rel == RelAsset):
		rel = ""
	}
	if rel == "" && strings.HasPrefix(ref, "#") {
		ref = strings.ReplaceAll(ref, "%", "%25")
	}
	r.addSourceLink(ref, offset, kind, rel, bytes.TrimSuffix(text, []byte("^")))
}
