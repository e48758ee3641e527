package weburl

import (
	"strings"

	"github.com/wend/wend/internal/text/ascii"
)

// Nearly every URL in a real document needs no rewriting. The functions here
// recognize those in one pass, and decline anything doubtful: the full parser
// defines the result, and the tests compare them with it.

// parseClean recognizes a serialized http, https or file URL, or one that
// lacks only the slash after its host.
func parseClean(s string) (URL, bool) {
	var host int
	var implied string
	switch {
	case len(s) > maxLength:
		return URL{}, false
	case strings.HasPrefix(s, "https://"):
		host, implied = len("https://"), "443"
	case strings.HasPrefix(s, "http://"):
		host, implied = len("http://"), "80"
	case strings.HasPrefix(s, "file:///") && !startsWithDrive(s[len("file:///"):]):
		const path = uint32(len("file://"))
		pathEnd, queryEnd, ok := scanClean(s, int(path))
		return URL{s, offsets{path, path, uint32(pathEnd), uint32(queryEnd)}}, ok
	default:
		return URL{}, false
	}
	path := find(s, host, notPlainDomain)
	if path == host {
		return URL{}, false
	}
	// Only a host that ends in a hexadecimal digit, a dot or "0x" can be an IPv4 address.
	if last := s[path-1]; last <= 'f' || last == 'x' {
		if name := s[host:path]; endsInNumber(name) && !isCleanIPv4(name) {
			return URL{}, false
		}
	}
	if path < len(s) && s[path] == ':' {
		start := path + 1
		for path = start; path < len(s) && ascii.IsDigit(s[path]); {
			path++
		}
		if port := s[start:path]; port == implied || !isCleanNumber(port, "65535") {
			return URL{}, false
		}
	}
	if path == len(s) {
		s += "/"
	} else if s[path] != '/' {
		return URL{}, false
	}
	pathEnd, queryEnd, ok := scanClean(s, path)
	return URL{s, offsets{uint32(host), uint32(path), uint32(pathEnd), uint32(queryEnd)}}, ok
}

// isCleanNumber reports whether s is a decimal number with no leading zero
// that is at most limit.
func isCleanNumber(s, limit string) bool {
	for i := range len(s) {
		if !ascii.IsDigit(s[i]) {
			return false
		}
	}
	return s != "" && (s[0] != '0' || len(s) == 1) && (len(s) < len(limit) || len(s) == len(limit) && s <= limit)
}

func isCleanIPv4(s string) bool {
	for range 3 {
		dot := strings.IndexByte(s, '.')
		if dot < 0 || !isCleanNumber(s[:dot], "255") {
			return false
		}
		s = s[dot+1:]
	}
	return isCleanNumber(s, "255")
}

// scanClean reports whether the path, query and fragment at s[start:] need no
// rewriting under any scheme, and where the first two end.
func scanClean(s string, start int) (pathEnd, queryEnd int, ok bool) {
	i := find(s, start, notPlainPath)
	for i < len(s) && (s[i] == '.' || s[i] == '%') {
		if (i == start || s[i-1] == '/') && (s[i] == '.' || startsWithEscapedDot(s[i:])) {
			return 0, 0, false
		}
		i = find(s, i+1, notPlainPath)
	}
	pathEnd = i
	if i < len(s) && s[i] == '?' {
		i = find(s, i+1, specialQuerySet)
	}
	queryEnd = i
	if i < len(s) && s[i] == '#' {
		i = find(s, i+1, fragmentSet)
	}
	return pathEnd, queryEnd, i == len(s)
}

// resolveClean resolves a reference that needs no rewriting beyond its leading
// dot segments, by joining it to a prefix of u.
func (u URL) resolveClean(ref string) (URL, bool) {
	if schemeLength(ref) > 0 {
		return parseClean(ref)
	}
	if ref == "" || len(ref) > maxLength || u.at.host == 0 || u.at.path == u.at.pathEnd {
		return URL{}, false
	}
	path := u.Path()
	keep := u.at.path
	switch ref[0] {
	case '#':
		if find(ref, 1, fragmentSet) < len(ref) {
			return URL{}, false
		}
		return URL{u.s[:u.at.queryEnd] + ref, u.at}, true
	case '?':
		keep = u.at.pathEnd
	case '/':
		if strings.HasPrefix(ref, "//") || hasDrive(path) || startsWithDrive(ref[1:]) {
			return URL{}, false
		}
	default:
		folder := strings.LastIndexByte(path, '/')
		for ref = strings.TrimPrefix(ref, "./"); strings.HasPrefix(ref, "../"); ref = ref[len("../"):] {
			folder = max(strings.LastIndexByte(path[:folder], '/'), 0)
		}
		if folder == 0 && hasDrive(path) || startsWithDrive(ref) {
			return URL{}, false
		}
		keep += uint32(folder) + 1
	}
	pathEnd, queryEnd, ok := scanClean(ref, 0)
	if !ok {
		return URL{}, false
	}
	return URL{u.s[:keep] + ref, offsets{u.at.host, u.at.path, keep + uint32(pathEnd), keep + uint32(queryEnd)}}, true
}
