package report

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/testkit/storetest"
	"github.com/wend/wend/internal/text/safetext"
)

// A heldCrawl is pages, of which the first links to itself. Unlike a database,
// it is quick enough to fuzz with.
type heldCrawl struct {
	store.Reader
	pages []store.Page
	link  store.Link
}

func yieldAll[T any](items ...T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

func (c *heldCrawl) Pages(context.Context, ...store.State) iter.Seq2[store.Page, error] {
	return yieldAll(c.pages...)
}

func (c *heldCrawl) Edges(context.Context) iter.Seq2[store.Edges, error] {
	return yieldAll(store.Edges{Targets: []store.Edge{{Kinds: 1 << store.KindAnchor}}})
}

func (c *heldCrawl) Contents(context.Context, ...store.ID) iter.Seq2[store.Content, error] {
	return yieldAll(store.Content{Links: []store.Link{c.link}})
}

// exportText exports a crawl in which a stranger's text is in every field.
func exportText(t *testing.T, export Exporter, text string) string {
	t.Helper()
	db := &heldCrawl{pages: []store.Page{{URL: text, Title: text, Reason: text}}, link: store.Link{Fragment: text, Text: text}}
	var out strings.Builder
	if err := export(t.Context(), &out, db); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func fuzzText(f *testing.F, test func(t *testing.T, text string)) {
	for _, text := range []string{
		`=1+1`, `-"a",b`, "a\r\nb\x00\x1b", `]]><a b='c'>&amp;`, "\xff\ufffe\uffff", `\`, `\"]; x -> y`, "é😀", "a" + strings.Repeat(`é\"`, 6000),
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text != "" {
			test(t, text)
		}
	})
}

func FuzzXML(f *testing.F) {
	type network struct {
		Node struct {
			ID string `xml:"id,attr"`
		}
		Edge struct {
			Source string `xml:"source,attr"`
			Target string `xml:"target,attr"`
		}
	}
	fuzzText(f, func(t *testing.T, text string) {
		want := strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`).Replace(safetext.Line(text))
		for _, export := range []Exporter{GraphML, GEXF} {
			var g network
			d := xml.NewDecoder(strings.NewReader(exportText(t, export, text)))
			token, err := d.Token()
			for ; err == nil; token, err = d.Token() {
				if e, ok := token.(xml.StartElement); ok {
					if into := map[string]any{"node": &g.Node, "edge": &g.Edge}[e.Name.Local]; into != nil {
						_ = d.DecodeElement(into, &e) // the next Token repeats its error
					}
				}
			}
			if !errors.Is(err, io.EOF) || g.Node.ID != want || g.Edge.Source != want || g.Edge.Target != want {
				t.Errorf("read %q, %v; want %q", g, err, want)
			}
		}
	})
}

func FuzzCSV(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string) {
		want := safetext.Line(text)
		if strings.IndexAny(want, "=+-@") == 0 {
			want = "'" + want
		}
		for _, c := range []struct {
			export  Exporter
			columns []int
		}{{PagesCSV, []int{0, 3, 6}}, {LinksCSV, []int{0, 1, 2, 4}}} {
			rows, err := csv.NewReader(strings.NewReader(exportText(t, c.export, text))).ReadAll()
			if err != nil || len(rows) != 2 {
				t.Fatalf("read %q, %v", rows, err)
			}
			for _, i := range c.columns {
				storetest.Equal(t, rows[0][i], rows[1][i], want)
			}
		}
	})
}

func FuzzJSONLines(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string) {
		var got struct {
			Title string
			Links []linkRow
		}
		line := exportText(t, JSONLines, text)
		if err := json.Unmarshal([]byte(line), &got); err != nil || strings.Count(line, "\n") != 1 || !utf8.ValidString(line) {
			t.Fatalf("%q: %v", line, err)
		}
		text = strings.ReplaceAll(text, "\x00", "\ufffd") // as in the database
		if utf8.ValidString(text) {
			storetest.Equal(t, "title", got.Title, text)
			storetest.Equal(t, "links", got.Links, []linkRow{{Target: text, Fragment: text, Kind: "anchor", Text: text}})
		}
	})
}

func FuzzDOT(f *testing.F) {
	const piece = `"(?:[^"\\\n]|\\["\\])*"`
	const quoted = piece + `(?: \+ ` + piece + `)*`
	whole := regexp.MustCompile(`^digraph crawl \{\n  (` + quoted + `) \[(?:\w+=` + quoted + ` ?)+\];\n  ` +
		quoted + ` -> ` + quoted + ` \[kind="anchor" kinds="anchor"\];\n\}\n$`)
	pieces, unescape := regexp.MustCompile(piece), strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	fuzzText(f, func(t *testing.T, text string) {
		out := exportText(t, DOT, text)
		m := whole.FindStringSubmatch(out)
		if m == nil || !utf8.ValidString(out) {
			t.Fatalf("not one node and one edge: %q", out)
		}
		name := ""
		for _, p := range pieces.FindAllString(m[1], -1) {
			name += unescape.Replace(p[1 : len(p)-1])
			if len(p) > 16_000 {
				t.Errorf("a string of %d bytes is too long for Graphviz", len(p))
			}
		}
		storetest.Equal(t, "name", name, safetext.Line(text))
	})
}

func TestLargeSitemapIsSplit(t *testing.T) {
	db := &heldCrawl{}
	for n := range sitemapURLs + 2 {
		db.pages = append(db.pages, store.Page{URL: fmt.Sprint("https://a.test/", n), MediaType: "text/html", Traits: store.Followed})
	}
	db.pages[0].URL += strings.Repeat("0", sitemapURLLength)
	if _, err := (Sitemap{}).Write(t.Context(), io.Discard, db); !errors.Is(err, ErrSitemapTooBig) {
		t.Errorf("without files for its parts: %v", err)
	}
	var sizes []int
	var index strings.Builder
	tooLong, err := Sitemap{Part: func(number int, write func(io.Writer) error) (string, error) {
		var part strings.Builder
		err := write(&part)
		sizes = append(sizes, strings.Count(part.String(), "<url>"))
		return fmt.Sprint("part", number), err
	}}.Write(t.Context(), &index, db)
	if err != nil || tooLong != 1 {
		t.Fatalf("%d left out, %v", tooLong, err)
	}
	var got struct {
		Parts []string `xml:"sitemap>loc"`
	}
	storetest.Equal(t, "error", xml.Unmarshal([]byte(index.String()), &got), nil)
	storetest.Equal(t, "index", got.Parts, []string{"https://a.test/part1", "https://a.test/part2"})
	storetest.Equal(t, "sizes", sizes, []int{sitemapURLs, 1})
}
