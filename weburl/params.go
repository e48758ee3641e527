package weburl

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf16"
)

// Params returns the query's name=value pairs, decoded and in order. A "+" is a
// space, as in a form, only under the standard's special schemes: in mailto and
// the others it is a plus sign.
func (u URL) Params() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for pair := range strings.SplitSeq(u.Query(), "&") {
			if pair != "" && !yield(u.decodeParam(pair)) {
				return
			}
		}
	}
}

// Param returns the value of the first parameter with the given name, and
// whether there is one.
func (u URL) Param(name string) (string, bool) {
	for n, value := range u.Params() {
		if n == name {
			return value, true
		}
	}
	return "", false
}

// WithParam returns u with one more parameter at the end of its query. The name
// and the value are plain text. Unlike a browser, this and the other methods
// that edit parameters leave the spelling of the remaining ones alone.
func (u URL) WithParam(name, value string) URL {
	pair := escape(name, formSet) + "=" + escape(value, formSet)
	if u.hasFormQuery() {
		pair = strings.ReplaceAll(pair, "%20", "+")
	}
	return u.withPairs(append(u.pairs(), pair))
}

// WithoutParams returns u without the parameters for which drop returns true.
// If it drops the last one, the "?" goes too.
func (u URL) WithoutParams(drop func(name, value string) bool) URL {
	pairs := u.pairs()
	kept := slices.DeleteFunc(pairs, func(pair string) bool { return drop(u.decodeParam(pair)) })
	if len(kept) == len(pairs) {
		return u
	}
	return u.withPairs(kept)
}

// WithSortedParams returns u with its parameters in order of name, as a browser
// sorts them. Those of one name keep their order.
func (u URL) WithSortedParams() URL {
	pairs := u.pairs()
	if len(pairs) < 2 {
		return u
	}
	keys := make(map[string][]uint16, len(pairs))
	for _, pair := range pairs {
		name, _ := u.decodeParam(pair)
		keys[pair] = utf16.Encode([]rune(name))
	}
	slices.SortStableFunc(pairs, func(a, b string) int { return slices.Compare(keys[a], keys[b]) })
	return u.withPairs(pairs)
}

func (u URL) hasFormQuery() bool { return kindOf(u.Scheme()) != ordinary }

func (u URL) decodeParam(pair string) (name, value string) {
	if u.hasFormQuery() {
		pair = strings.ReplaceAll(pair, "+", " ")
	}
	name, value, _ = strings.Cut(pair, "=")
	return Unescape(name), Unescape(value)
}

// pairs returns the parameters as they are written.
func (u URL) pairs() []string {
	return strings.FieldsFunc(u.Query(), func(r rune) bool { return r == '&' })
}

func (u URL) withPairs(pairs []string) URL {
	if len(pairs) == 0 {
		return u.WithoutQuery()
	}
	return u.WithQuery("?" + strings.Join(pairs, "&"))
}
