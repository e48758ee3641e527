package graphfile

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

const (
	maxDepth = 200      // of nested elements
	maxToken = 32 << 20 // bytes in one tag or text, which may be a picture
	maxKeys  = 10_000   // declared attributes that are heeded
)

// An xmlFormat is told of a document's elements, by their local names.
type xmlFormat interface {
	start(e xml.StartElement) error
	// end is given the text that stands directly in the element.
	end(name string, text []byte) error
}

// readXML reads GraphML or GEXF. If isUnicode, the text is known to be UTF-8 by
// now, whatever it declares.
func readXML(r io.Reader, isUnicode bool, b *builder) error {
	token := &boundedReader{r, maxToken, errors.New("it has a tag or a text of more than 32 MB")}
	decoder := xml.NewDecoder(bufio.NewReader(token))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if isUnicode || strings.HasPrefix(strings.ToLower(label), "utf") {
			return r, nil
		}
		return charset.NewReaderLabel(label, r)
	}
	w := &xmlWalk{b: b}
	for !w.done && b.err == nil {
		token.left = maxToken
		t, err := decoder.Token()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return fmt.Errorf("line %d: its XML is damaged or cut short: %.100s", syntax.Line, syntax.Msg)
		} else if errors.Is(err, io.EOF) {
			return errors.New("it is XML without any element")
		} else if err != nil {
			return err
		}
		if err := w.step(t); err != nil && w.format == nil {
			return err
		} else if err != nil {
			line, _ := decoder.InputPos()
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	return b.err
}

// An xmlWalk hands a document's tokens to the format that its root names.
type xmlWalk struct {
	b      *builder
	format xmlFormat
	text   []byte // of the open elements
	starts []int  // where each one's text begins
	done   bool
}

func (w *xmlWalk) step(t xml.Token) error {
	switch t := t.(type) {
	case xml.Directive:
		if bytes.Contains(t, []byte("<!ENTITY")) {
			return errors.New("it declares XML entities, which wend does not expand")
		}
	case xml.StartElement:
		if len(w.starts) == maxDepth {
			return fmt.Errorf("its elements are nested more than %d deep", maxDepth)
		}
		w.starts = append(w.starts, len(w.text))
		if w.format == nil {
			return w.chooseFormat(t.Name.Local)
		}
		return w.format.start(t)
	case xml.CharData:
		if len(w.text) < maxToken && len(bytes.TrimSpace(t)) > 0 {
			w.text = append(w.text, t...)
		}
	case xml.EndElement:
		start := pop(&w.starts)
		text := w.text[start:]
		w.text, w.done = w.text[:start], len(w.starts) == 0
		return w.format.end(t.Name.Local, text)
	}
	return nil
}

func (w *xmlWalk) chooseFormat(root string) error {
	switch strings.ToLower(root) {
	case "graphml":
		w.format = &graphML{b: w.b, keys: map[string]string{}, defaultWeight: 1}
	case "gexf":
		w.format = &gexf{b: w.b, titles: map[[2]string]string{}}
	case "html":
		return errors.New("it is HTML, not an edge list, GraphML or GEXF")
	default:
		return fmt.Errorf("it is XML whose root is <%.40s>, not <graphml> or <gexf>", root)
	}
	return nil
}

// pop removes and returns the last item of a stack that has one.
func pop[T any](stack *[]T) T {
	last := (*stack)[len(*stack)-1]
	*stack = (*stack)[:len(*stack)-1]
	return last
}

// attribute returns the trimmed value of an attribute, or "".
func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// An element is an open node or edge, whose content may still give it a label or a weight.
type element struct {
	isEdge    bool
	node      int32 // an edge's source
	labelRank int   // how good the node's label is

	target     int32
	weight     float64
	undirected bool
}

func startNode(b *builder, e xml.StartElement) (element, error) {
	id := attribute(e, "id")
	if id == "" {
		return element{}, errors.New("a node has no id")
	}
	return element{node: b.node(id)}, nil
}

// startEdge also adds the edge's ends, which may be declared later or never.
func startEdge(b *builder, e xml.StartElement) (element, error) {
	source, target := attribute(e, "source"), attribute(e, "target")
	if source == "" || target == "" {
		return element{}, errors.New("an edge lacks its source or its target")
	}
	return element{isEdge: true, node: b.node(source), target: b.node(target), weight: 1}, nil
}

// labelRank says how good a label is that has this name: 0 if it is none.
func labelRank(name string) int {
	switch strings.ToLower(name) {
	case "label":
		return 4
	case "name":
		return 3
	case "title":
		return 2
	case "nodelabel": // yEd's
		return 1
	}
	return 0
}

// offerLabel gives a node a label, unless it has as good a one. A label that only
// repeats the node's name gives way to any other.
func (e *element) offerLabel(b *builder, label string, rank int) {
	if e.isEdge || rank <= e.labelRank || strings.TrimSpace(label) == "" {
		return
	}
	if label != b.names[e.node] {
		e.labelRank = rank
	} else if e.labelRank > 0 {
		return
	}
	b.label(e.node, label)
}

func (e *element) setWeight(text string) error {
	weight, ok := parseWeight(strings.TrimSpace(text), false)
	if !ok {
		return fmt.Errorf("the weight %.40q is not a number", text)
	}
	e.weight = weight
	return nil
}

// finish adds an edge. A node was added when it was opened.
func (e *element) finish(b *builder) {
	if e.isEdge {
		b.edge(e.node, e.target, e.weight, e.undirected)
	}
}
