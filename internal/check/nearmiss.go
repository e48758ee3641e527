package check

import (
	"path"
	"strings"
	"unicode"

	"github.com/wend/wend/weburl"
)

// names are the candidates for a near miss.
type names []name

type name struct {
	text   string
	loose  []rune // its letters and digits, in lower case
	digits string
}

func newName(text string) name {
	n := name{text: text}
	for _, r := range weburl.Unescape(text) {
		if unicode.IsDigit(r) {
			n.digits += string(r)
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n.loose = append(n.loose, unicode.ToLower(r))
		}
	}
	return n
}

func newNames(texts []string) names {
	all := make(names, len(texts))
	for i, text := range texts {
		all[i] = newName(text)
	}
	return all
}

// nearestFile is nearest for files, whose extension is too common to count
// towards the length, and may itself be what is wrong.
func (all names) nearestFile(text string) string {
	stem := strings.TrimSuffix(text, path.Ext(text))
	if near := all.within(text, allowedEdits(newName(stem))); near != "" {
		return near
	}
	for _, n := range all {
		if stem != "" && n.text != text && strings.TrimSuffix(n.text, path.Ext(n.text)) == stem {
			return n.text
		}
	}
	return ""
}

// nearest returns the first of the names that differ least from text, or "" if
// none is near. Letter case and punctuation are no difference, and other digits
// too great a one: "figure-2" is no misspelling of "figure-3".
func (all names) nearest(text string) string { return all.within(text, allowedEdits(newName(text))) }

func allowedEdits(n name) int { return min(len(n.loose)/4, 2) }

func (all names) within(text string, edits int) (best string) {
	wrong := newName(text)
	for _, n := range all {
		if n.digits != wrong.digits || n.text == text || len(n.loose) == 0 {
			continue
		}
		if strings.EqualFold(n.text, text) {
			return n.text
		}
		if d := distance(wrong.loose, n.loose, edits); d <= edits {
			best, edits = n.text, d-1
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b. Any result above most stands for "too many".
func distance(a, b []rune, most int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a) == 0 || len(b) == 0:
		return len(a) + len(b)
	case most <= 0 || len(a)-len(b) > most || len(b)-len(a) > most:
		return max(most, 0) + 1
	}
	d := min(distance(a[1:], b, most-1), distance(a, b[1:], most-1), distance(a[1:], b[1:], most-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		d = min(d, distance(a[2:], b[2:], most-1))
	}
	return d + 1
}
