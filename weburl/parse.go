package weburl

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/wend/wend/internal/text/ascii"
)

// maxLength keeps offsets within 32 bits, however much escaping adds.
const maxLength = 64 << 20

// Parse parses an absolute URL. It does not allocate when s is already
// serialized. An error is an [*Error].
func Parse(s string) (URL, error) {
	if u, ok := parseClean(s); ok {
		return u, nil
	}
	return parseFully(s, URL{}, nil)
}

// MustParse is like [Parse], but panics if s is not a URL.
func MustParse(s string) URL {
	u, err := Parse(s)
	if err != nil {
		panic(err)
	}
	return u
}

// Resolve parses ref, which may be relative, with u as its base. On the zero
// URL it is [Parse]. An error is an [*Error].
func (u URL) Resolve(ref string) (URL, error) {
	if v, ok := u.resolveClean(ref); ok {
		return v, nil
	}
	return parseFully(ref, u, nil)
}

// Validate is like [URL.Resolve], but also returns what the standard calls
// validation errors: each kind once, where it first occurs.
func (u URL) Validate(ref string) (URL, []Warning, error) {
	var warnings []Warning
	v, err := parseFully(ref, u, &warnings)
	return v, warnings, err
}

// A parser is the standard's basic URL parser (§4.4), with a method for each
// part in place of a state for each character. It writes the serialization
// straight into out. Methods take offsets into in, and report failure as false.
type parser struct {
	given    string // the input as the caller has it
	in       string // the input without the white space that is ignored
	trimmed  int    // bytes cut from the front of given
	kind     kind
	out      []byte
	at       offsets
	err      *Error
	warnings *[]Warning // nil unless the caller is Validate
}

var parsers = sync.Pool{New: func() any { return &parser{out: make([]byte, 0, 512)} }}

func parseFully(input string, base URL, warnings *[]Warning) (URL, error) {
	if len(input) > maxLength {
		return URL{}, &Error{input, maxLength, codeTooLong}
	}
	p := parsers.Get().(*parser)
	defer p.release()
	p.given, p.warnings = input, warnings
	p.dropWhiteSpace()
	ok := p.parse(base)
	if !ok {
		return URL{}, p.err
	}
	if string(p.out) == input {
		return URL{input, p.at}, nil
	}
	return URL{string(p.out), p.at}, nil
}

func (p *parser) release() {
	if cap(p.out) <= 64<<10 {
		*p = parser{out: p.out[:0]}
		parsers.Put(p)
	}
}

func (p *parser) dropWhiteSpace() {
	s := p.given
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	p.trimmed = len(p.given) - len(s)
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	p.in = dropTabsAndNewlines(s)
	if p.warnings != nil && len(p.in) != len(p.given) {
		at := strings.IndexAny(s, "\t\n\r")
		switch {
		case p.trimmed > 0:
			at = 0
		case at < 0:
			at = len(s)
		}
		*p.warnings = append(*p.warnings, Warning{codeURLUnit, at})
	}
}

func isTabOrNewline(c byte) bool { return c == '\t' || c == '\n' || c == '\r' }

func dropTabsAndNewlines(s string) string {
	if find(s, 0, controlSet) == len(s) || !strings.ContainsAny(s, "\t\n\r") {
		return s
	}
	return string(slices.DeleteFunc([]byte(s), isTabOrNewline))
}

// givenOffset converts an offset in p.in to the offset in the caller's input.
func (p *parser) givenOffset(i int) int {
	at := p.trimmed
	for ; at < len(p.given) && (i > 0 || isTabOrNewline(p.given[at])); at++ {
		if !isTabOrNewline(p.given[at]) {
			i--
		}
	}
	return at
}

func (p *parser) fail(code string, i int) bool {
	p.err = &Error{p.given, p.givenOffset(i), code}
	return false
}

func (p *parser) warn(code string, i int) {
	if p.warnings != nil && !slices.ContainsFunc(*p.warnings, func(w Warning) bool { return w.Code == code }) {
		*p.warnings = append(*p.warnings, Warning{code, p.givenOffset(i)})
	}
}

func (p *parser) write(s string) { p.out = append(p.out, s...) }
func (p *parser) here() uint32   { return uint32(len(p.out)) }

