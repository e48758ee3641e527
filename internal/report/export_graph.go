package report

import (
	"bufio"
	"context"
	"io"
	"math/bits"
	"strconv"
	"strings"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/safetext"
)

// A graphFormat spells a graph whose nodes are named by their URLs.
type graphFormat struct {
	head, between, tail string
	escape              func(string) string
	// These append to b. Names and values are escaped already.
	node func(b []byte, name string, attributes []attribute, values []string) []byte
	edge func(b []byte, number int, source, target string, kinds edgeKinds) []byte
}

// edgeKinds are an edge's attributes: the first of its links' kinds in the order
// anchor, embed, meta, redirect, and all of them.
type edgeKinds struct{ first, all string }

func (f *graphFormat) write(ctx context.Context, w io.Writer, db store.Reader) error {
	out := bufio.NewWriterSize(w, exportBuffer)
	_, _ = out.WriteString(f.head) // a bufio.Writer keeps its first error
	var names urlList
	attributes := pageAttributes()
	values := make([]string, len(attributes))
	g, err := readNodes(ctx, db, func(p *store.Page) error {
		for i, a := range attributes {
			values[i] = f.escape(a.value(p))
		}
		names.add(values[0])
		_, err := out.Write(f.node(out.AvailableBuffer(), values[0], attributes, values))
		return err
	})
	if err == nil {
		err = g.readArcs(db.Edges(ctx), everyArc)
	}
	if err != nil {
		return err
	}
	_, _ = out.WriteString(f.between)
	kinds, number := describeKinds(), 0
	var lines []byte
	for source, arcs := range g.arcs {
		lines = lines[:0]
		for _, a := range arcs {
			lines = f.edge(lines, number, names.urls[source], names.urls[a.target()], kinds[a.kinds()])
			number++
		}
		if _, err := out.Write(lines); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	_, _ = out.WriteString(f.tail)
	return out.Flush()
}

func describeKinds() (table [anyKind + 1]edgeKinds) {
	for set := store.Kinds(1); set <= anyKind; set++ {
		var names []string
		for rest := uint8(set); rest != 0; rest &= rest - 1 {
			names = append(names, store.Kind(bits.TrailingZeros8(rest)).String())
		}
		table[set] = edgeKinds{names[0], strings.Join(names, " ")}
	}
	return table
}

func appendAll(b []byte, parts ...string) []byte {
	for _, part := range parts {
		b = append(b, part...)
	}
	return b
}

const xmlHeader = `<?xml version="1.0" encoding="UTF-8"?>` + "\n"

// xmlEscaper returns a function that makes any text fit for XML 1.0, in an
// element or a quoted attribute.
func xmlEscaper() func(string) string {
	r := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\ufffe", `\ufffe`, "\uffff", `\uffff`)
	return func(s string) string {
		s = safetext.Line(s)
		if strings.ContainsAny(s, "&<>\"") || strings.Contains(s, "\xef\xbf") {
			return r.Replace(s)
		}
		return s
	}
}

func (a attribute) xmlType() string {
	if a.numeric {
		return "long"
	}
	return "string"
}

// GraphML writes the pages and edges views as GraphML.
func GraphML(ctx context.Context, w io.Writer, db store.Reader) error {
	head := []byte(xmlHeader + `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">` + "\n")
	for _, a := range pageAttributes() {
		head = appendAll(head, `<key id="`, a.name, `" for="node" attr.name="`, a.name, `" attr.type="`, a.xmlType(), "\"/>\n")
	}
	f := graphFormat{
		head: string(head) + `<key id="kind" for="edge" attr.name="kind" attr.type="string"/>
<key id="kinds" for="edge" attr.name="kinds" attr.type="string"/>
<graph edgedefault="directed">
`,
		tail:   "</graph>\n</graphml>\n",
		escape: xmlEscaper(),
		node: func(b []byte, name string, attributes []attribute, values []string) []byte {
			b = appendAll(b, `<node id="`, name, `">`)
			for i, value := range values {
				if value != "" {
					b = appendAll(b, `<data key="`, attributes[i].name, `">`, value, "</data>")
				}
			}
			return append(b, "</node>\n"...)
		},
		edge: func(b []byte, _ int, source, target string, kinds edgeKinds) []byte {
			return appendAll(b, `<edge source="`, source, `" target="`, target,
				`"><data key="kind">`, kinds.first, `</data><data key="kinds">`, kinds.all, "</data></edge>\n")
		},
	}
	return f.write(ctx, w, db)
}

// GEXF writes the pages and edges views as GEXF 1.2, which more programs read than 1.3.
func GEXF(ctx context.Context, w io.Writer, db store.Reader) error {
	head := []byte(xmlHeader + `<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">
<meta><creator>wend</creator></meta>
<graph defaultedgetype="directed" mode="static">
<attributes class="node" mode="static">
`)
	for _, a := range pageAttributes() {
		head = appendAll(head, `<attribute id="`, a.name, `" title="`, a.name, `" type="`, a.xmlType(), "\"/>\n")
	}
	f := graphFormat{
		// Gephi has an edge column of its own whose ID is "kind".
		head: string(head) + `</attributes>
<attributes class="edge" mode="static">
<attribute id="0" title="kind" type="string"/>
<attribute id="1" title="kinds" type="string"/>
</attributes>
<nodes>
`,
		between: "</nodes>\n<edges>\n",
		tail:    "</edges>\n</graph>\n</gexf>\n",
		escape:  xmlEscaper(),
		node: func(b []byte, name string, attributes []attribute, values []string) []byte {
			b = appendAll(b, `<node id="`, name, `" label="`, name, `"><attvalues>`)
			for i, value := range values {
				if value != "" {
					b = appendAll(b, `<attvalue for="`, attributes[i].name, `" value="`, value, `"/>`)
				}
			}
			return append(b, "</attvalues></node>\n"...)
		},
		edge: func(b []byte, number int, source, target string, kinds edgeKinds) []byte {
			b = strconv.AppendInt(append(b, `<edge id="`...), int64(number), 10)
			return appendAll(b, `" source="`, source, `" target="`, target, `"><attvalues><attvalue for="0" value="`, kinds.first,
				`"/><attvalue for="1" value="`, kinds.all, "\"/></attvalues></edge>\n")
		},
	}
	return f.write(ctx, w, db)
}

// DOT writes the pages and edges views for Graphviz.
func DOT(ctx context.Context, w io.Writer, db store.Reader) error {
	quoter := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	f := graphFormat{
		head: "digraph crawl {\n",
		tail: "}\n",
		escape: func(s string) string {
			// Graphviz reads no string above 16 KB, but joins strings with "+".
			const longest = 4000
			var parts []string
			for s = safetext.Line(s); len(s) > longest; {
				cut := len(strings.ToValidUTF8(s[:longest], ""))
				parts, s = append(parts, quoter.Replace(s[:cut])), s[cut:]
			}
			return strings.Join(append(parts, quoter.Replace(s)), `" + "`)
		},
		node: func(b []byte, name string, attributes []attribute, values []string) []byte {
			b = appendAll(b, `  "`, name, `" [`)
			for i, value := range values {
				if value != "" {
					b = appendAll(b, attributes[i].name, `="`, value, `" `)
				}
			}
			return append(b[:len(b)-1], "];\n"...)
		},
		edge: func(b []byte, _ int, source, target string, kinds edgeKinds) []byte {
			return appendAll(b, `  "`, source, `" -> "`, target, `" [kind="`, kinds.first, `" kinds="`, kinds.all, "\"];\n")
		},
	}
	return f.write(ctx, w, db)
}
