// Package report answers questions about a crawl, exports its graph and
// compares two crawls.
//
// Output is in an order that does not depend on how the crawl was timed. Memory
// holds at most four bytes an edge and the URL of each page; all else streams.
package report

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/safetext"
)

// A Report writes answers about one crawl, as tables or as JSON Lines. Methods
// that write rows return how many they wrote.
type Report struct {
	DB   store.Reader
	Out  io.Writer
	JSON bool
	// Limit is the most rows that are written; 0 is no limit.
	Limit int
}

// A row is one line of an answer. Its JSON form is the value itself.
type row interface{ cells() []string }

// A column's heading starts with ">" if the column is aligned to the right.
type column string

const (
	// sampleRows is how many rows decide the widths, so that a table streams.
	sampleRows = 1000
	// widest is the longest cell that a whole column makes room for.
	widest = 90
)

// A table writes rows. Its first error is kept for close.
type table struct {
	out     *bufio.Writer
	json    *json.Encoder // nil for text
	columns []column
	widths  []int // nil until the sample is written
	sample  [][]string
	rows    int
	limit   int
	err     error
}

func (r Report) table(columns ...column) *table {
	t := &table{out: bufio.NewWriter(r.Out), columns: columns, limit: r.Limit}
	if r.JSON {
		t.json = jsonEncoder(t.out)
	}
	return t
}

func jsonEncoder(w io.Writer) *json.Encoder {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	return e
}

// add writes a row, and reports whether more are wanted.
func (t *table) add(r row) bool {
	t.rows++
	switch {
	case t.json != nil:
		t.err = t.json.Encode(r)
	case t.widths != nil:
		t.line(safeCells(r))
	default:
		t.sample = append(t.sample, safeCells(r))
		if len(t.sample) == sampleRows {
			t.writeSample()
		}
	}
	return t.err == nil && t.rows != t.limit
}

func safeCells(r row) []string {
	cells := r.cells()
	for i, cell := range cells {
		cells[i] = safetext.Line(cell)
	}
	return cells
}

func (t *table) writeSample() {
	var headings []string
	for _, c := range t.columns {
		headings = append(headings, strings.TrimPrefix(string(c), ">"))
	}
	lines := slices.Insert(t.sample, 0, headings)
	t.widths, t.sample = make([]int, len(headings)), nil
	for _, cells := range lines {
		for i, cell := range cells {
			if width := utf8.RuneCountInString(cell); width <= widest {
				t.widths[i] = max(t.widths[i], width)
			}
		}
	}
	for _, cells := range lines {
		t.line(cells)
	}
}

func (t *table) line(cells []string) {
	var b strings.Builder
	for i, cell := range cells {
		padding := strings.Repeat(" ", max(0, t.widths[i]-utf8.RuneCountInString(cell)))
		if t.columns[i][0] == '>' {
			b.WriteString(padding + cell + "  ")
		} else {
			b.WriteString(cell + padding + "  ")
		}
	}
	_, t.err = t.out.WriteString(strings.TrimRight(b.String(), " ") + "\n")
}

func (t *table) close() (int, error) {
	if len(t.sample) > 0 {
		t.writeSample()
	}
	if t.err != nil {
		return t.rows, t.err
	}
	return t.rows, t.out.Flush()
}

// blankIfZero shows a number whose zero means that there is none.
func blankIfZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// pagesIn yields the pages of a set, by URL.
func pagesIn[T any](ctx context.Context, db store.Reader, set map[store.ID]T) iter.Seq2[store.Page, error] {
	const fewerThanScan = 10_000
	return func(yield func(store.Page, error) bool) {
		if len(set) > fewerThanScan {
			for p, err := range db.Pages(ctx) {
				if _, wanted := set[p.ID]; (err != nil || wanted) && !yield(p, err) {
					return
				}
			}
			return
		}
		pages := make([]store.Page, 0, len(set))
		for id := range set {
			p, err := db.PageByID(ctx, id)
			if err != nil {
				yield(p, err)
				return
			}
			pages = append(pages, p)
		}
		slices.SortFunc(pages, func(a, b store.Page) int { return strings.Compare(a.URL, b.URL) })
		for _, p := range pages {
			if !yield(p, nil) {
				return
			}
		}
	}
}

// A linkedPage is a page with its links.
type linkedPage struct {
	store.Page
	links []store.Link
}

// withLinks gives each page its links, keeping the pages' order. It asks for
// many at once, because a database may be far away.
func withLinks(ctx context.Context, db store.Reader, pages iter.Seq2[store.Page, error]) iter.Seq2[*linkedPage, error] {
	const batchSize = 256
	return func(yield func(*linkedPage, error) bool) {
		var batch []linkedPage
		flush := func() bool {
			for rest := batch; len(rest) > 0; {
				n, err := fillLinks(ctx, db, rest)
				if err != nil {
					yield(nil, err)
					return false
				}
				for i := range n {
					if !yield(&rest[i], nil) {
						return false
					}
					rest[i].links = nil
				}
				rest = rest[n:]
			}
			batch = batch[:0]
			return true
		}
		for p, err := range pages {
			if err != nil {
				yield(nil, err)
				return
			}
			batch = append(batch, linkedPage{Page: p})
			if len(batch) == batchSize && !flush() {
				return
			}
		}
		flush()
	}
}

// fillLinks reads the links of the first n pages: all of them, or fewer if
// their links would take too much memory.
func fillLinks(ctx context.Context, db store.Reader, pages []linkedPage) (n int, err error) {
	const mostLinks = 200_000
	ids := make([]store.ID, len(pages))
	for i := range pages {
		ids[i], pages[i].links = pages[i].ID, nil
	}
	held := 0
	for c, err := range db.Contents(ctx, ids...) {
		if err != nil {
			return 0, err
		}
		pages[slices.Index(ids, c.Source)].links = c.Links
		held += len(c.Links)
		if held > mostLinks && len(pages) > 1 {
			break
		}
	}
	if held <= mostLinks || len(pages) == 1 {
		return len(pages), nil
	}
	for i := range pages {
		pages[i].links = nil
	}
	return fillLinks(ctx, db, pages[:len(pages)/2])
}
