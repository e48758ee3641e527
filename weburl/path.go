package weburl

import (
	"bytes"
	"strings"

	"github.com/wend/wend/internal/text/ascii"
)

// path parses the path that follows an authority, and returns where it ends.
func (p *parser) path(i int) int {
	p.at.path = p.here()
	switch {
	case p.slash(i):
		return p.segments(i + 1)
	case p.kind == ordinary && p.segmentEnd(i) == i:
		return i
	}
	return p.segments(i)
}

// segments adds the segments at i to the path, and returns where they end.
func (p *parser) segments(i int) int {
	for {
		end := p.segmentEnd(i)
		segment, more := p.in[i:end], p.slash(end)
		switch dots := dotSegment(segment); {
		case dots > 0:
			if dots == 2 {
				p.shortenPath()
			}
			if !more {
				p.write("/")
			}
		case p.kind == file && p.here() == p.at.path && isDrive(segment):
			if segment[1] == '|' {
				p.warn(codeURLUnit, i+1)
			}
			p.out = append(p.out, '/', segment[0], ':')
		default:
			p.write("/")
			p.writeEscaped(i, end, pathSet)
		}
		if !more {
			return end
		}
		i = end + 1
	}
}

// dotSegment returns 1 for ".", 2 for "..", escaped or not, and otherwise 0.
func dotSegment(s string) int {
	for dots := 0; dots <= 2; dots++ {
		switch {
		case s == "":
			return dots
		case s[0] == '.':
			s = s[1:]
		case startsWithEscapedDot(s):
			s = s[3:]
		default:
			return 0
		}
	}
	return 0
}

func startsWithEscapedDot(s string) bool {
	return len(s) >= 3 && s[:2] == "%2" && s[2]|0x20 == 'e'
}

func (p *parser) shortenPath() {
	path := p.out[p.at.path:]
	if p.kind == file && len(path) == len("/C:") && hasDrive(string(path)) {
		return
	}
	p.out = p.out[:int(p.at.path)+max(bytes.LastIndexByte(path, '/'), 0)]
}

func (p *parser) opaquePath(i int) int {
	end := len(p.in)
	if n := strings.IndexAny(p.in[i:], "?#"); n >= 0 {
		end = i + n
	}
	p.writeEscaped(i, end, controlSet)
	// A last space would be trimmed away if the query and fragment were dropped.
	if last := len(p.out) - 1; p.out[last] == ' ' {
		p.out = append(p.out[:last], "%20"...)
	}
	return end
}

// isDrive reports whether s is a Windows drive letter: "C:" or "C|".
func isDrive(s string) bool {
	return len(s) == 2 && ascii.IsLetter(s[0]) && (s[1] == ':' || s[1] == '|')
}

func startsWithDrive(s string) bool {
	return len(s) >= 2 && isDrive(s[:2]) && (len(s) == 2 || strings.IndexByte(`/\?#`, s[2]) >= 0)
}

// hasDrive reports whether a serialized path's first segment is like "C:".
func hasDrive(path string) bool {
	return len(path) >= 3 && path[2] == ':' && ascii.IsLetter(path[1]) && (len(path) == 3 || path[3] == '/')
}
