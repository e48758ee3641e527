package fetch

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// maxCookieAttributeBytes is the length beyond which an attribute's value is ignored.
const maxCookieAttributeBytes = 1024

// cookieAttributes are those of a Set-Cookie field that matter outside a browser.
type cookieAttributes struct {
	domain, path string
	secure       bool
	expires      time.Time // zero if there is no valid Expires or Max-Age
}

// parseCookieAttributes follows RFC 6265, section 5.2. net/http's parser is
// stricter about white space and dates than browsers are.
func parseCookieAttributes(text string, now time.Time) (a cookieAttributes) {
	hasMaxAge := false
	for attribute := range strings.SplitSeq(text, ";") {
		name, value, _ := strings.Cut(attribute, "=")
		value = strings.Trim(value, " \t")
		if len(value) > maxCookieAttributeBytes {
			continue
		}
		switch strings.ToLower(strings.Trim(name, " \t")) {
		case "domain":
			a.domain = strings.ToLower(strings.TrimPrefix(value, "."))
		case "path":
			a.path = value
		case "secure":
			a.secure = true
		case "expires":
			if date, ok := parseCookieDate(value); ok && !hasMaxAge {
				a.expires = date
			}
		case "max-age":
			if seconds, err := strconv.ParseInt(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
				a.expires = now.Add(time.Duration(min(max(seconds, -1), maxCookieMaxAge)) * time.Second)
				hasMaxAge = true
			}
		}
	}
	return a
}

// parseCookieDate finds a date's parts in any order (RFC 6265, section 5.1.1).
func parseCookieDate(text string) (time.Time, bool) {
	var clock []int
	day, month, year := -1, time.Month(0), -1
	for token := range strings.FieldsFuncSeq(text, isCookieDateDelimiter) {
		number, digits := leadingNumber(token)
		switch hms := parseClock(token); {
		case clock == nil && hms != nil:
			clock = hms
		case day < 0 && 1 <= digits && digits <= 2:
			day = number
		case month == 0 && digits == 0:
			month = monthNamed(token)
		case year < 0 && 2 <= digits && digits <= 4:
			year = number
		}
	}
	if clock == nil || day < 1 || month == 0 || year < 0 {
		return time.Time{}, false
	}
	if year < 70 {
		year += 2000
	} else if year < 100 {
		year += 1900
	}
	date := time.Date(year, month, day, clock[0], clock[1], clock[2], 0, time.UTC)
	return date, year >= 1601 && date.Day() == day && clock[0] < 24 && clock[1] < 60 && clock[2] < 60
}

func isCookieDateDelimiter(r rune) bool {
	return r == '\t' || ' ' <= r && r <= '/' || ';' <= r && r <= '@' || '[' <= r && r <= '`' || '{' <= r && r <= '~'
}

// leadingNumber returns the number that text starts with, and how many digits it has.
func leadingNumber(text string) (number, digits int) {
	digits = len(text) - len(strings.TrimLeft(text, "0123456789"))
	number, _ = strconv.Atoi(text[:digits]) // The callers accept one to four digits.
	return number, digits
}

// parseClock returns the hour, the minute and the second, or nil.
func parseClock(token string) (clock []int) {
	for i, part := range strings.SplitN(token, ":", 3) {
		number, digits := leadingNumber(part)
		if digits < 1 || digits > 2 || i < 2 && digits < len(part) {
			return nil
		}
		clock = append(clock, number)
	}
	if len(clock) < 3 {
		return nil
	}
	return clock
}

// monthNamed returns the month whose first three letters start the token, or 0.
func monthNamed(token string) time.Month {
	for month := time.January; month <= time.December; month++ {
		if len(token) >= 3 && strings.EqualFold(token[:3], month.String()[:3]) {
			return month
		}
	}
	return 0
}
