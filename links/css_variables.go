package links

import "bytes"

// cssVariables follows a sheet's custom properties. A relative URL in one is
// resolved against the sheet that uses the property, which may be another.
type cssVariables struct {
	open  []byte // the name of the one that is being declared
	links []variableLink
}

type variableLink struct {
	index    int
	variable []byte
}

// note takes a name that starts with "--".
func (v *cssVariables) note(s []byte, start, end, depth int) {
	if depth == 0 && hasPrefix(s[skipSpace(s, end):], ":") {
		v.open = s[start:end]
	}
}

// settle keeps the links from being fetched whose variable this sheet does not use.
func (v *cssVariables) settle(b *builder, s []byte) {
	if v.links == nil {
		return
	}
	used := map[string]bool{}
	for i := skipPast(s, 0, "var("); i < len(s); i = skipPast(s, i, "var(") {
		start := skipSpace(s, i)
		for i = start; i < len(s) && isCSSNameByte(s[i]); {
			i++
		}
		used[string(s[start:i])] = true
	}
	for _, l := range v.links {
		b.links[l.index].noFetch = !used[string(l.variable)]
	}
}

func isPathRelative(ref []byte) bool {
	end := bytes.IndexAny(ref, ":/?#")
	return end < 0 || ref[end] != ':' && !hasPrefix(ref, "/")
}
