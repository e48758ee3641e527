// Package cookiefile reads a Netscape cookies.txt, as browsers' extensions, curl,
// wget and Python write it. The file holds logins, so no error quotes it.
package cookiefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/weburl"
)

const (
	maxBytes = 16 << 20

	// As seconds these lie beyond the year 9999, which servers use for "never".
	minMilliseconds = 1e12
	maxMilliseconds = 1e14
)

var (
	errNoCookies = errors.New("the file holds no cookies; wget saves a session's only with --keep-session-cookies")
	errJSON      = errors.New("this is JSON; export the cookies in the Netscape format (cookies.txt)")
	errSQLite    = errors.New("this is a database; export the cookies in the Netscape format (cookies.txt)")
	errHeader    = errors.New("this is a header; send it with -H, or export the cookies in the Netscape format (cookies.txt)")
	errFields    = errors.New("expected the seven fields of a Netscape cookies.txt: domain, subdomains, path, secure, expiry, name and value")
)

var (
	// spacedLine matches a line whose tabs were turned into spaces. Its expiry and
	// value may be missing, and its path and value may hold spaces.
	spacedLine = regexp.MustCompile(`(?i)^(\S+)\s+(true|false)\s+(/.*?)\s+(true|false)\s+(?:(-?\d[\d.]*(?:e\+?\d+)?)\s+)?(\S+)\s*(.*)$`)
	headerLine = regexp.MustCompile(`(?i)^((set-)?cookie:|[^\s=]+=)`)
	hostPort   = regexp.MustCompile(`^(.+):(\d{1,5})$`)
)

// An Entry is one line. Its Domain is a URL's host name, after a dot if the cookie
// is for subdomains too.
type Entry struct {
	http.Cookie
	Port int // 0 unless the line names one, as wget's do
}

// Read returns a file's cookies in order, the expired ones included.
func Read(r io.Reader) ([]Entry, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB", maxBytes>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\ufeff", "").Replace(string(textenc.Decode(content)))
	var entries []Entry
	number := 0
	for line := range strings.Lines(text) {
		number++
		line, httpOnly := strings.CutPrefix(strings.Trim(line, " \t\n"), "#HttpOnly_")
		if line == "" || line[0] == '#' {
			continue
		}
		entry, err := parseLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		entry.HttpOnly = httpOnly
		// A whole browser's export has cookies of its own pages, which no URL can name.
		if entry.Domain != "" {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return nil, errNoCookies
	}
	return entries, nil
}

func parseLine(line string) (e Entry, err error) {
	fields := splitLine(line)
	if fields == nil {
		return e, whatElse(line)
	}
	subdomains, subdomainsErr := strconv.ParseBool(fields[1])
	secure, secureErr := strconv.ParseBool(fields[3])
	if subdomainsErr != nil || secureErr != nil {
		return e, errors.New("expected TRUE or FALSE in the second and fourth fields, as in a Netscape cookies.txt")
	}
	e.Cookie = http.Cookie{Path: cmp.Or(fields[2], "/"), Secure: secure, Name: fields[5], Value: fields[6]}
	if !httpguts.ValidHeaderFieldValue(e.Name+e.Value) || strings.Contains(e.Value, "\t") {
		return e, errors.New("the cookie holds a control character, or the line has more than seven fields")
	}
	e.Domain, e.Port = parseHost(strings.TrimPrefix(fields[0], "."))
	if subdomains && e.Domain != "" {
		e.Domain = "." + e.Domain
	}
	e.Expires, err = parseExpiry(fields[4])
	return e, err
}

// splitLine returns seven fields, or nil. The line has lost its last tab if its
// value is empty.
func splitLine(line string) []string {
	fields := strings.SplitN(line, "\t", 7)
	if len(fields) == 6 {
		fields = append(fields, "")
	}
	if len(fields) < 7 {
		match := spacedLine.FindStringSubmatch(line)
		if match == nil {
			return nil
		}
		fields = match[1:]
	}
	for i, field := range fields {
		fields[i] = strings.Trim(field, " ")
	}
	return fields
}

// whatElse says what a line is that is not a cookie.
func whatElse(line string) error {
	switch {
	case line[0] == '{', line[0] == '[' && !strings.Contains(line, "\t"):
		return errJSON
	case strings.HasPrefix(line, "SQLite format"):
		return errSQLite
	case headerLine.MatchString(line):
		return errHeader
	}
	return errFields
}

// parseHost returns the host name as a URL has it, or "" if it is none.
func parseHost(s string) (hostname string, port int) {
	// Python adds ".local" to a name without a dot. For other names that cannot be
	// told from a real host's.
	if strings.EqualFold(s, "localhost.local") || strings.HasSuffix(s, "].local") {
		s = s[:len(s)-len(".local")]
	}
	// curl and wget write IPv6 addresses without brackets, even before a port.
	_, notAddress := netip.ParseAddr(s)
	match := hostPort.FindStringSubmatch(s)
	if match != nil && (notAddress != nil || match[1] == "::1") {
		s = match[1]
		port, _ = strconv.Atoi(match[2])
	}
	if strings.Contains(s, ":") && s[0] != '[' {
		s = "[" + s + "]"
	}
	u, err := weburl.Parse("http://" + s)
	if err != nil || strings.ContainsAny(s, `/\@?#`) {
		return "", 0
	}
	return u.Hostname(), port
}

// parseExpiry returns the zero time for a cookie that lasts for the session.
func parseExpiry(s string) (time.Time, error) {
	n, err := strconv.ParseFloat(cmp.Or(s, "0"), 64)
	switch {
	case err != nil || math.IsNaN(n):
		return time.Time{}, errors.New("expected the expiry in the fifth field, in seconds since 1970")
	case n <= 0 || n >= maxMilliseconds:
		return time.Time{}, nil
	case n >= minMilliseconds:
		n /= 1000
	}
	return time.Unix(int64(n), 0), nil
}
