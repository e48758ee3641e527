package naming

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// boilerplate is the words that a label needs and a region's name does not. On
// a map of "The Linux Kernel documentation", "The Linux Input Documentation" is "Input".
type boilerplate struct {
	site    []string        // the words of the site's name, in lower case
	endings map[string]bool // pairs of words that end many labels
}

func findBoilerplate(site string, labels []string) boilerplate {
	b := boilerplate{append(strings.Fields(strings.ToLower(site)), "the"), map[string]bool{}}
	counts := map[string]int{}
	for _, label := range labels {
		if ending := endingOf(label); ending != "" {
			counts[ending]++
			if counts[ending] > max(12, len(labels)/70) {
				b.endings[ending] = true
			}
		}
	}
	return b
}

// endingOf returns the last two of three or more words, with the space before them.
func endingOf(label string) string {
	last := max(strings.LastIndexByte(label, ' '), 0)
	if before := strings.LastIndexByte(label[:last], ' '); before > 0 {
		return label[before:]
	}
	return ""
}

func (b boilerplate) trim(label string) string {
	if space, ok := strings.CutSuffix(label, ":start"); ok && space != "" {
		return space // the front page of a wiki's namespace
	}
	if ending := endingOf(label); b.endings[ending] {
		label = strings.TrimSuffix(label, ending)
	}
	all := strings.Fields(label)
	words := all
	inSite := func(word string) bool { return slices.Contains(b.site, strings.ToLower(word)) }
	for len(words) > 0 && inSite(words[0]) {
		words = words[1:]
	}
	if last := len(words) - 1; last > 0 && strings.EqualFold(words[last], "documentation") {
		words = words[:last]
	}
	if len(words) == 0 || len(words) == len(all) {
		return label
	}
	// A remainder that begins like "on Windows" or "2.0" makes no sense alone.
	name := strings.Join(words, " ")
	first, size := utf8.DecodeRuneInString(name)
	if !unicode.IsLetter(first) || isConnective(words[0]) {
		return label
	}
	if words[0] == all[0] || len(words) == 1 { // one word may be an identifier, whose case matters
		return name
	}
	return string(unicode.ToTitle(first)) + name[size:]
}

func isConnective(word string) bool {
	return slices.Contains([]string{"and", "as", "at", "by", "for", "from", "in", "is", "of", "on", "or", "to", "with"}, strings.ToLower(word))
}

// isVague reports whether a name could head any part of any site.
func isVague(name string) bool {
	switch strings.ToLower(name) {
	case "contents", "home", "introduction", "overview", "readme", "reference", "table of contents", "untitled":
		return true
	}
	return false
}
