package links

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Goldmark takes quadratic time on text such as "[a]([a]([a](", and recurses as
// deeply as blocks nest. The wrappers in this file keep it linear. Past a limit,
// markup is read as text, in which bare URLs are still found.

const (
	maxBlockDepth = 64
	// maxNodeStarts bounds the characters that may start a node, and so the size of
	// the tree, which takes a few hundred bytes for each node.
	maxNodeStarts = 1 << 20
	// shortSearch is a distance that the parser may always look ahead.
	shortSearch = 1 << 10
)

// markdownEnd returns how much of src can be parsed within maxNodeStarts of the
// characters that may start a node.
func markdownEnd(src []byte) int {
	nodeStarts := 0
	for i := 1; i < len(src) && len(src) > maxNodeStarts; i++ {
		switch previous := src[i-1]; src[i] {
		case '\n', '[', '*', '_', '~', '`', '<', '>', '|', ':', '@':
			nodeStarts++
		case ' ', '\t': // after a list's marker
			if previous == '-' || previous == '+' || previous == '.' || previous == ')' {
				nodeStarts++
			}
		case '.':
			if toLower(previous) == 'w' {
				nodeStarts++
			}
		}
		if nodeStarts > maxNodeStarts {
			return bytes.LastIndexAny(src[:i], " \n") + 1
		}
	}
	return len(src)
}

// markdownLimits is the state of the limits in one parse.
type markdownLimits struct {
	// searchBudget is how many more bytes the parser may scan without finding a match.
	searchBudget int64
	reached      bool
}

var limitsKey = parser.NewContextKey()

func limitsOf(pc parser.Context) *markdownLimits { return pc.Get(limitsKey).(*markdownLimits) }

// parse returns the tree of src, and whether a limit was reached.
func (r *markdownReader) parse(src []byte) (root ast.Node, limited bool) {
	limits := &markdownLimits{searchBudget: 256<<20 + 64*int64(len(src))}
	pc := parser.NewContext()
	if r.dialect == MkDocs {
		pc = lastDefinitions{pc, map[string]parser.Reference{}}
	}
	pc.Set(limitsKey, limits)
	pc.Set(readerKey, r)
	root = markdownParser.Parse(text.NewReader(src), parser.WithContext(pc))
	return root, limits.reached
}

func limitBlocks(parsers []util.PrioritizedValue) []util.PrioritizedValue {
	for i, p := range parsers {
		// The paragraph parser has no trigger, and takes what the others refuse.
		if block := p.Value.(parser.BlockParser); block.Trigger() != nil {
			parsers[i].Value = limitedBlock{block}
		}
	}
	return parsers
}

type limitedBlock struct{ parser.BlockParser }

func (p limitedBlock) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	// A list must be given the item that it was opened for.
	if parent.Kind() != ast.KindList && len(pc.OpenedBlocks()) >= maxBlockDepth {
		limitsOf(pc).reached = true
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

func limitInlines(parsers []util.PrioritizedValue) []util.PrioritizedValue {
	for i, p := range parsers {
		parsers[i].Value = limitedInline{p.Value.(parser.InlineParser)}
	}
	return parsers
}

type limitedInline struct{ parser.InlineParser }

// Parse takes the rest of the block from the search budget when an attempt finds
// no closing delimiter, since the parser may have scanned that far.
func (p limitedInline) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, at := block.PeekLine()
	lines := parent.Lines()
	rest := int64(lines.At(lines.Len()-1).Stop - at.Start)
	if rest <= shortSearch || line[0] == '[' || line[0] == '!' {
		return p.InlineParser.Parse(parent, block, pc)
	}
	limits := limitsOf(pc)
	if limits.searchBudget < 0 {
		limits.reached = true
		return nil
	}
	node := p.InlineParser.Parse(parent, longBlock{block, limits, rest}, pc)
	switch n := node.(type) {
	case *parser.Delimiter:
		limits.searchBudget -= rest * int64(n.Length)
	case nil, *ast.Text:
		limits.searchBudget -= rest
	default:
		// A reference link comes after the search for a destination has failed.
		if _, after := block.Position(); hasPrefix(line, "](") && after.Start == at.Start+1 {
			limits.searchBudget -= rest
		}
	}
	return node
}

// CloseBlock implements parser.CloseBlocker, which embedding does not pass on.
func (p limitedInline) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// A longBlock returns a one-line segment directly. Goldmark's reader would walk
// back from the block's last line for every label and title.
type longBlock struct {
	text.Reader
	limits *markdownLimits
	rest   int64
}

func (b longBlock) Value(s text.Segment) []byte {
	if value := s.Value(b.Source()); bytes.IndexByte(value, '\n') < 0 {
		return value
	}
	b.limits.searchBudget -= b.rest
	return b.Reader.Value(s)
}

// batchedDefinitions reads a long run of link definitions some lines at a time.
type batchedDefinitions struct{}

func (batchedDefinitions) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	const batchLines = 128
	lines := node.Lines()
	done := 0
	for end := batchLines; end < lines.Len(); end++ {
		if line := lines.At(end); end-done < batchLines || !hasPrefix(trimSpace(line.Value(reader.Source())), "[") {
			continue
		}
		batch := ast.NewParagraph()
		batch.Lines().AppendAll(lines.Sliced(done, end))
		node.Parent().InsertBefore(node.Parent(), node, batch)
		parser.LinkReferenceParagraphTransformer.Transform(batch, reader, pc)
		done = end - batch.Lines().Len()
		if done < end { // the paragraph's own text has begun
			node.Parent().RemoveChild(node.Parent(), batch)
			break
		}
	}
	lines.SetSliced(done, lines.Len())
	parser.LinkReferenceParagraphTransformer.Transform(node, reader, pc)
}

// limitedTable leaves a table as a paragraph if filling up its short rows would
// make far more cells than it has bytes.
type limitedTable struct{ parser.ParagraphTransformer }

func (t limitedTable) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := node.Lines()
	columns := 0
	size := 0
	for i := range lines.Len() {
		line := lines.At(i)
		columns = max(columns, bytes.Count(line.Value(reader.Source()), []byte{'|'}))
		size += line.Len()
	}
	if columns <= size/max(lines.Len(), 1)+8 {
		t.ParagraphTransformer.Transform(node, reader, pc)
	}
}
