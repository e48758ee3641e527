package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A page's links are stored as one JSON object, which SQL views unpack. Its keys
// are the targets' IDs, and each value is an array of occurrences:
//
//	{"17":[[kind,line,column,"text","fragment","written","rel","place"],…],…}
//
// Kind has the two bits below added. Of the last four items, those at the end
// are left out when empty. Writing a row per link instead takes five times as long.
const noFollowBit, templateBit = 4, 8

// AppendOccurrence appends a link, less its target, as a JSON array.
func AppendOccurrence(dst []byte, l *Link) []byte {
	dst = AppendString(appendHead(dst, l.Kind, l.NoFollow, l.Template, l.Line, l.Column), l.Text)
	hasRel := l.Rel != "" || l.Place != ""
	if l.Fragment != "" || l.Written != "" || hasRel {
		dst = AppendString(append(dst, ','), l.Fragment)
	}
	if l.Written != "" || hasRel {
		dst = AppendString(append(dst, ','), l.Written)
	}
	if hasRel {
		dst = AppendString(append(dst, ','), l.Rel)
	}
	if l.Place != "" {
		dst = AppendString(append(dst, ','), l.Place)
	}
	return append(dst, ']')
}

// AppendPlainOccurrence is the fast path of AppendOccurrence, for a link that has no more
// than it is given here. Its text and fragment must need no escaping in JSON.
func AppendPlainOccurrence(dst []byte, kind Kind, template bool, line, column int, text, fragment string) []byte {
	dst = append(append(appendHead(dst, kind, false, template, line, column), '"'), text...)
	if fragment != "" {
		dst = append(append(dst, `","`...), fragment...)
	}
	return append(dst, `"]`...)
}

func appendHead(dst []byte, kind Kind, noFollow, template bool, line, column int) []byte {
	if noFollow {
		kind |= noFollowBit
	}
	if template {
		kind |= templateBit
	}
	dst = append(AppendNumber(append(dst, '['), int64(kind)), ',')
	dst = append(AppendNumber(dst, int64(line)), ',')
	return append(AppendNumber(dst, int64(column)), ',')
}

// AppendNumber is strconv.AppendInt in base 10, without its loop and its copy.
func AppendNumber(dst []byte, number int64) []byte {
	n := uint64(number)
	switch {
	case n < 10:
		return append(dst, '0'+byte(n))
	case n < 100:
		return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
	case number < 0:
		n = -n
	}
	if n >= 1e8 {
		return strconv.AppendInt(dst, number, 10)
	}
	if number < 0 {
		dst = append(dst, '-')
	}
	// Each step splits every part in two, until each byte holds a digit, the first one lowest.
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & (0x7f<<32 | 0x7f)
	twos := (fours-100*hundreds)<<16 | hundreds
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	digits := (twos-10*tens)<<8 | tens
	zeros := bits.TrailingZeros64(digits|1<<56) / 8
	return binary.LittleEndian.AppendUint64(dst, (digits|lowBits*'0')>>(8*zeros))[:len(dst)+8-zeros]
}

// AppendLinks appends the object of a page's links. ids[i] is the ID of targets[i].
func AppendLinks(dst []byte, targets []Target, ids []ID) []byte {
	dst = append(dst, '{')
	for i := range targets {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendNumber(append(dst, '"'), int64(ids[i]))
		dst = append(append(dst, '"', ':'), targets[i].Occurrences...)
	}
	return append(dst, '}')
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// plainWords counts the bytes before the first that needs care, eight at a time. It
// leaves out the last bytes of s if they are fewer.
func plainWords(s string) (n int) {
	for ; n+8 <= len(s); n += 8 {
		w := binary.LittleEndian.Uint64([]byte(s[n : n+8]))
		// A borrow can set wrong bits, but only above a right one.
		care := (w | (w - lowBits*' ') | ((w ^ lowBits*'"') - lowBits) | ((w ^ lowBits*'\\') - lowBits)) & highBits
		if care != 0 {
			return n + bits.TrailingZeros64(care)/8
		}
	}
	return n
}

var needsCare = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\' || c >= utf8.RuneSelf
	}
	return table
}()

