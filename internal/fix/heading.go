package fix

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/weburl"
)

// This file finds the anchor that a link to a missing one means.

func (p *Planner) mendAnchor(problem *check.Problem, at *place) proposal {
	_, fragment := at.leadsTo(at.link.Ref)
	missing := weburl.Unescape(fragment)
	if file, exists := at.file(at.link.Ref); exists {
		if name, why := p.anchorMeant(file, missing); name != "" {
			return proposal{withAnchor(at.link.Ref, missing, name), why, true}
		}
	}
	_, suggested, _ := strings.Cut(problem.Suggestion, "#")
	suggested = weburl.Unescape(suggested)
	switch _, isLocal := check.LocalPath(problem.URL); {
	case suggested == "":
		return proposal{}
	case !isLocal && strings.EqualFold(suggested, missing):
		return proposal{withAnchor(at.link.Ref, missing, suggested), "it differs in letter case", true}
	}
	return proposal{withAnchor(at.link.Ref, missing, suggested), "it is only a near miss", false}
}

// withAnchorMended mends the anchor too of a link whose path has been mended.
func (p *Planner) withAnchorMended(at *place, ref, file string) string {
	_, fragment := at.leadsTo(ref)
	missing := weburl.Unescape(fragment)
	if name, _ := p.anchorMeant(file, missing); name != "" && withAnchor(ref, missing, name) != "" {
		return withAnchor(ref, missing, name)
	}
	return ref
}

// withAnchor returns "" unless the reference ends in the old anchor.
func withAnchor(ref, old, name string) string {
	at := strings.LastIndexAny(ref, "#=") + 1 // AsciiDoc may name an anchor alone
	if weburl.Unescape(ref[at:]) != old {
		return ""
	}
	w := written{isURL: true, escape: beyondASCII.MatchString(ref[at:])}
	return ref[:at] + strings.ReplaceAll(w.with("", name), "%3A", ":")
}

// anchorMeant returns the anchor that has taken the place of one that a file lacks, or "".
func (p *Planner) anchorMeant(file, missing string) (name, why string) {
	if missing == "" || p.open(file) == nil {
		return "", ""
	}
	pg := p.open(file)
	today := pg.version("", func(string) []byte { return pg.content })
	if slices.Contains(today.anchors, missing) {
		return "", ""
	}
	alike := slices.Compact(slices.DeleteFunc(slices.Clone(today.anchors), func(a string) bool { return !strings.EqualFold(a, missing) }))
	if len(alike) == 1 {
		return alike[0], "it differs in letter case"
	}
	h := p.pastOf(file)
	if h == nil {
		return "", ""
	}
	// The newest version that has the anchor is found, and the anchor followed from there.
	versions := []*version{today}
	h.search(func() bool {
		for _, hash := range h.known.Versions[file][len(versions)-1:] {
			versions = append(versions, pg.version(hash, h.read))
			if slices.Contains(versions[len(versions)-1].anchors, missing) {
				name = missing
				return true
			}
		}
		return false
	})
	for i := len(versions) - 1; i > 0 && name != ""; i-- {
		if !slices.Contains(versions[i-1].anchors, name) {
			name = successor(name, versions[i], versions[i-1])
		}
	}
	return name, "the heading was renamed"
}

// A version is what a page held at one time.
type version struct {
	anchors []string
	read    func() []byte
}

func (pg *page) version(hash string, read func(hash string) []byte) *version {
	if pg.versions == nil {
		pg.versions = map[string]*version{}
	}
	if pg.versions[hash] == nil {
		pg.versions[hash] = &version{pg.anchors(read(hash)), func() []byte { return textenc.Decode(read(hash)) }}
	}
	return pg.versions[hash]
}

// successor returns the anchor that a heading has got in the next version, or "". A new
// heading is the old one if the text under it is, or if that is similar and it stands in its place.
func successor(name string, before, after *version) string {
	const surely, perhaps = 0.8, 0.4
	gone, added := without(before.anchors, after.anchors), without(after.anchors, before.anchors)
	old, known := sectionOf(name, before.read())
	if !known {
		return ""
	}
	text := after.read()
	best, bestScore, isTie := "", 0.0, false
	for _, candidate := range added {
		section, known := sectionOf(candidate, text)
		score := similarity(old, section)
		inPlace := positionOf(name, before.anchors, gone) == positionOf(candidate, after.anchors, added)
		switch {
		case !known, inPlace && score < perhaps, !inPlace && (score < surely || len(old) == 0):
			continue
		case inPlace:
			score++
		}
		if score > bestScore {
			best, bestScore, isTie = candidate, score, false
		} else if score == bestScore && letters(candidate) != letters(best) { // a generator may give one heading several anchors
			isTie = true
		}
	}
	if isTie {
		return ""
	}
	return best
}

func without(all, others []string) []string {
	lacks := map[string]bool{}
	for _, name := range others {
		lacks[name] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return lacks[name] })
}

// A position is the last anchor before one that both versions have, and how many others lie between.
type position struct {
	after string
	nth   int
}

func positionOf(name string, anchors, changed []string) (at position) {
	for i, anchor := range anchors[:slices.Index(anchors, name)] {
		switch {
		case !slices.Contains(changed, anchor):
			at = position{after: anchor}
		case letters(anchor) != letters(anchors[i+1]):
			at.nth++
		}
	}
	return at
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

var (
	// headingLine matches a heading or an anchor of any source format, also inside a notebook's string.
	headingLine = regexp.MustCompile(`(?i)^\s*"?(?:#{1,6}|={1,6})\s|<h[1-6]\b|\b(?:id|name)=|^\[[\[#]`)
	underline   = regexp.MustCompile(`^[-=~^*+#'"]{3,}\s*$`)
	// destination matches where a link leads, which an earlier repair may have changed.
	destination = regexp.MustCompile(`\]\([^)]*\)|<[^>]*>|(?:xref|link):\S*\[`)
)

// sectionOf returns the first words under the heading that gives an anchor.
func sectionOf(anchor string, text []byte) (words []string, found bool) {
	const most = 60
	lines := slices.Collect(bytes.Lines(text))
	isHeading := func(i int) bool {
		return headingLine.Match(lines[i]) || i+1 < len(lines) && underline.Match(lines[i+1])
	}
	at, extra, want := -1, 0, letters(anchor)
	for i, line := range lines {
		if !isHeading(i) {
			continue
		}
		// Of the headings that hold its letters, it is the one with the fewest others.
		if has := letters(string(line)); strings.Contains(has, want) && (at < 0 || len(has)-len(want) < extra) {
			at, extra = i, len(has)-len(want)
		}
	}
	for i := at + 1; at >= 0 && i < len(lines) && len(words) < most && (!isHeading(i) || i == at+1 && words == nil); i++ {
		words = append(words, strings.FieldsFunc(string(destination.ReplaceAll(lines[i], []byte(" "))), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
	}
	return words, at >= 0
}

// similarity returns the share of words that two texts have in common.
func similarity(a, b []string) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	return 1 - float64(len(without(a, b))+len(without(b, a)))/float64(len(a)+len(b))
}
