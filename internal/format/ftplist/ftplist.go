// Package ftplist reads FTP directory listings: MLSD (RFC 3659), the output of
// Unix ls -l, DOS and IIS listings, EPLF, and bare names. The parser of
// jlaffaye/ftp is not exported, and gives no line numbers.
package ftplist

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/wend/wend/internal/text/patterns"
)

// An Entry is one file or directory.
type Entry struct {
	// Name is as the server sent it, which need not be UTF-8.
	Name string
	Dir  bool
	// Link is a symbolic link's target, if the listing gives it.
	Link string
	// Size is -1 when it is not known.
	Size int64
	// Modified is zero when it is not known. Listings give no zone, so it is UTC.
	Modified time.Time
	// Line counts from 1.
	Line int
}

// All yields the entries of a listing, without "." and "..". A line in no known
// format is a bare name.
func All(listing []byte) iter.Seq[Entry] { return entries(string(listing), time.Now().UTC()) }

func entries(listing string, now time.Time) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		number := 0
		for line := range strings.Lines(listing) {
			number++
			line = strings.TrimRight(line, "\r\n")
			if number == 1 && totalLine().MatchString(line) {
				continue
			}
			e := parseLine(line, now)
			e.Line = number
			if e.Name != "" && e.Name != "." && e.Name != ".." && !yield(e) {
				return
			}
		}
	}
}

var (
	totalLine = patterns.Lazy(`^(?i:total|insgesamt) \d[\d.,]*[KMGT]?$`)
	// Some servers put spaces in facts, such as an owner's name or a link's target.
	mlsdLine = patterns.Lazy(`^([\w.-]+=.*?;) (.*)$`)
	eplfLine = patterns.Lazy(`^\+([^\t]*,)\t(.*)$`)
	// The number of columns before the size varies, so the date anchors the match.
	unixLine = patterns.Lazy(`^([-dlbcpsD])[-rwxsStTlL]{9}\S? .*?(\d+) +(` +
		`\pL+\.? +\d{1,2} +(?:\d{1,2}:\d\d(?::\d\d \d{4})?|\d{4})|` +
		`\d{1,2}\.? +\pL+\.? +(?:\d{1,2}:\d\d|\d{4})|` +
		`\d{4}-\d\d-\d\d \d\d:\d\d)(?::\d\d(?:\.\d+)?(?: [-+]\d{4})?)? (.*)$`)
	dosLine = patterns.Lazy(`^(\d{2,4}[-/.]\d\d[-/.]\d{2,4}) +(\d{1,2}:\d\d ?(?:[AP]M)?) +` +
		`(?:<(DIR|JUNCTION|SYMLINKD)> +|([\d,]+) )(.*)$`)
)

func parseLine(line string, now time.Time) Entry {
	if m := unixLine().FindStringSubmatch(line); m != nil {
		e := Entry{Name: m[4], Dir: m[1] == "d", Size: parseSize(m[2]), Modified: unixTime(m[3], now)}
		if m[1] == "l" {
			e.Name, e.Link, _ = strings.Cut(e.Name, " -> ")
		}
		e.Name = strings.TrimSuffix(e.Name, "/")
		return e
	}
	if m := mlsdLine().FindStringSubmatch(line); m != nil {
		return parseFacts(m[1], m[2])
	}
	if m := dosLine().FindStringSubmatch(line); m != nil {
		return Entry{Name: m[5], Dir: m[3] != "", Size: parseSize(m[4]), Modified: dosTime(m[1], m[2])}
	}
	if m := eplfLine().FindStringSubmatch(line); m != nil {
		return parseEPLF(m[1], m[2])
	}
	// Some servers answer NLST with paths, and mark directories with a slash.
	name, dir := strings.CutSuffix(line, "/")
	return Entry{Name: baseName(name), Dir: dir, Size: -1}
}

func baseName(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }

func parseFacts(facts, name string) Entry {
	e := Entry{Name: baseName(strings.TrimSuffix(name, "/")), Size: -1}
	for fact := range strings.SplitSeq(facts, ";") {
		key, value, _ := strings.Cut(fact, "=")
		switch strings.ToLower(key) {
		case "type":
			kind, target, _ := strings.Cut(value, ":")
			if strings.EqualFold(kind, "cdir") || strings.EqualFold(kind, "pdir") {
				return Entry{}
			}
			e.Dir, e.Link = strings.EqualFold(kind, "dir"), target
		case "size":
			e.Size = parseSize(value)
		case "modify":
			e.Modified = parseTime(value, "20060102150405")
		}
	}
	return e
}

func parseEPLF(facts, name string) Entry {
	e := Entry{Name: name, Size: -1}
	for fact := range strings.SplitSeq(facts, ",") {
		if size, ok := strings.CutPrefix(fact, "s"); ok {
			e.Size = parseSize(size)
		} else if seconds, ok := strings.CutPrefix(fact, "m"); ok && parseSize(seconds) >= 0 {
			e.Modified = time.Unix(parseSize(seconds), 0).UTC()
		} else if fact == "/" {
			e.Dir = true
		}
	}
	return e
}

func parseSize(s string) int64 {
	n, err := strconv.ParseInt(strings.ReplaceAll(s, ",", ""), 10, 64)
	if err != nil || n < 0 {
		return -1
	}
	return n
}

func parseTime(s string, layouts ...string) time.Time {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t
		}
	}
	return time.Time{}
}

// unixTime reads a date of ls, which leaves out the year of recent files.
func unixTime(s string, now time.Time) time.Time {
	t := parseTime(strings.Join(strings.Fields(s), " "),
		"Jan 2 2006", "Jan 2 15:04", "2006-01-02 15:04", "2 Jan 2006", "2 Jan 15:04", "Jan 2 15:04:05 2006")
	if t.Year() != 0 {
		return t
	}
	// The server's zone can be a day ahead.
	if this := t.AddDate(now.Year(), 0, 0); !this.After(now.AddDate(0, 0, 1)) {
		return this
	}
	return t.AddDate(now.Year()-1, 0, 0)
}

func dosTime(date, clock string) time.Time {
	return parseTime(strings.ReplaceAll(date, "/", "-")+" "+strings.ReplaceAll(clock, " ", ""),
		"01-02-06 3:04PM", "01-02-2006 3:04PM", "01-02-06 15:04", "01-02-2006 15:04", "2006-01-02 15:04", "02.01.2006 15:04")
}
