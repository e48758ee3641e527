package graphfile

import (
	"fmt"
	"slices"
	"strings"
)

// A trial is a dialect that has split the first rows at its separator.
type trial struct {
	*dialect
	edges int // rows that have two names
	both  int // targets that are sources too
}

func try(first block, s separator) trial {
	d := &dialect{separator: s, columns: firstTwo()}
	d.takeSample(first)
	d.undirected = s == bothWays
	both, _ := d.shared()
	return trial{d, d.count(d.isEdge), both}
}

// chooseSeparator returns the dialect that has the file's separator, header and sample.
func chooseSeparator(first block) *dialect {
	bySpaces := try(first, spaces)
	var best, rival trial
	// Among equals, the separator that is rarest inside names comes first.
	for _, s := range []separator{"\t", ";", "|", ",", bothWays, "-->", "->", "=>", "→", " -- ", " - ", wideSpaces, ": ", ":"} {
		t := try(first, s)
		switch {
		case bySpaces.explains(t), s.isCommonInNames() && t.both == 0, strings.HasSuffix(string(best.separatorOrNone()), string(s)):
		case t.header != nil:
			return t.dialect
		case t.beats(best):
			best, rival = t, trial{}
		case t.ties(best):
			rival = t
		}
	}
	isRare := 2*best.edges < bySpaces.edges && bySpaces.both >= best.both && bySpaces.isRegular()
	if best.dialect == nil || bySpaces.header != nil || isRare {
		return bySpaces.dialect
	}
	if rival.dialect != nil {
		best.warnings = append(best.warnings, fmt.Sprintf("both %s and %s could separate its columns, and %[1]s is taken; a header with source and target would settle it",
			best.separator, rival.separator))
	}
	return best.dialect
}

// isCommonInNames reports whether a separator is believed only if it makes rows lead to each other.
func (s separator) isCommonInNames() bool { return s == " - " || s == ": " || s == ":" }

// separatorOrNone is for a trial that may not have been made.
func (t trial) separatorOrNone() separator {
	if t.dialect == nil {
		return ""
	}
	return t.separator
}

// beats reports whether a trial gives more of a graph than another.
func (t trial) beats(other trial) bool {
	if t.both != other.both && 2*min(t.edges, other.edges) > max(t.edges, other.edges) {
		return t.both > other.both
	}
	return t.edges > other.edges
}

// ties reports whether a trial is as good as another, in whose names its separator lies.
func (t trial) ties(other trial) bool {
	return t.edges > 0 && t.edges == other.edges && t.both == other.both && other.separator != "\t" &&
		other.count(func(r row) bool { return strings.Contains(r.cell(0)+r.cell(1), string(t.separator)) }) == t.edges
}

// explains reports whether the trial of spaces gives two names and some numbers in
// each row, and so shows that another's separator is part of a name, a decimal
// comma, or just one kind of white space in a list that has several.
func (t trial) explains(other trial) bool {
	if t.edges == 0 || t.count(isPlain) < len(t.sample) {
		return false
	}
	if t.both > other.both && t.edges > other.edges && other.header == nil {
		return true
	}
	switch other.separator {
	case ":":
		return true // as in URLs and times
	case ",":
		return other.header == nil && !slices.ContainsFunc(t.sample, func(r row) bool { return strings.Contains(r.cell(0)+r.cell(1), ",") })
	case "\t", wideSpaces:
		// "a b<tab>1" could also link "a b" to "1", but then no target would be a source.
		return t.both > other.both || t.edges > other.edges && t.both == other.both
	}
	return false
}