// AppendString appends s as a JSON string that both engines accept: NUL and
// bytes that are not UTF-8 become U+FFFD.
func AppendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	plain := plainWords(s)
	if last := len(s) - 8; last >= 0 && plain > last && plainWords(s[last:]) == 8 {
		plain = len(s)
	}
	for plain < len(s) && !needsCare[s[plain]] {
		plain++
	}
	dst = append(dst, s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == 0:
			dst = utf8.AppendRune(dst, utf8.RuneError)
		case r < ' ':
			dst = append(dst, '\\', 'u', '0', '0', byte('0'+r>>4), "0123456789abcdef"[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// Text returns s as both engines can store it: UTF-8 without NUL.
func Text(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

var errDamaged = errors.New("a page's stored links are damaged")

// Unpack reads what AppendLinks wrote, and a JSON array of anchors. Either may
// be empty. The strings that it returns share memory with its arguments.
func Unpack(source ID, links, anchors string) (Content, error) {
	c := Content{Source: source}
	r := unpacker{rest: links}
	if links != "" {
		c.Links = make([]Link, 0, strings.Count(links, "]"))
		r.list('{', '}', func() {
			target, err := strconv.ParseInt(r.text(), 10, 64)
			r.failed = r.failed || err != nil
			r.expect(':')
			r.list('[', ']', func() {
				c.Links = append(c.Links, Link{Target: ID(target)})
				r.link(&c.Links[len(c.Links)-1])
			})
		})
		sortByPosition(c.Links)
	}
	r.rest = anchors
	if anchors != "" {
		r.list('[', ']', func() { c.Anchors = append(c.Anchors, r.text()) })
	}
	if r.failed {
		return Content{}, errDamaged
	}
	return c, nil
}

// sortByPosition is a stable sort by line and column. It sorts numbers that hold a
// link's position and index, and moves each link once, as links are large and full
// of pointers.
func sortByPosition(links []Link) {
	var lines, columns uint
	for i := range links {
		lines, columns = lines|uint(links[i].Line), columns|uint(links[i].Column)
	}
	columnBits, indexBits := bits.Len(columns), bits.Len(uint(len(links)))
	if bits.Len(lines)+columnBits+indexBits > 64 {
		slices.SortStableFunc(links, comparePositions)
		return
	}
	from := make([]uint64, len(links))
	for i := range links {
		from[i] = (uint64(links[i].Line)<<columnBits|uint64(links[i].Column))<<indexBits | uint64(i)
	}
	slices.Sort(from)
	for i := range from {
		from[i] &= 1<<indexBits - 1
	}
	for start := range uint64(len(from)) {
		if from[start] == start {
			continue
		}
		first, at := links[start], start
		for from[at] != start {
			next := from[at]
			links[at], from[at], at = links[next], at, next
		}
		links[at], from[at] = first, at
	}
}

func comparePositions(a, b Link) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

// An unpacker reads the JSON that this file writes, and no other. It is here
// because encoding/json would take most of a link check's time.
type unpacker struct {
	rest   string
	failed bool
}

func (r *unpacker) take(c byte) bool {
	if r.failed || r.rest == "" || r.rest[0] != c {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *unpacker) expect(c byte) { r.failed = !r.take(c) }

func (r *unpacker) list(opener, closer byte, item func()) {
	r.expect(opener)
	if r.take(closer) {
		return
	}
	item()
	for r.take(',') {
		item()
	}
	r.expect(closer)
}

func (r *unpacker) link(l *Link) {
	r.expect('[')
	kind := r.number()
	l.Kind, l.NoFollow, l.Template = Kind(kind&3), kind&noFollowBit != 0, kind&templateBit != 0
	l.Line, l.Column, l.Text = r.number(), r.number(), r.text()
	if r.take(',') {
		l.Fragment = r.text()
	}
	if r.take(',') {
		l.Written = r.text()
	}
	if r.take(',') {
		l.Rel = r.text()
	}
	if r.take(',') {
		l.Place = r.text()
	}
	r.expect(']')
}

// number reads a number and the comma after it.
func (r *unpacker) number() (n int) {
	rest, i := r.rest, 0
	for ; i < len(rest) && rest[i]-'0' < 10; i++ {
		n = n*10 + int(rest[i]-'0')
	}
	r.rest = rest[i:]
	r.expect(',')
	return n
}

func (r *unpacker) text() string {
	quoted := r.rest
	r.expect('"')
	if r.failed {
		return ""
	}
	escaped := false
	for i := 1 + plainWords(quoted[1:]); i < len(quoted); i++ {
		switch quoted[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			r.rest = quoted[i+1:]
			if !escaped {
				return quoted[1:i]
			}
			s, err := strconv.Unquote(quoted[:i+1])
			r.failed = err != nil
			return s
		}
	}
	r.failed = true
	return ""
}
