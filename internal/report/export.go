package report

import (
	"bufio"
	"context"
	"encoding/csv"
	"io"
	"strconv"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/safetext"
)

// An Exporter streams a crawl in one format.
type Exporter func(ctx context.Context, w io.Writer, db store.Reader) error

const exportBuffer = 64 << 10

// An attribute is a column of the pages view. Its value is "" where that is NULL.
type attribute struct {
	name    string
	numeric bool
	value   func(*store.Page) string
}

func pageAttributes() []attribute {
	return []attribute{
		{"url", false, func(p *store.Page) string { return p.URL }},
		{"state", false, func(p *store.Page) string { return p.State.String() }},
		{"code", true, func(p *store.Page) string { return blankIfZero(p.Code) }},
		{"reason", false, func(p *store.Page) string { return p.Reason }},
		{"media_type", false, func(p *store.Page) string { return p.MediaType }},
		{"size", true, func(p *store.Page) string {
			if p.Size < 0 {
				return ""
			}
			return strconv.FormatInt(p.Size, 10)
		}},
		{"title", false, func(p *store.Page) string { return p.Title }},
		{"depth", true, func(p *store.Page) string {
			if p.Depth == store.Unlinked {
				return ""
			}
			return strconv.Itoa(p.Depth)
		}},
		{"seq", true, func(p *store.Page) string { return blankIfZero(p.Seq) }},
		{"redirect", false, func(p *store.Page) string { return p.Redirect }},
		{"fetched_at", false, func(p *store.Page) string {
			if p.FetchedAt.IsZero() {
				return ""
			}
			return p.FetchedAt.UTC().Format("2006-01-02T15:04:05.000Z")
		}},
	}
}

// cell makes a stranger's text safe for a spreadsheet and a terminal.
func cell(s string) string { return safetext.Cell(safetext.Line(s)) }

// PagesCSV writes the pages view.
func PagesCSV(ctx context.Context, w io.Writer, db store.Reader) error {
	out := csv.NewWriter(bufio.NewWriterSize(w, exportBuffer))
	attributes := pageAttributes()
	record := make([]string, len(attributes))
	for i, a := range attributes {
		record[i] = a.name
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for p, err := range db.Pages(ctx) {
		if err != nil {
			return err
		}
		for i, a := range attributes {
			record[i] = cell(a.value(&p))
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// eachLinkedPage visits the pages by URL. It gives visit the URL of each link's
// target as quote made it, which is once for each page.
func eachLinkedPage(ctx context.Context, db store.Reader, quote func(string) string, visit func(p *linkedPage, targets []string) error) error {
	var list urlList
	g, err := readNodes(ctx, db, func(p *store.Page) error {
		list.add(quote(p.URL))
		return nil
	})
	if err != nil {
		return err
	}
	var targets []string
	for p, err := range withLinks(ctx, db, db.Pages(ctx)) {
		if err != nil {
			return err
		}
		targets = targets[:0]
		for i := range p.links {
			n, found := g.nodes[p.links[i].Target]
			if !found {
				return errDangling
			}
			targets = append(targets, list.urls[n])
		}
		if err := visit(p, targets); err != nil {
			return err
		}
	}
	return nil
}

// LinksCSV writes the links view.
func LinksCSV(ctx context.Context, w io.Writer, db store.Reader) error {
	out := csv.NewWriter(bufio.NewWriterSize(w, exportBuffer))
	if err := out.Write([]string{"source", "target", "fragment", "kind", "text", "line", "col"}); err != nil {
		return err
	}
	err := eachLinkedPage(ctx, db, cell, func(p *linkedPage, targets []string) error {
		source := cell(p.URL)
		for i, l := range p.links {
			record := []string{source, targets[i], cell(l.Fragment), l.Kind.String(), cell(l.Text), blankIfZero(l.Line), blankIfZero(l.Column)}
			if err := out.Write(record); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// JSONLines writes each row of the pages view with its rows of the links view.
// It builds the JSON itself, as reflection would take most of the time.
func JSONLines(ctx context.Context, w io.Writer, db store.Reader) error {
	out := bufio.NewWriterSize(w, exportBuffer)
	attributes := pageAttributes()
	quote := func(s string) string { return string(store.AppendString(nil, s)) }
	var line []byte
	err := eachLinkedPage(ctx, db, quote, func(p *linkedPage, targets []string) error {
		line = append(line[:0], '{')
		for _, a := range attributes {
			value := a.value(&p.Page)
			if value == "" {
				continue
			}
			line = append(store.AppendString(line, a.name), ':')
			if a.numeric {
				line = append(line, value...)
			} else {
				line = store.AppendString(line, value)
			}
			line = append(line, ',')
		}
		line = append(line, `"links":[`...)
		for i := range p.links {
			if i > 0 {
				line = append(line, ',')
			}
			line = appendLink(line, targets[i], &p.links[i])
		}
		line = append(line, "]}\n"...)
		_, err := out.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func appendLink(b []byte, quotedTarget string, l *store.Link) []byte {
	b = append(append(b, `{"target":`...), quotedTarget...)
	if l.Fragment != "" {
		b = store.AppendString(append(b, `,"fragment":`...), l.Fragment)
	}
	b = store.AppendString(append(b, `,"kind":`...), l.Kind.String())
	b = store.AppendString(append(b, `,"text":`...), l.Text)
	if l.Line > 0 {
		b = strconv.AppendInt(append(b, `,"line":`...), int64(l.Line), 10)
		b = strconv.AppendInt(append(b, `,"col":`...), int64(l.Column), 10)
	}
	if l.Place != "" {
		b = store.AppendString(append(b, `,"place":`...), l.Place)
	}
	return append(b, '}')
}
