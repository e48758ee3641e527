package fix

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/text/patterns"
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
	w := written{isURL: true, escape: beyondASCII().MatchString(ref[at:])}
	return ref[:at] + strings.ReplaceAll(w.with("", name), "%3A", ":")
}

// anchorMeant returns the anchor that has taken the place of one that a file lacks, or "".
func (p *Planner) anchorMeant(file, missing string) (name, why string) {
	if missing == "" || p.open(file) == nil {
		return "", ""
	}
	pg := p.open(file)
	if known, asked := pg.meant[missing]; asked {
		return known.ref, known.why
	}
	defer func() { pg.meant[missing] = proposal{ref: name, why: why} }()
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
	anchors  []string
	sections func() []section
	changes  map[*version]map[string]position // see changedSince
}

func (pg *page) version(hash string, read func(hash string) []byte) *version {
	if pg.versions == nil {
		pg.versions = map[string]*version{}
	}
	if pg.versions[hash] == nil {
		sections := sync.OnceValue(func() []section { return sectionsOf(textenc.Decode(read(hash))) })
		pg.versions[hash] = &version{pg.anchors(read(hash)), sections, map[*version]map[string]position{}}
	}
	return pg.versions[hash]
}

// successor returns the anchor that a heading has got in the next version, or "". A new
// heading is the old one if the text under it is, or if that is similar and it stands in its place.
func successor(name string, before, after *version) string {
	const surely, perhaps = 0.8, 0.4
	was := before.changedSince(after)[name]
	if was.section == nil {
		return ""
	}
	added := after.changedSince(before)
	for _, candidate := range after.anchors {
		if now := added[candidate]; now.section != nil && now.after == was.after && now.nth == was.nth && similarity(was.section.words, now.section.words) >= perhaps {
			return candidate
		}
	}
	best, bestScore, isTie := "", 0.0, false
	for _, candidate := range after.anchors {
		now := added[candidate]
		if now.section == nil || len(was.section.words) == 0 {
			continue
		}
		score := similarity(was.section.words, now.section.words)
		if score < surely {
			continue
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

// A position is where an anchor stands that only one of two versions has.
type position struct {
	after   string   // the last anchor before it that both have
	nth     int      // how many others lie between
	section *section // or nil, if no heading is seen to give it
}

// changedSince returns the anchors that another version lacks.
func (v *version) changedSince(other *version) map[string]position {
	if known := v.changes[other]; known != nil {
		return known
	}
	changed := map[string]position{}
	for _, anchor := range without(v.anchors, other.anchors) {
		changed[anchor] = position{}
	}
	var at position
	for i, anchor := range v.anchors {
		if _, isChanged := changed[anchor]; !isChanged {
			at = position{after: anchor}
			continue
		}
		at.section = sectionOf(anchor, v.sections())
		changed[anchor] = at
		if i+1 < len(v.anchors) && letters(anchor) != letters(v.anchors[i+1]) {
			at.nth++
		}
	}
	v.changes[other] = changed
	return changed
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
	headingLine = patterns.Lazy(`(?i)^\s*"?(?:#{1,6}|={1,6})\s|<h[1-6]\b|\b(?:id|name)=|^\[[\[#]`)
	underline   = patterns.Lazy(`^[-=~^*+#'"]{3,}\s*$`)
	// destination matches where a link leads, which an earlier repair may have changed.
	destination = patterns.Lazy(`\]\([^)]*\)|<[^>]*>|(?:xref|link):\S*\[`)
)

// A section is the letters of a heading's line, and the first words under it.
type section struct {
	letters string
	words   []string
}

func sectionsOf(text []byte) []section {
	const most = 60
	lines := slices.Collect(bytes.Lines(text))
	var sections []section
	var open []int // a label and the heading after it share their text
	wasHeading := false
	for i, line := range lines {
		if headingLine().Match(line) || i+1 < len(lines) && underline().Match(lines[i+1]) {
			if !wasHeading || len(open) > 1 {
				open = nil
			}
			open, wasHeading = append(open, len(sections)), true
			sections = append(sections, section{letters: letters(string(line))})
			continue
		}
		wasHeading = false
		for _, at := range open {
			if s := &sections[at]; len(s.words) < most {
				prose := string(destination().ReplaceAll(line, []byte(" ")))
				s.words = append(s.words, strings.FieldsFunc(prose, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
			}
		}
	}
	return sections
}

// sectionOf returns, of the sections whose headings hold an anchor's letters, the one with the fewest others.
func sectionOf(anchor string, sections []section) (found *section) {
	want := letters(anchor)
	for i := range sections {
		if s := &sections[i]; strings.Contains(s.letters, want) && (found == nil || len(s.letters) < len(found.letters)) {
			found = s
		}
	}
	return found
}

// similarity returns the share of words that two texts have in common.
func similarity(a, b []string) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	return 1 - float64(len(without(a, b))+len(without(b, a)))/float64(len(a)+len(b))
}
