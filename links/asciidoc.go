package links

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/text/patterns"
)

// maxAttribute bounds an attribute's value, since each may double the one before it.
const maxAttribute = 2048

var (
	adocEntry       = patterns.Lazy(`^:(!?)(\w[\w-]*)(!?):(?:[ \t]+|$)`)
	adocConditional = patterns.Lazy(`^(ifdef|ifndef|ifeval|endif)::([^\s\[]*)\[(.*)\]$`)
	adocInclude     = patterns.Lazy(`^include::([^\s\[][^\[]*)\[(.*)\]$`)
	adocHeading     = patterns.Lazy(`^(={1,6}|#{1,6})[ \t]+(.+?)(?:[ \t]+=+)?$`)
	adocListItem    = patterns.Lazy(`^\s*(?:[-*.•]+|\d+\.|<[\d.]+>)[ \t]|(?:::|;;)(?:\s|$)`)
	adocShorthandID = patterns.Lazy(`^[^,="' ]*?#([^.%,\]\s]+)`)
	adocNamedID     = patterns.Lazy(`(?:^|,)\s*(?:id|reftext)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^,\]]*))`)
	adocReference   = patterns.Lazy(`\{[\w-]+\}`)
	adocNotInID     = patterns.Lazy(`<[^<>]*>|&#?\w+;|\b(?:image|icon):[^\s\[]*\[[^\[\]]*\]|(?:\b(?:xref|link|pass|kbd|btn):|https?://)[^\s\[]*\[|\((?:C|R|TM)\)|\.\.\.| -- |--|[^ \pL\pM\p{Nd}_.-]`)
	adocEmphasis    = patterns.Lazy(`\b_+([^_]+)_+\b`)
)

// A truth is the value of a condition, which may depend on how the document is built.
type truth uint8

const (
	never truth = iota
	perhaps
	always
)

// An adocReader reads AsciiDoc line by line.
type adocReader struct {
	*builder
	attributes map[string]string
	conditions []truth // of the open conditionals, each together with those around it
	ids        map[string]int
	html       []byte // the source with all but passthrough blocks blanked out, or nil

	fence      string // closes the open block that holds no markup
	style      string // of the next block
	hasID      bool   // the next block has an id of its own
	previous   []byte // the line before, if it began a paragraph and so may be a title
	inText     bool   // a paragraph is open
	inVerbatim bool   // and it holds no markup
	inList     bool
	continued  bool // an attribute's value goes on in the next line
	hasTitle   bool
	included   bool  // another file may have set attributes
	expansion  int   // the bytes that attributes may still add
	local      []int // the links to ids in the document
}

func readAsciiDoc(b *builder, body []byte, charset string) error {
	b.source = decodeText(body, charset)
	b.hasAnchors = true
	r := adocReader{builder: b, ids: map[string]int{}, expansion: 1<<20 + 16*len(b.source)}
	r.attributes = map[string]string{"empty": "", "sp": " ", "nbsp": "\u00a0", "zwsp": "\u200b", "plus": "+", "cpp": "C++", "amp": "&"}
	for offset, line := range lines(b.source) {
		r.preprocess(trimSpaceRight(line), offset)
	}
	r.excusePart()
	b.readEmbeddedHTML(r.html)
	b.silence()
	return nil
}

// excusePart leaves unknown ids unchecked in a file without a title, which is most
// likely a chapter that another file includes.
func (r *adocReader) excusePart() {
	if r.hasTitle || r.dialect == Antora {
		return
	}
	computed := r.store([]byte(RelComputed))
	for _, i := range r.local {
		l := &r.links[i]
		if r.ids[string(r.arena[l.ref.start+1:l.ref.end])] == 0 {
			l.rel, l.noFetch = computed, true
		}
	}
}

func (r *adocReader) condition() truth {
	if len(r.conditions) == 0 {
		return always
	}
	return r.conditions[len(r.conditions)-1]
}

// preprocess obeys conditionals and includes, which work in any block but a comment.
func (r *adocReader) preprocess(line []byte, offset int) {
	if !hasPrefix(line, "i") && !hasPrefix(line, "endif") || strings.HasPrefix(r.fence, "/") {
		r.line(line, offset)
		return
	}
	if m := adocInclude().FindSubmatch(line); m != nil {
		r.include(string(m[1]), m[2], offset+len("include::"))
		return
	}
	m := adocConditional().FindSubmatch(line)
	switch {
	case m == nil:
		r.line(line, offset)
	case string(m[1]) == "endif":
		r.conditions = r.conditions[:max(len(r.conditions)-1, 0)]
	default:
		r.conditions = append(r.conditions, min(r.condition(), r.evaluate(string(m[1]), string(m[2]))))
		if text := m[3]; len(text) > 0 && string(m[1]) != "ifeval" {
			r.line(text, offset+len(line)-1-len(text))
			r.conditions = r.conditions[:len(r.conditions)-1]
		}
	}
}

