// Package mirror makes of a crawl and its archive a folder that opens from disk.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/format/jsimport"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// maxRewritten is the size of the largest document whose links are rewritten.
const maxRewritten = 64 << 20

// ErrEmpty means that the archive holds none of the crawl's pages.
var ErrEmpty = errors.New("the archive holds none of the crawl's pages")

// A Result says what has been written.
type Result struct {
	Files int
	// Flaws name the files that are not whole, or not rewritten, and say why.
	Flaws []string
}

// A page is a row of the crawl.
type page struct {
	id         store.ID
	url        weburl.URL
	mediaType  string
	redirect   string
	fragment   string // that its redirect names
	isRendered bool
	hash       uint64 // of its body, or 0
	twin       *page  // the copy that stands for it, or nil
	name       string // in the folder, with slashes; "" if it is not copied
}

type mirror struct {
	archive *archive.Archive
	root    *os.Root
	byURL   map[string]*page
	byID    map[store.ID]*page

	mu    sync.Mutex // guards the rest
	db    store.Reader
	flaws []string
}

// Write fills a folder, which must be empty. No file is written outside it.
func Write(ctx context.Context, root *os.Root, db store.Reader, a *archive.Archive) (Result, error) {
	m := &mirror{archive: a, root: root, db: db, byURL: map[string]*page{}, byID: map[store.ID]*page{}}
	copied, starts, err := m.choose(ctx)
	if err != nil {
		return Result{}, err
	}
	if len(copied) == 0 {
		return Result{}, ErrEmpty
	}
	front := copied[0]
	if len(starts) > 0 {
		front = starts[0]
	}
	copied = withoutTwins(copied, front)
	assignNames(copied, front)
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range copied {
		if working.Err() == nil {
			group.Go(func() error { return m.copy(working, p) })
		}
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return Result{}, err
	}
	if front.name != frontName {
		err = root.WriteFile(frontName, contentsPage(copied), 0o666)
	}
	return Result{Files: len(copied), Flaws: m.flaws}, err
}

func (m *mirror) noteFlaw(p *page, why string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.flaws = append(m.flaws, fmt.Sprintf("%s: %s", p.name, why))
}

func (m *mirror) copy(ctx context.Context, p *page) (err error) {
	if err := m.root.MkdirAll(filepath.FromSlash(path.Dir(p.name)), 0o777); err != nil {
		return err
	}
	out, err := m.root.OpenFile(filepath.FromSlash(p.name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, out.Close()) }()
	resp, err := m.archive.Body(ctx, fetch.Request{URL: p.url, Uncompressed: !isRewritten(p.mediaType)})
	if err != nil {
		m.noteFlaw(p, policy.ErrorReason(err))
		return ctx.Err()
	}
	defer resp.Body.Close()
	body := &forgivingReader{from: resp.Body}
	if isRewritten(p.mediaType) || becomesPage(p.mediaType) {
		content, _ := io.ReadAll(io.LimitReader(body, maxRewritten+1)) // the reader keeps its error
		if len(content) > maxRewritten {
			m.noteFlaw(p, "over 64 MiB, so its links are as they were")
		} else if content, err = m.convert(ctx, p, content, resp); err != nil {
			return err
		}
		if _, err := out.Write(content); err != nil {
			return err
		}
	}
	_, err = io.Copy(out, body)
	if body.err != nil && !errors.Is(body.err, io.EOF) {
		m.noteFlaw(p, "not whole: "+policy.ErrorReason(body.err))
	}
	return cmp.Or(err, ctx.Err())
}

// A forgivingReader ends where its source fails, since a part is worth keeping.
type forgivingReader struct {
	from io.Reader
	err  error
}

func (r *forgivingReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.from.Read(p)
	}
	if r.err != nil {
		err = io.EOF
	}
	return n, err
}

func isRewritten(mediaType string) bool {
	return format.Is(mediaType, format.WebPage) || mediaType == format.CSS || mediaType == format.SVG || format.Canonical(mediaType) == format.JavaScript
}

func (m *mirror) convert(ctx context.Context, p *page, content []byte, resp *fetch.Response) ([]byte, error) {
	doc, _ := links.Parse(content, p.url, format.Join(p.mediaType, resp.Charset)) // it holds what came before an error, and nothing of a script
	doc.Base = cmp.Or(doc.Base, p.url)
	d := &document{mirror: m, ctx: ctx, page: p, Document: doc}
	if becomesPage(p.mediaType) {
		return d.asPage(content), d.err
	}
	edits := d.linkEdits()
	for _, module := range jsimport.In(content, p.mediaType) {
		if ref, changed := d.localRef(links.Link{Ref: module.Ref}); changed {
			if !strings.Contains(ref, "://") && !strings.HasPrefix(ref, "../") {
				ref = "./" + ref // or it would be a package's name
			}
			edits = append(edits, edit{module.Start, module.End, []byte(strings.NewReplacer("'", "%27", "`", "%60", "${", "$%7B").Replace(ref))})
		}
	}
	if format.Is(p.mediaType, format.WebPage) || p.mediaType == format.SVG {
		edits = append(edits, tagEditsInAnyEncoding(content, path.Base(p.name))...)
	}
	return splice(content, edits), d.err
}
