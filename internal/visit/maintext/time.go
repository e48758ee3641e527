package maintext

import (
	"bytes"
	"slices"
	"strings"
)

// maxLookBack is how far before a time its date may start.
const maxLookBack = 64

// A reader matches the pieces of dates and times. Each method that reports a match
// moves past it, and otherwise stays where it is. Optional pieces always match, so
// that a sequence reads as one expression.
type reader struct {
	text []byte
	at   int
}

// timeAround returns the span of the time, age or timing that has a number or "go"
// at offset i. The span is empty if there is none.
func timeAround(text []byte, i int) (start, end int) {
	if !isDigit(text[i]) {
		return ageBefore(text, i-1)
	}
	var before byte
	if i > 0 {
		before = text[i-1]
	}
	afterDigit := i > 1 && isDigit(text[i-2])
	if isLetter(before) && (before != 'T' || !afterDigit) || afterDigit && (before == '.' || before == ',') {
		return 0, 0
	}
	r := reader{text, i}
	switch {
	case !mayBeTime(r):
	case r.clock():
		return withDate(text, i, r.at)
	case r.unixTime(), r.age(), r.timing():
		return i, r.at
	}
	return 0, 0
}

// mayBeTime spares most numbers, such as those of sections, a closer look. It asks
// for a long one, or for what could begin the minutes or a unit after it.
func mayBeTime(r reader) bool {
	start := r.at
	r.at = digitsEnd(r.text, r.at)
	if r.at-start >= 10 || r.at < len(r.text) && r.text[r.at] == ':' {
		return true
	}
	r.fraction()
	r.space()
	return r.at < len(r.text) && (r.text[r.at] >= 0x80 || strings.IndexByte("smhdwy", r.text[r.at]|0x20) >= 0)
}

// withDate widens a time of day by the date before or after it.
func withDate(text []byte, start, end int) (int, int) {
	for i := max(start-maxLookBack, 0); i < start; i++ {
		if classes[text[i]] == 0 || i > 0 && (isLetter(text[i-1]) || isDigit(text[i-1])) {
			continue
		}
		r := reader{text[:start], i}
		found, hasYear := r.date()
		r.joiner()
		if found && r.at == start {
			r = reader{text, end}
			r.gap()
			if !hasYear && r.number(4, 4) { // as in "Dec 29 04:01:27 UTC 2026"
				end = r.at
			}
			return i, end
		}
	}
	r := reader{text, end}
	r.joiner()
	if found, _ := r.date(); found {
		end = r.at
	}
	return start, end
}

// ageBefore returns the span of an age in words, such as "an hour ago".
func ageBefore(text []byte, ago int) (start, end int) {
	if ago <= 0 || text[ago] != 'a' || isLetter(text[ago-1]) {
		return 0, 0
	}
	for i := max(ago-len("a few seconds&nbsp;"), 0); i < ago; i++ {
		if r := (reader{text, i}); (i == 0 || !isLetter(text[i-1])) && r.age() && r.at > ago {
			return i, r.at
		}
	}
	return 0, 0
}

// backTo undoes a partial match.
func (r *reader) backTo(start int) bool {
	r.at = start
	return false
}

func (r *reader) literal(s string) bool {
	if len(r.text)-r.at < len(s) || string(r.text[r.at:r.at+len(s)]) != s {
		return false
	}
	r.at += len(s)
	return true
}

func (r *reader) oneOf(set string) bool {
	for i := 0; i < len(set) && r.at < len(r.text); i++ {
		if set[i] == r.text[r.at] {
			r.at++
			return true
		}
	}
	return false
}

// number matches a whole run of digits of a given length.
func (r *reader) number(shortest, longest int) bool {
	end := digitsEnd(r.text[:min(r.at+longest+1, len(r.text))], r.at)
	if n := end - r.at; n < shortest || n > longest {
		return false
	}
	r.at = end
	return true
}

func (r *reader) fraction() bool {
	start := r.at
	return r.oneOf(".,") && r.number(1, 20) || r.backTo(start)
}

// word matches one of some lower-case words, in any case.
func (r *reader) word(words ...string) bool {
	var lower [len("milliseconds") + 1]byte
	n := 0
	for ; n < len(lower) && r.at+n < len(r.text) && isLetter(r.text[r.at+n]); n++ {
		lower[n] = r.text[r.at+n] | 0x20
	}
	if n == 0 || !slices.Contains(words, string(lower[:n])) {
		return false
	}
	r.at += n
	return true
}

// space passes a little white space, if there is any.
func (r *reader) space() bool {
	for range 16 {
		if r.at == len(r.text) {
			break
		}
		switch c := r.text[r.at]; {
		case c <= ' ':
			r.at++
		case c == '&' && (r.literal("&nbsp;") || r.literal("&#160;")):
		case c >= 0x80 && (r.literal("\u00a0") || r.literal("\u202f")):
		default:
			return true
		}
	}
	return true
}

// gap passes what may stand between the pieces of a date.
func (r *reader) gap() bool {
	r.space()
	r.oneOf(",.-/")
	return r.space()
}

// joiner passes what may stand between a date and a time.
func (r *reader) joiner() {
	r.gap()
	_ = r.word("at", "on", "t", "um") || r.oneOf("@:_|") || r.literal("à") || r.literal("·")
	r.space()
}