func (r *adocReader) evaluate(keyword, names string) truth {
	if keyword == "ifeval" {
		return perhaps
	}
	some, all := never, always
	for _, name := range strings.FieldsFunc(names, func(c rune) bool { return c == ',' || c == '+' }) {
		set := r.isSet(strings.ToLower(name))
		some, all = max(some, set), min(all, set)
	}
	if strings.Contains(names, "+") {
		some = all
	}
	if keyword == "ifndef" {
		return always - some
	}
	return some
}

func (r *adocReader) isSet(name string) truth {
	value, set := r.attributes[name]
	antora := r.dialect == Antora
	switch {
	case value == "{"+name+"}":
		return perhaps
	case set, name == "backend-html5", name == "basebackend-html", name == "env-github" && !antora, name == "env-site" && antora:
		return always
	case name == "env-github", strings.HasPrefix(name, "backend-"), !antora && !r.included:
		return never
	}
	return perhaps
}

func (r *adocReader) include(target string, options []byte, offset int) {
	rel := RelInclude
	if r.fence != "" || isVerbatimStyle(r.style) {
		rel = RelListing
	}
	ref := r.expand(target)
	r.included = r.included || rel == RelInclude
	if rel == RelInclude && r.dialect != Antora && adocReference().MatchString(ref) {
		r.hasAnchors = false
	}
	if bytes.Contains(options, []byte("optional")) {
		rel = RelComputed
	}
	r.link(ref, offset, Embed, rel, nil)
	r.style = ""
}

func isVerbatimStyle(style string) bool {
	switch style {
	case "source", "listing", "literal", "comment", "pass", "stem", "latexmath", "asciimath":
		return true
	}
	return false
}

