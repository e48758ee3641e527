package links

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/wend/wend/internal/text/ascii"
)

// bareURLParser finds GFM's extended autolinks with the rules that plain text
// uses. The parser's own extension misses hosts such as localhost and 127.0.0.1,
// paths beyond ASCII, and most schemes.
//
// Like GitHub's parser, it starts at the ":", "." or "@" and looks back.
type bareURLParser struct{}

// A bareURLNode is a URL from its trigger on. What comes before, from start, is
// in the text node before it.
type bareURLNode struct {
	ast.BaseInline
	start int
	rest  text.Segment
	email bool
}

var bareURLKind = ast.NewNodeKind("BareURL")

// Kind implements ast.Node.
func (*bareURLNode) Kind() ast.NodeKind { return bareURLKind }

// Dump implements ast.Node.
func (n *bareURLNode) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// Trigger implements parser.InlineParser.
func (bareURLParser) Trigger() []byte { return []byte(":.@") }

// Parse implements parser.InlineParser.
func (bareURLParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	_, line := block.PeekLine()
	searchFrom := 0
	if previous, ok := parent.LastChild().(*bareURLNode); ok {
		searchFrom = previous.rest.Stop
	}
	src, at := block.Source()[searchFrom:line.Stop], line.Start-searchFrom
	if line.Padding != 0 || at < 0 || at >= len(src) {
		return nil
	}
	find := bareURL
	email := src[at] == '@'
	if email {
		find = bareAddress
	}
	start, end := find(src, at)
	if end <= at {
		return nil
	}
	block.Advance(end - at)
	return &bareURLNode{start: searchFrom + start, rest: text.NewSegment(line.Start, searchFrom+end), email: email}
}

// bareAddress returns the bounds of the mail address whose "@" is s[at].
func bareAddress(s []byte, at int) (start, end int) {
	for start = at; start > 0 && (isAlphanumeric(s[start-1]) || strings.IndexByte(".-_+", s[start-1]) >= 0); {
		start--
	}
	for end = at + 1; end < len(s) && (isAlphanumeric(s[end]) || strings.IndexByte(".-_", s[end]) >= 0); {
		end++
	}
	domain := bytes.TrimRight(s[at+1:end], ".")
	if start < at && s[start] == '_' { // emphasis around the address
		start++
		domain = bytes.TrimRight(domain, "._")
	}
	// A path, a version as in "pkg@1.2" and Git's "git@host:path" are not addresses.
	if start == at || start > 0 && s[start-1] == '/' || !bytes.Contains(domain, []byte{'.'}) || !ascii.IsLetter(domain[len(domain)-1]) ||
		end+1 < len(s) && s[end] == ':' && !isSpace(s[end+1]) {
		return 0, 0
	}
	return start, at + 1 + len(domain)
}
