package weburl

import (
	"fmt"
	"strings"
)

// An Error says why a string is not a URL, or not fit for a part of one.
type Error struct {
	Input  string // as given; the Error method masks its password
	Offset int    // the byte of Input at which the fault lies, from 0
	Code   string // stable: the standard's name for it, where it has one
}

// Message says what is wrong and where, without the input.
func (e *Error) Message() string { return Warning{e.Code, e.Offset}.String() }

// Error quotes the input, shortened and with its password masked, and says
// what is wrong with it.
func (e *Error) Error() string {
	const longest = 200
	input := Redact(e.Input)
	if len(input) > longest {
		input = strings.ToValidUTF8(input[:longest], "") + "..."
	}
	return fmt.Sprintf("invalid URL %q: %s", input, e.Message())
}

// A Warning is a validation error from which the standard recovers.
type Warning struct {
	Code   string // the standard's name for it
	Offset int    // the byte of the input at which it first occurs, from 0
}

// String says what is wrong and where.
func (w Warning) String() string {
	return fmt.Sprintf("%s (at byte %d)", descriptions[w.Code], w.Offset)
}

// The standard's validation errors (§1.1), and then our own.
const (
	codeDomainToASCII     = "domain-to-ASCII"
	codeDomainCodePoint   = "domain-invalid-code-point"
	codeHostCodePoint     = "host-invalid-code-point"
	codeIPv4EmptyPart     = "IPv4-empty-part"
	codeIPv4TooManyParts  = "IPv4-too-many-parts"
	codeIPv4NonNumeric    = "IPv4-non-numeric-part"
	codeIPv4NonDecimal    = "IPv4-non-decimal-part"
	codeIPv4OutOfRange    = "IPv4-out-of-range-part"
	codeIPv6Unclosed      = "IPv6-unclosed"
	codeURLUnit           = "invalid-URL-unit"
	codeMissingSolidus    = "special-scheme-missing-following-solidus"
	codeMissingScheme     = "missing-scheme-non-relative-URL"
	codeReverseSolidus    = "invalid-reverse-solidus"
	codeCredentials       = "invalid-credentials"
	codeHostMissing       = "host-missing"
	codePortOutOfRange    = "port-out-of-range"
	codePortInvalid       = "port-invalid"
	codeDriveLetter       = "file-invalid-Windows-drive-letter"
	codeDriveLetterAsHost = "file-invalid-Windows-drive-letter-host"

	codeIPv6Invalid   = "IPv6-invalid"
	codeTooLong       = "too-long"
	codeSchemeInvalid = "scheme-invalid"
)

var descriptions = map[string]string{
	codeDomainToASCII:     "the host is not a valid international domain name",
	codeDomainCodePoint:   "the host has a character that a domain name cannot hold",
	codeHostCodePoint:     "the host has a forbidden character",
	codeIPv4EmptyPart:     "the IPv4 address ends in a dot",
	codeIPv4TooManyParts:  "the IPv4 address has more than four parts",
	codeIPv4NonNumeric:    "the host ends in a number but is not an IPv4 address",
	codeIPv4NonDecimal:    "the IPv4 address is written in octal or hexadecimal",
	codeIPv4OutOfRange:    "a part of the IPv4 address is over 255",
	codeIPv6Unclosed:      `the IPv6 address lacks its "]"`,
	codeURLUnit:           "a character should be percent-encoded or left out",
	codeMissingSolidus:    `the scheme should be followed by exactly "//"`,
	codeMissingScheme:     "there is no scheme, and no base to resolve against",
	codeReverseSolidus:    "a backslash stands for a slash",
	codeCredentials:       "the URL holds credentials",
	codeHostMissing:       "the host is missing",
	codePortOutOfRange:    "the port is over 65535",
	codePortInvalid:       "the port is not a number",
	codeDriveLetter:       "a relative URL starts with a drive letter",
	codeDriveLetterAsHost: "a drive letter stands where the host belongs",
	codeIPv6Invalid:       "the IPv6 address is malformed",
	codeTooLong:           "the URL is over 64 MiB",
	codeSchemeInvalid:     `a scheme is a letter followed by letters, digits, "+", "-" or "."`,
}

// Redact masks the password in text that is meant as a URL, valid or not, and
// changes nothing else. Where the text does not parse it errs towards masking
// too much, since an unescaped "/" or "#" in a password is a likely cause.
func Redact(text string) string {
	end := strings.LastIndexByte(text, '@')
	if end < 0 {
		return text
	}
	u, err := Parse(text)
	start := 0
	slashes := strings.Index(text[:end], "://")
	switch colon := strings.IndexByte(text, ':'); {
	case err == nil && u.Password() != "":
		start = colon + 1
	case err == nil && (slashes < 0 || !u.HasOpaquePath()):
		return text
	case colon >= 0 && kindOf(strings.ToLower(strings.TrimSpace(text[:colon]))) != ordinary:
		start = colon + 1
	case slashes >= 0:
		start = slashes + 1
	}
	start = len(text) - len(strings.TrimLeft(text[start:], "/\\ \t\r\n"))
	if err == nil {
		stops := "/?#"
		if kindOf(u.Scheme()) != ordinary {
			stops += `\`
		}
		if n := strings.IndexAny(text[start:], stops); n >= 0 {
			end = strings.LastIndexByte(text[:start+n], '@')
		}
	}
	if start >= end {
		return text
	}
	colon := strings.IndexByte(text[start:end], ':')
	if colon < 0 || strings.ContainsAny(text[start:start+colon], "/?#") {
		return text
	}
	return text[:start+colon+1] + passwordMask + text[end:]
}