func (r *adocReader) line(line []byte, offset int) {
	previous := r.previous
	r.previous = nil
	switch {
	case r.fence != "":
		if string(line) == r.fence {
			r.fence = ""
		} else if r.fence[0] == '+' && r.condition() != never {
			r.html = keepHTML(r.html, r.source, offset, offset+len(line))
		}
	case r.continued:
		r.continued = bytes.HasSuffix(line, []byte(` \`))
	case len(line) == 0 || string(line) == "+":
		r.inText, r.inVerbatim = false, false
	case isUnderline(previous, line):
		r.heading(previous, line[0] == '=')
	case r.delimiter(line):
	case r.inVerbatim, hasPrefix(line, "//"):
	case line[0] == '[' && line[len(line)-1] == ']' && r.blockAttributes(line, offset):
	case line[0] == ':' && (!r.inText || !r.inList) && r.entry(line):
	default:
		r.text(line, offset)
	}
}

// isUnderline reports whether a line makes a title of the one before it.
func isUnderline(title, line []byte) bool {
	if title == nil || len(line) < 2 || strings.IndexByte("=-~^+", line[0]) < 0 || !isAdornment(line) {
		return false
	}
	difference := countCharacters(title) - len(line)
	return -1 <= difference && difference <= 1
}

// delimiter reports whether a line opens or closes a block.
func (r *adocReader) delimiter(line []byte) bool {
	repeated := len(line) >= 4 && isAdornment(line)
	switch {
	case hasPrefix(line, "```") && !bytes.Contains(line[3:], []byte("`")):
		r.fence = "```"
	case repeated && strings.IndexByte("-.+/", line[0]) >= 0, string(line) == "--" && isVerbatimStyle(r.style):
		r.fence = string(line)
	case !repeated && string(line) != "--":
		return false
	}
	r.style, r.hasID, r.inText, r.inVerbatim = "", false, false, false
	return true
}

// blockAttributes reports whether a line in brackets describes the next block.
func (r *adocReader) blockAttributes(line []byte, offset int) bool {
	list := line[1 : len(line)-1]
	if bytes.Count(line, []byte("]")) == 2 && hasPrefix(list, "[") {
		r.inline(line, offset)
		r.hasID, r.inText = true, false
		return true
	}
	if bytes.Contains(list, []byte("]")) && !bytes.Contains(list, []byte(`"`)) {
		return false
	}
	r.hasID = r.listedIDs(list) || r.hasID
	end := bytes.IndexAny(line, ",#.%]")
	if end > 1 {
		r.style = string(line[1:end])
	} else if line[end] == ',' {
		r.style = "source"
	}
	r.inText = false
	return true
}

// listedIDs adds the id and the reference text in an attribute list, and reports whether there is an id.
func (r *adocReader) listedIDs(list []byte) (found bool) {
	if m := adocShorthandID().FindSubmatch(list); m != nil {
		r.addID(r.expand(string(m[1])))
		found = true
	}
	for _, m := range adocNamedID().FindAllSubmatch(list, -1) {
		r.addID(r.expand(string(m[1]) + string(m[2]) + string(m[3])))
		found = found || !bytes.Contains(m[0], []byte("reftext"))
	}
	return found
}

func (r *adocReader) addID(id string) {
	r.ids[id]++
	r.addAnchorString(id)
}

// entry reports whether a line sets or unsets an attribute.
func (r *adocReader) entry(line []byte) bool {
	m := adocEntry().FindSubmatch(line)
	if m == nil {
		return false
	}
	name, value := strings.ToLower(string(m[2])), r.expand(string(line[len(m[0]):]))
	r.continued = strings.HasSuffix(value, ` \`)
	switch {
	case r.condition() == never:
	case r.condition() == perhaps, r.continued, len(value) > maxAttribute:
		r.attributes[name] = "{" + name + "}"
	case len(m[1])+len(m[3]) > 0:
		delete(r.attributes, name)
	default:
		r.attributes[name] = value
	}
	return true
}

// expand replaces the references to attributes whose values are known.
func (r *adocReader) expand(s string) string {
	if !strings.Contains(s, "{") {
		return s
	}
	return adocReference().ReplaceAllStringFunc(s, func(reference string) string {
		value, known := r.attributes[strings.ToLower(reference[1:len(reference)-1])]
		if !known || len(value) > r.expansion {
			return reference
		}
		r.expansion -= len(value)
		return value
	})
}

func (r *adocReader) text(line []byte, offset int) {
	if (line[0] == '=' || line[0] == '#') && !isVerbatimStyle(r.style) {
		if m := adocHeading().FindSubmatch(line); m != nil {
			r.inline(line, offset)
			r.heading(m[2], len(m[1]) == 1)
			return
		}
	}
	isBlockTitle := !r.inText && len(line) > 1 && line[0] == '.' && line[1] != ' ' && line[1] != '.'
	if isBlockTitle {
		r.addID(string(line[1:]))
	} else if !r.inText {
		r.inList = adocListItem().Match(line)
		isCell := hasPrefix(trimSpace(line), "|")
		r.inVerbatim = isVerbatimStyle(r.style) || isSpace(line[0]) && !r.inList && !isCell
		if isAlphanumeric(line[0]) && !r.inList && r.style == "" {
			r.previous = line
		} else {
			r.hasID = false
		}
		r.inText, r.style = true, ""
	}
	if !r.inVerbatim {
		r.inline(line, offset)
	}
}

// heading adds a section's ids. A build may set idprefix and idseparator, so unless the
// document does, both Asciidoctor's defaults and GitHub's values are good.
func (r *adocReader) heading(text []byte, isTitle bool) {
	title := r.expand(string(text))
	title = title[:min(len(title), maxMacro)]
	if at := strings.LastIndex(title, "[["); at > 0 && strings.HasSuffix(title, "]]") {
		title, r.hasID = strings.TrimSpace(title[:at]), true
	}
	if r.title.empty() {
		r.title = r.storeText([]byte(title), maxTitle)
	}
	r.hasTitle = r.hasTitle || isTitle
	if title != strings.ToLower(title) || strings.Contains(title, " ") {
		r.addID(title) // for natural cross references
	}
	words := adocNotInID().ReplaceAllString(adocEmphasis().ReplaceAllString(title, "$1"), "")
	if !r.hasID {
		usual, other := r.sectionID(words, "_", "_"), r.sectionID(words, "", "-")
		r.addNumbered(usual, "_")
		if other != usual {
			r.addNumbered(other, "-")
		}
	}
	if r.dialect != Antora {
		r.addID(githubSlug(title))
	}
	r.style, r.hasID, r.inText = "", false, false
}

func (r *adocReader) setting(name, otherwise string) string {
	if value, set := r.attributes[name]; set && !strings.Contains(value, "{") {
		return value[:min(len(value), maxRel)]
	}
	return otherwise
}

func (r *adocReader) sectionID(title, prefix, separator string) string {
	prefix, separator = r.setting("idprefix", prefix), r.setting("idseparator", separator)
	if separator == "" {
		return prefix + strings.ReplaceAll(strings.ToLower(title), " ", "")
	}
	separator = separator[:1]
	splits := " .-" + separator
	id := strings.Join(strings.FieldsFunc(prefix+strings.ToLower(title), func(c rune) bool { return strings.ContainsRune(splits, c) }), separator)
	if prefix != "" && strings.Contains(splits, prefix[:1]) {
		return separator + id
	}
	return id
}

// addNumbered adds a section's id, with a number if an earlier section has it.
func (r *adocReader) addNumbered(id, separator string) {
	key := "\n" + id
	r.ids[key]++
	if n := r.ids[key]; n > 1 {
		id += r.setting("idseparator", separator) + strconv.Itoa(n)
	}
	r.addID(id)
}
