package check

import (
	"bytes"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// maxCountedFile is the size of the largest file whose lines are counted.
const maxCountedFile = 32 << 20

// codeHostFragment matches what code hosts resolve by script: lines, and a README.
var codeHostFragment = patterns.Lazy(`^(?:L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|readme)$`)

// lineFragment matches a line or a range of lines, and gives the first.
var lineFragment = patterns.Lazy(`^L(\d+)(?:C\d+)?(?:-L?\d+(?:C\d+)?)?$`)

// isPastEnd reports whether a fragment names a line that a local file does not have.
func (j *judge) isPastEnd(p *page, fragment string) bool {
	match := lineFragment().FindStringSubmatch(fragment)
	if match == nil || p.state != store.OK || j.hasKey(j.anchorKey(p, fragment)) {
		return false
	}
	if _, counted := j.lines[p]; !counted {
		j.lines[p] = countLines(p.url)
	}
	line, _ := strconv.Atoi(match[1]) // one that is too large becomes the largest
	return line > j.lines[p]
}

// countLines returns the largest int for what is no local file that can be read.
func countLines(url string) (lines int) {
	path, isLocal := LocalPath(url)
	info, err := os.Stat(path)
	if !isLocal || err != nil || !info.Mode().IsRegular() || info.Size() > maxCountedFile {
		return math.MaxInt
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return math.MaxInt
	}
	return bytes.Count(bytes.TrimSuffix(content, []byte("\n")), []byte("\n")) + 1
}

// anchorName returns the part of a fragment that names an element, which is
// what comes before a text directive.
func anchorName(fragment string) string {
	name, _, _ := strings.Cut(fragment, ":~:")
	return name
}

// lacking returns the page on which a browser would look for a fragment in vain,
// or nil if it would find it or there is no telling. A page that refreshes to
// another stands for that one too, as such stubs pass the fragment on by script.
func (s *site) lacking(p *page, fragment string) *page {
	name := strings.TrimPrefix(anchorName(fragment), graph.IDParameter)
	if name == "" || name[0] == '/' || name[0] == '!' { // the last two are routes for scripts
		return nil
	}
	refreshed := func(p *page) (*page, bool) {
		if p.next == nil {
			return nil, false
		}
		return land(p.next, "").page, true
	}
	for p = range graph.Chain(p, refreshed) {
		if p.state != store.OK || p.traits&store.HasAnchors == 0 || s.finds(p, name) {
			return nil
		}
	}
	return p
}

// finds follows HTML's "select the indicated part".
func (s *site) finds(p *page, name string) bool {
	has := func(name string) bool { return s.hasKey(s.anchorKey(p, name)) }
	if p.packed != "" {
		return findsInDocument(p.packed, name, has)
	}
	decoded := weburl.Unescape(name)
	if has(name) || has(decoded) || strings.EqualFold(decoded, "top") {
		return true
	}
	// rustdoc's script takes two line numbers for a range of its source view.
	if first, last, isRange := strings.Cut(name, "-"); isRange && strings.HasSuffix(p.url, ".rs.html") {
		return has(first) && has(last)
	}
	// GitHub and its like give every anchor of a document this prefix, and take
	// a fragment with or without it.
	const prefix = "user-content-"
	if !p.own {
		return has(prefix+decoded) || codeHostFragment().MatchString(decoded)
	}
	return p.markdown && (has(strings.TrimPrefix(decoded, prefix)) || has(prefix+decoded) || codeHostFragment().MatchString(decoded))
}
