package links

import (
	"github.com/wend/wend/internal/doi"
	"github.com/wend/wend/internal/text/patterns"
)

var (
	doiInField = patterns.Lazy(`\b10\.\d{4,9}(?:\.\d+)*/\S+`)
	doiInProse = patterns.Lazy(`^ ?10\.\d{4,9}(?:\.\d+)*/[^\s"]`)
)

// addDOI adds the resolver's URL for a field that is meant to hold a DOI. One
// that holds something else is left for the resolver to refuse.
func (b *builder) addDOI(value []byte, offset int) {
	offset, value = offset+skipSpace(value, 0), trimSpace(value)
	switch name := doiInField().FindIndex(value); {
	case len(value) == 0:
	case isOneURL(value):
		b.addBare(value, offset)
	case name != nil:
		b.addString(doi.URL(string(trimPunctuation(value[name[0]:name[1]], false))), offset+name[0], Anchor)
	default:
		b.addString(doi.URL(string(value)), offset, Anchor)
	}
}

// addProseDOI adds the DOI after a "doi:" whose colon is s[i], and returns its
// end. It returns i if there is none.
func (b *builder) addProseDOI(s []byte, i int) int {
	start := i - len("doi")
	if start < 0 || !hasPrefixFold(s[start:], "doi:") || start > 0 && isAlphanumeric(s[start-1]) || !doiInProse().Match(s[i+1:min(len(s), i+64)]) {
		return i
	}
	name := skipSpace(s, i+1)
	end := urlEnd(s, name, name)
	if end <= name {
		return i
	}
	b.addString(doi.URL(string(s[name:end])), start, Anchor)
	return end
}
