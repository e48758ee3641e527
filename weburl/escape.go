package weburl

import (
	"strings"

	"github.com/wend/wend/internal/text/ascii"
)

// A class is a set of bytes. A byte's classes are the bits of classes[b].
type class uint16

const (
	// The standard's percent-encode sets (§1.3).
	controlSet class = 1 << iota
	fragmentSet
	querySet
	specialQuerySet
	pathSet
	userinfoSet
	componentSet
	formSet

	forbiddenInHost
	forbiddenInDomain
	notScheme
	notPlainUnit   // "%", non-ASCII, and ASCII that a valid URL does not hold
	notPlainDomain // anything but lower case letters, digits, "-", "_" and "."
	notPlainPath   // pathSet, and what can make a separator or a dot segment
)

var classes = func() (table [256]class) {
	const (
		query     = ` "#<>`
		path      = query + "?^`{}"
		userinfo  = path + `/:;=@[\]|`
		component = userinfo + "$%&+,"
		host      = "\x00\t\n\r #/:<>?@[\\]^|"
		lower     = "abcdefghijklmnopqrstuvwxyz0123456789"
		alnum     = lower + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	)
	for i := range table {
		in := func(members string) bool { return strings.IndexByte(members, byte(i)) >= 0 }
		control := i < 0x20 || i > 0x7e
		for c, member := range map[class]bool{
			controlSet:        control,
			fragmentSet:       control || in(" \"<>`"),
			querySet:          control || in(query),
			specialQuerySet:   control || in(query+"'"),
			pathSet:           control || in(path),
			userinfoSet:       control || in(userinfo),
			componentSet:      control || in(component),
			formSet:           control || in(component+"!'()~"),
			forbiddenInHost:   in(host),
			forbiddenInDomain: control && i < 0x80 || in(host+"%"),
			notScheme:         !in(alnum + "+-."),
			notPlainUnit:      !in(alnum + "!$&'()*+,-./:;=?@_~"),
			notPlainDomain:    !in(lower + "-_."),
			notPlainPath:      control || in(path+`\.%`),
		} {
			if member {
				table[i] |= c
			}
		}
	}
	return table
}()

// find returns the offset of the first byte of s[i:] that is in c, or len(s).
func find(s string, i int, c class) int {
	for ; i+4 <= len(s); i += 4 {
		w := s[i : i+4]
		if (classes[w[0]]|classes[w[1]]|classes[w[2]]|classes[w[3]])&c != 0 {
			break
		}
	}
	for i < len(s) && classes[s[i]]&c == 0 {
		i++
	}
	return i
}

func appendEscaped(dst []byte, s string, set class) []byte {
	const digits = "0123456789ABCDEF"
	for {
		i := find(s, 0, set)
		dst = append(dst, s[:i]...)
		if i == len(s) {
			return dst
		}
		dst = append(dst, '%', digits[s[i]>>4], digits[s[i]&15])
		s = s[i+1:]
	}
}

func escape(s string, set class) string {
	if find(s, 0, set) == len(s) {
		return s
	}
	return string(appendEscaped(make([]byte, 0, len(s)+32), s, set))
}

// Escape percent-encodes s so that it is plain data in any part of a URL. It
// leaves letters, digits and -._~!*'() alone, as encodeURIComponent does.
func Escape(s string) string { return escape(s, componentSet) }

// Unescape percent-decodes s. A "%" that starts no escape stays, and so does
// "+". The result need not be UTF-8.
func Unescape(s string) string {
	i := strings.IndexByte(s, '%')
	if i < 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	b.WriteString(s[:i])
	for ; i < len(s); i++ {
		c := s[i]
		if ascii.HasEscape(s[i:]) {
			c = ascii.HexValue(s[i+1])<<4 | ascii.HexValue(s[i+2])
			i += 2
		}
		b.WriteByte(c)
	}
	return b.String()
}