// clock matches a time of day, with its zone.
func (r *reader) clock() bool {
	start := r.at
	if !r.number(1, 2) || !r.literal(":") || !r.number(2, 2) || r.text[r.at-2] > '5' ||
		r.at-start == len("00:00") && string(r.text[start:start+2]) > "24" {
		return r.backTo(start)
	}
	end := r.at
	if r.literal(":") && r.number(2, 2) {
		r.fraction()
		end = r.at
	}
	for _, suffix := range [...]func(reader) (int, bool){halfOfDay, zoneName, zoneOffset} {
		r.at = end
		r.space()
		if next, found := suffix(*r); found {
			end = next
		}
	}
	r.at = end
	return true
}

func halfOfDay(r reader) (end int, found bool) {
	found = r.word("am", "pm") || r.literal("a.m.") || r.literal("p.m.")
	return r.at, found
}

func zoneName(r reader) (end int, found bool) {
	bracket := r.literal("(")
	found = r.word("z", "utc", "gmt", "bst", "cet", "cest", "eet", "eest", "est", "edt", "cst", "cdt", "mst", "mdt", "pst", "pdt") &&
		(!bracket || r.literal(")"))
	return r.at, found
}

func zoneOffset(r reader) (end int, found bool) {
	found = r.oneOf("+-") && (r.number(4, 4) || r.number(2, 2) && r.literal(":") && r.number(2, 2))
	return r.at, found
}

// date matches a whole date, so that a number that is merely near a time counts.
func (r *reader) date() (found, hasYear bool) {
	if r.word("today", "yesterday") {
		return true, true
	}
	start := r.at
	if r.word("mon", "tue", "wed", "thu", "fri", "sat", "sun",
		"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday") {
		r.gap()
	}
	if r.numericDate() || r.dayMonthYear() {
		return true, true
	}
	first := r.at
	found = r.month() && r.gap() && r.day() || r.backTo(first) || r.day() && r.gap() && r.month()
	if !found {
		return r.backTo(start), false
	}
	end := r.at
	return true, r.gap() && r.number(4, 4) || r.backTo(end)
}

func (r *reader) numericDate() bool {
	start := r.at
	if r.number(4, 4) && r.literal("年") && r.number(1, 2) && r.literal("月") && r.number(1, 2) && r.literal("日") {
		return true
	}
	r.at = start
	if r.number(4, 4) {
		return r.oneOf("-/.") && r.number(1, 2) && r.oneOf("-/.") && r.number(1, 2) || r.backTo(start)
	}
	if r.number(1, 2) && r.oneOf("-/") && r.number(1, 2) && r.oneOf("-/") && r.number(2, 4) {
		return true
	}
	// With dots and a short year, it would more likely be a version.
	r.at = start
	return r.number(1, 2) && r.literal(".") && r.number(1, 2) && r.literal(".") && r.number(4, 4) || r.backTo(start)
}

// dayMonthYear takes any word for the month, so it serves for most languages.
func (r *reader) dayMonthYear() bool {
	start := r.at
	if !r.day() {
		return false
	}
	r.gap()
	month := r.at
	for r.at < min(len(r.text), month+24) && (isLetter(r.text[r.at]) || r.text[r.at] >= 0x80) {
		r.at++
	}
	return r.at-month >= 3 && r.gap() && r.number(4, 4) || r.backTo(start)
}

func (r *reader) day() bool {
	if !r.number(1, 2) {
		return false
	}
	r.word("st", "nd", "rd", "th")
	return true
}

func (r *reader) month() bool {
	return r.word("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec",
		"january", "february", "march", "april", "june", "july", "august", "september", "october", "november", "december")
}

// unixTime matches a time from 2014 to 2036, in seconds or in thousandths, millionths
// or billionths of them.
func (r *reader) unixTime() bool {
	start := r.at
	if !r.number(10, 19) || (r.at-start)%3 != 1 || string(r.text[start:start+2]) < "14" || string(r.text[start:start+2]) > "20" {
		return r.backTo(start)
	}
	r.fraction()
	return true
}

// age matches "3 minutes ago", "an hour ago" and "2 days, 5 hours ago".
func (r *reader) age() bool {
	start := r.at
	for range 4 {
		if r.number(1, 4) {
			r.fraction()
		} else if !r.literal("a few") && !r.word("a", "an", "one") {
			break
		}
		r.space()
		if !r.word("s", "sec", "secs", "second", "seconds", "m", "min", "mins", "minute", "minutes", "h", "hr", "hrs", "hour", "hours",
			"d", "day", "days", "w", "week", "weeks", "mo", "month", "months", "y", "year", "years") {
			break
		}
		r.gap()
		if r.word("ago") {
			return true
		}
		r.word("and")
		r.space()
	}
	return r.backTo(start)
}

// timing matches how long a page took to make. "Wait 5 seconds" is no timing: it
// takes three decimals, or words such as "generated in" or "took" before it.
func (r *reader) timing() bool {
	start := r.at
	if !r.number(1, 6) {
		return false
	}
	whole := r.at
	precise := r.fraction() && r.at-whole > 3
	r.space()
	if !r.word("s", "sec", "secs", "second", "seconds", "ms", "msec", "milliseconds") && !r.literal("µs") {
		return r.backTo(start)
	}
	before := bytes.TrimRight(r.text[max(start-maxLookBack, 0):start], " \t\r\n:=")
	for _, cue := range [...]string{"ed in", "built in", "took", "time"} {
		precise = precise || len(before) >= len(cue) && bytes.EqualFold(before[len(before)-len(cue):], []byte(cue))
	}
	return precise || r.backTo(start)
}
