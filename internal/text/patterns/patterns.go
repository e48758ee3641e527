// Package patterns matches a text against many regular expressions, in a time
// that hardly depends on their number.
package patterns

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// keySize is how many bytes of a pattern's literal text it is filed under.
const keySize = 4

// A Set is an immutable list of patterns. The zero value matches nothing.
type Set struct {
	byKey   map[uint32][]filed
	unfiled []*regexp.Regexp
}

// A filed pattern is tried only on texts that hold its literal.
type filed struct {
	literal string
	pattern *regexp.Regexp
}

func keyAt(s string, i int) uint32 {
	return uint32(s[i]) | uint32(s[i+1])<<8 | uint32(s[i+2])<<16 | uint32(s[i+3])<<24
}

// NewSet returns the set of some patterns.
func NewSet(list []*regexp.Regexp) Set {
	const few = 2 // are tried sooner than a text's keys are looked up
	if len(list) <= few {
		return Set{unfiled: list}
	}
	s := Set{byKey: map[uint32][]filed{}}
	for _, p := range list {
		var literals []string
		if tree, err := syntax.Parse(p.String(), syntax.Perl); err == nil {
			literals = required(tree)
		}
		if shortest(literals) < keySize {
			s.unfiled = append(s.unfiled, p)
			continue
		}
		for _, literal := range slices.Compact(literals) {
			s.file(filed{literal, p})
		}
	}
	return s
}

// file chooses the key that the fewest other patterns have.
func (s *Set) file(f filed) {
	best := keyAt(f.literal, len(f.literal)-keySize)
	for i := len(f.literal) - keySize; i >= 0; i-- {
		if key := keyAt(f.literal, i); len(s.byKey[key]) < len(s.byKey[best]) {
			best = key
		}
	}
	s.byKey[best] = append(s.byKey[best], f)
}

// required returns texts of which every match holds one, or nil if it knows none.
func required(re *syntax.Regexp) (literals []string) {
	switch re.Op {
	case syntax.OpLiteral:
		// The replacement character also matches bytes that are not UTF-8.
		if re.Flags&syntax.FoldCase == 0 && !slices.Contains(re.Rune, '\ufffd') {
			return []string{string(re.Rune)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if found := required(part); shortest(found) > shortest(literals) {
				literals = found
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			found := required(choice)
			if found == nil {
				return nil
			}
			literals = append(literals, found...)
		}
	}
	return literals
}

func shortest(literals []string) int {
	if literals == nil {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}

// Matches reports whether any pattern matches the text.
func (s *Set) Matches(text string) bool {
	for i := 0; len(s.byKey) > 0 && i+keySize <= len(text); i++ {
		candidates := s.byKey[keyAt(text, i)]
		if candidates == nil || strings.Index(text, text[i:i+keySize]) < i { // a key that repeats is tried once
			continue
		}
		for _, f := range candidates {
			if strings.Contains(text, f.literal) && f.pattern.MatchString(text) {
				return true
			}
		}
	}
	return slices.ContainsFunc(s.unfiled, func(p *regexp.Regexp) bool { return p.MatchString(text) })
}