// writeEscaped writes in[i:end], percent-encoded.
func (p *parser) writeEscaped(i, end int, set class) {
	p.out = appendEscaped(p.out, p.in[i:end], set)
	if p.warnings == nil {
		return
	}
	for text := p.in[:end]; ; {
		i = find(text, i, notPlainUnit)
		if i == end {
			return
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if !ascii.HasEscape(text[i:]) && (size == 1 || r < 0xa0 || unicode.Is(unicode.Noncharacter_Code_Point, r)) {
			p.warn(codeURLUnit, i)
			return
		}
		i += size
	}
}

func (p *parser) has(i int, c byte) bool { return i < len(p.in) && p.in[i] == c }

// slash reports whether in[i] separates segments.
func (p *parser) slash(i int) bool {
	if p.kind != ordinary && p.has(i, '\\') {
		p.warn(codeReverseSolidus, i)
		return true
	}
	return p.has(i, '/')
}

// segmentEnd returns where the authority or path segment at i ends.
func (p *parser) segmentEnd(i int) int {
	for ; i < len(p.in); i++ {
		if c := p.in[i]; c == '/' || c == '?' || c == '#' || c == '\\' && p.kind != ordinary {
			break
		}
	}
	return i
}

// schemeLength returns the length of the scheme that s starts with, or 0.
func schemeLength(s string) int {
	if s == "" || !ascii.IsLetter(s[0]) {
		return 0
	}
	if i := find(s, 1, notScheme); i < len(s) && s[i] == ':' {
		return i
	}
	return 0
}

func (p *parser) parse(base URL) bool {
	n := schemeLength(p.in)
	if n == 0 {
		return p.withoutScheme(base)
	}
	scheme := strings.ToLower(p.in[:n])
	p.begin(scheme)
	if base.Scheme() != scheme {
		base = URL{}
	}
	i := n + 1
	twoSlashes := strings.HasPrefix(p.in[i:], "//")
	if p.kind != ordinary && !twoSlashes {
		p.warn(codeMissingSolidus, i)
	}
	switch {
	case p.kind == file:
		return p.file(i, base)
	case twoSlashes:
		return p.authority(i+2, scheme)
	case p.kind == network && !base.IsZero():
		return p.relative(i, base)
	case p.kind == network:
		return p.authority(i, scheme)
	}
	p.at.path = p.here()
	if p.has(i, '/') {
		p.tail(p.segments(i + 1))
	} else {
		p.tail(p.opaquePath(i))
	}
	return true
}

func (p *parser) begin(scheme string) {
	p.kind = kindOf(scheme)
	p.write(scheme)
	p.write(":")
}

func (p *parser) withoutScheme(base URL) bool {
	if base.IsZero() || base.HasOpaquePath() && !p.has(0, '#') {
		return p.fail(codeMissingScheme, 0)
	}
	p.begin(base.Scheme())
	if p.kind == file {
		return p.file(0, base)
	}
	return p.relative(0, base)
}

// inheritAuthority replaces the output with all of base before its path.
func (p *parser) inheritAuthority(base URL) {
	end := int(base.at.path)
	if !base.HasHost() {
		end = len(base.Scheme()) + 1
	}
	p.out = append(p.out[:0], base.s[:end]...)
	p.at.host, p.at.path = base.at.host, p.here()
}

func (p *parser) relative(i int, base URL) bool {
	if p.slash(i) {
		if p.slash(i + 1) {
			return p.authority(i+2, base.Scheme())
		}
		p.inheritAuthority(base)
		p.tail(p.segments(i + 1))
		return true
	}
	if i == len(p.in) || p.has(i, '#') {
		p.out, p.at = append(p.out[:0], base.s[:base.at.queryEnd]...), base.at
		p.fragment(i)
		return true
	}
	p.inheritAuthority(base)
	p.write(base.Path())
	switch {
	case p.has(i, '?'):
	case p.kind == file && startsWithDrive(p.in[i:]):
		p.warn(codeDriveLetter, i)
		p.out = p.out[:p.at.path]
		i = p.segments(i)
	default:
		p.shortenPath()
		i = p.segments(i)
	}
	p.tail(i)
	return true
}

// file parses what follows "file:". The base is a file URL, or zero.
func (p *parser) file(i int, base URL) bool {
	p.write("//")
	p.at.host, p.at.path = p.here(), p.here()
	switch {
	case p.slash(i) && p.slash(i+1):
		return p.fileHost(i + 2)
	case p.slash(i):
		i++
		if !base.IsZero() {
			p.inheritAuthority(base)
			if path := base.Path(); !startsWithDrive(p.in[i:]) && hasDrive(path) {
				p.write(path[:len("/C:")])
			}
		}
	case !base.IsZero():
		return p.relative(i, base)
	}
	p.tail(p.segments(i))
	return true
}

func (p *parser) fileHost(i int) bool {
	end := p.segmentEnd(i)
	if isDrive(p.in[i:end]) {
		p.warn(codeDriveLetterAsHost, i)
		p.tail(p.segments(i))
		return true
	}
	if end > i && !p.host(i, end) {
		return false
	}
	p.tail(p.path(end))
	return true
}

func (p *parser) authority(i int, scheme string) bool {
	for p.kind == network && (p.has(i, '/') || p.has(i, '\\')) {
		p.warn(codeMissingSolidus, i)
		i++
	}
	p.write("//")
	end := p.segmentEnd(i)
	sign := strings.LastIndexByte(p.in[i:end], '@')
	if sign >= 0 {
		p.warn(codeCredentials, i)
		p.credentials(p.in[i : i+sign])
		i += sign + 1
	}
	p.at.host = p.here()
	hostEnd := p.hostEnd(i, end)
	if hostEnd == i && (p.kind == network || sign >= 0 || hostEnd < end) {
		return p.fail(codeHostMissing, i)
	}
	if !p.host(i, hostEnd) || hostEnd < end && !p.port(hostEnd+1, end, scheme) {
		return false
	}
	p.tail(p.path(end))
	return true
}

func (p *parser) credentials(userinfo string) {
	name, password, _ := strings.Cut(userinfo, ":")
	p.out = appendEscaped(p.out, name, userinfoSet)
	if password != "" {
		p.write(":")
		p.out = appendEscaped(p.out, password, userinfoSet)
	}
	if name != "" || password != "" {
		p.write("@")
	}
}

// hostEnd returns the offset of the colon before the port, or end.
func (p *parser) hostEnd(i, end int) int {
	for bracketed := false; i < end; i++ {
		switch c := p.in[i]; {
		case c == '[' || c == ']':
			bracketed = c == '['
		case c == ':' && !bracketed:
			return i
		}
	}
	return end
}

func (p *parser) port(start, end int, scheme string) bool {
	const limit = 1 << 16
	port := 0
	for i := start; i < end; i++ {
		if !ascii.IsDigit(p.in[i]) {
			return p.fail(codePortInvalid, i)
		}
		port = min(port*10+int(p.in[i]-'0'), limit)
	}
	if port == limit {
		return p.fail(codePortOutOfRange, start)
	}
	if end > start && port != defaultPort(scheme) {
		p.write(":")
		p.out = strconv.AppendInt(p.out, int64(port), 10)
	}
	return true
}

// tail closes the path, and parses the query and the fragment.
func (p *parser) tail(i int) {
	// Without this marker a path that starts with "//" would read as a host.
	if path := p.out[p.at.path:]; p.at.host == 0 && len(path) > 1 && string(path[:2]) == "//" {
		p.out = slices.Insert(p.out, int(p.at.path), '/', '.')
		p.at.path += 2
	}
	p.at.pathEnd = p.here()
	if p.has(i, '?') {
		end := len(p.in)
		if n := strings.IndexByte(p.in[i:], '#'); n >= 0 {
			end = i + n
		}
		p.writeEscaped(i, end, p.kind.querySet())
		i = end
	}
	p.at.queryEnd = p.here()
	p.fragment(i)
}

func (k kind) querySet() class {
	if k == ordinary {
		return querySet
	}
	return specialQuerySet
}

func (p *parser) fragment(i int) {
	if i < len(p.in) {
		p.write("#")
		p.writeEscaped(i+1, len(p.in), fragmentSet)
	}
}
