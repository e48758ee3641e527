package graphfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/internal/atlas/graph"
)

// describe spells a graph: "a>b:2" is a link with its weight, "a-b" an undirected
// one, "a=A" a label, and "a" a node that has neither.
func describe(g *graph.Graph) string {
	var parts []string
	in := g.Links.Reverse()
	for from, page := range g.Pages {
		if page.Title != "" {
			parts = append(parts, page.URL+"="+page.Title)
		} else if len(g.Links.Of(from))+len(in.Of(from)) == 0 {
			parts = append(parts, page.URL)
		}
		for _, to := range g.Links.Of(from) {
			part := page.URL + ">" + g.Pages[to].URL
			if g.Undirected {
				part = page.URL + "-" + g.Pages[to].URL
			}
			if g.Weights != nil {
				part += fmt.Sprint(":", g.Weights[g.Links.Index(from, int(to))])
			}
			if !g.Undirected || from < int(to) {
				parts = append(parts, part)
			}
		}
	}
	return strings.Join(parts, " | ")
}

// An example is a file, its graph, and a part of its warning if it has one.
type example struct{ file, want, warning string }

func checkExamples(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		g, warnings, err := Read(strings.NewReader(e.file), name)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if got := describe(g); got != e.want {
			t.Errorf("%s: got %s, want %s", name, got, e.want)
		}
		if got := strings.Join(warnings, "\n"); !strings.Contains(got, e.warning) || e.warning == "" && got != "" {
			t.Errorf("%s: warned %q, want %q", name, got, e.warning)
		}
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // a buffer does not fail
	_ = w.Close()
	return packed.String()
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestRefusals(t *testing.T) {
	for file, want := range map[string]string{
		"":                                  "empty",
		"# nothing\n\n":                     "only comments",
		"source,target\n":                   "no nodes",
		"apple\npear\nplum\n":               "one column",
		"Name\nAda Lovelace\nAlan Turing\n": "one column",
		"who,age,city\nAda,36,London\nAlan,41,Wilmslow\n":                              "name its columns source and target",
		"Id,Label\n1,Ada\n2,Ada\n":                                                     "a table of nodes",
		"Id,Label\na,a\nb,b\n":                                                         "a table of nodes",
		",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n":                                          "adjacency matrix",
		"1 2 3 4 5\n2 3 4\n3 4\n4\n":                                                   "adjacency list",
		strings.Repeat("It was late, and the engine had stopped again.\n", 9):          "prose",
		"milk\nbrown bread\neggs\nolive oil\ntea\n":                                    "one column",
		"We went from Oslo to Rome by train.\nIt took us three days.\nNobody slept.\n": "prose",
		"This is not a graph.\n":                                                       "prose",
		"Dear Ada,\n\nThank you, as ever, for the notes on the engine.\nI read them twice, and then once more.\n": "prose",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR":            "a picture",
		"SQLite format 3\x00\x10\x00":                    "SQLite",
		"PK\x03\x04\x14\x00":                             "ZIP",
		"%PDF-1.7\n1 0 obj\n":                            "PDF",
		"<!DOCTYPE html>\n<title>a b</title>":            "HTML",
		`{"nodes": [], "links": []}`:                     "JSON",
		"[[1, 2], [2, 3]]":                               "JSON",
		"digraph g {\na -> b\n}":                         "DOT",
		"graph [\n node [ id 1 ]\n]":                     "GML",
		"*Vertices 2\n1 a\n2 b\n":                        "Pajek",
		`<svg xmlns="x"/>`:                               "root is <svg>",
		"<graphml><graph><node id='a'/>":                 "cut short",
		"<graphml><graph/></graphml>":                    "no nodes",
		"<gexf>\n<edge source='a'/></gexf>":              "line 2: an edge lacks",
		"<gexf>" + strings.Repeat("<a>", 300):            "nested",
		`<!DOCTYPE graphml [<!ENTITY a "b">]><graphml/>`: "entities",
		"source,target,weight\na,b,heavy\n":              `line 2: the weight "heavy"`,
		"source,target\nSmith, J.,Doe\n":                 "line 2: it has 3 cells, not 2",
		"a b\nb c\nc a\nNew York a\n":                    "line 4",
		gzipped("a b\nb c\n")[:20]:                       "gzip data is damaged",
		strings.Repeat("a", blockSize+1):                 "longer than 1 MB",
	} {
		if _, _, err := Read(strings.NewReader(file), "file"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", file, err, want)
		}
	}
}

func TestSizeIsCheckedBeforeParsing(t *testing.T) {
	text := strings.Repeat("a b\n", 10_000)
	path := filepath.Join(t.TempDir(), "edges")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for name, r := range map[string]io.Reader{"file": file, "gzip": strings.NewReader(gzipped(text))} {
		if _, err := unpack(r, 20_000); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	stream, err := unpack(strings.NewReader(text), 20_000)
	if err != nil {
		t.Fatal(err)
	}
	if err := readText(stream, newBuilder()); err == nil {
		t.Error("stream: no error")
	}
}

// fuzz checks that whatever is read keeps the promises of a graph.
func fuzz(f *testing.F, examples map[string]example) {
	for _, e := range examples {
		f.Add(e.file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		g, _, err := Read(strings.NewReader(file), "file")
		if err != nil {
			return
		}
		for i, page := range g.Pages {
			if page.URL == "" || i > 0 && g.Pages[i-1].URL >= page.URL {
				t.Fatalf("the name %q is empty or out of order", page.URL)
			}
			for _, to := range g.Links.Of(i) {
				if g.Undirected && !g.Links.Has(int(to), i) {
					t.Fatalf("an undirected link of %q runs one way", page.URL)
				}
			}
		}
		unusable := slices.ContainsFunc(g.Weights, func(w float32) bool { return !(w > 0 && w <= heaviest) })
		if g.Links.Pages() != len(g.Pages) || g.Weights != nil && len(g.Weights) != g.Links.Count() || unusable {
			t.Fatalf("%d pages, %d links, weights %v", len(g.Pages), g.Links.Count(), g.Weights)
		}
	})
}

func BenchmarkEdgeList(b *testing.B) {
	const nodes = 100_000
	random := rand.New(rand.NewPCG(1, 2))
	var file []byte
	for i := range 10 * nodes {
		file = fmt.Appendf(file, "node%d,node%d,%d\n", i/10, random.IntN(nodes), 1+i%9)
	}
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		if _, _, err := Read(bytes.NewReader(file), "file"); err != nil {
			b.Fatal(err)
		}
	}
}
