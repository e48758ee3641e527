package report

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
)

// The limits of one sitemap file, from sitemaps.org.
const (
	sitemapURLs      = 50_000
	sitemapBytes     = 50 << 20
	sitemapURLLength = 2047
)

const sitemapSpace = ` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` + "\n"

// Errors of [Sitemap.Write].
var (
	ErrNoSitemapPages = errors.New("the crawl has no HTML pages with http or https URLs")
	ErrSitemapTooBig  = errors.New("a sitemap holds at most 50,000 URLs and 50 MiB")
)

// A Sitemap lists a crawl's own working HTML pages, less machinery and those that
// say noindex.
type Sitemap struct {
	// Base is the URL of the folder where the sitemap will be served, ending in
	// "/". The pages of a crawled folder are listed under it. If it is empty they
	// are left out, and parts are taken to be at the root of the first page's host.
	Base string
	// Part makes a file for one part of a sitemap that is too big, by calling
	// write, and returns its name as a URL path segment. It may be nil.
	Part func(number int, write func(io.Writer) error) (name string, err error)
}

// Write writes the sitemap, or the index of its parts. It returns how many
// pages were left out because their URLs are longer than a sitemap allows.
func (s Sitemap) Write(ctx context.Context, w io.Writer, db store.Reader) (tooLong int, err error) {
	folder, err := crawledFolder(ctx, db, s.Base != "")
	if err != nil {
		return 0, err
	}
	heedNoIndex, err := s.hasIndexablePage(ctx, db, folder)
	if err != nil {
		return 0, err
	}
	escape, base := xmlEscaper(), s.Base
	var entries iter.Seq[string] = func(yield func(string) bool) {
		var p store.Page
		for p, err = range db.Pages(ctx, store.OK) {
			url := strictURI(s.address(&p, folder))
			switch {
			case err != nil:
				return
			case url == "" || heedNoIndex && isNoIndex(&p):
			case len(url) > sitemapURLLength:
				tooLong++
			default:
				if base == "" {
					base = strings.Join(strings.SplitN(url, "/", 4)[:3], "/") + "/"
				}
				if !yield("<url><loc>" + escape(url) + "</loc>" + lastModified(&p) + "</url>\n") {
					return
				}
			}
		}
	}

	var index, part []string
	size := 0
	flush := func() error {
		if s.Part == nil {
			return ErrSitemapTooBig
		}
		name, err := s.Part(len(index)+1, func(w io.Writer) error { return writeSitemapFile(w, "urlset", part) })
		index = append(index, "<sitemap><loc>"+escape(strictURI(base+name))+"</loc></sitemap>\n")
		part, size = part[:0], 0
		return err
	}
	for entry := range entries {
		const frame = 200
		if len(part) == sitemapURLs || frame+size+len(entry) > sitemapBytes {
			if err := flush(); err != nil {
				return tooLong, err
			}
		}
		part, size = append(part, entry), size+len(entry)
	}
	switch {
	case err != nil:
		return tooLong, err
	case len(part) == 0:
		return tooLong, ErrNoSitemapPages
	case len(index) == 0:
		return tooLong, writeSitemapFile(w, "urlset", part)
	}
	if err := flush(); err != nil {
		return tooLong, err
	}
	return tooLong, writeSitemapFile(w, "sitemapindex", index)
}

// isNoIndex reports whether a page of a web site asks not to be indexed. A folder is listed whole.
func isNoIndex(p *store.Page) bool {
	return p.Traits&store.NoIndex != 0 && !strings.HasPrefix(p.URL, "file:")
}

// hasIndexablePage is false for a staging site, which says noindex throughout.
func (s Sitemap) hasIndexablePage(ctx context.Context, db store.Reader, folder string) (bool, error) {
	for p, err := range db.Pages(ctx, store.OK) {
		if err != nil || !isNoIndex(&p) && s.address(&p, folder) != "" {
			return err == nil, err
		}
	}
	return false, nil
}

// crawledFolder returns the URL of the folder that holds all local starts.
func crawledFolder(ctx context.Context, db store.Reader, needed bool) (folder string, err error) {
	if !needed {
		return "", nil
	}
	for p, err := range db.Pages(ctx) {
		if err != nil {
			return "", err
		}
		if p.Role&(store.Start|store.Listed) == 0 || !strings.HasPrefix(p.URL, "file:") {
			continue
		}
		if folder == "" {
			folder = p.URL
		}
		for !strings.HasSuffix(folder, "/") || !strings.HasPrefix(p.URL, folder) {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
		}
	}
	return folder, nil
}

// address returns the URL under which a page is listed, or "" if it is not.
func (s Sitemap) address(p *store.Page, folder string) string {
	if !graph.IsReal(p) || p.Traits&store.Followed == 0 || !format.Is(p.MediaType, format.WebPage) {
		return ""
	}
	if path, local := strings.CutPrefix(p.URL, folder); local && folder != "" {
		if path == "index.html" || strings.HasSuffix(path, "/index.html") {
			path = strings.TrimSuffix(path, "index.html")
		}
		return s.Base + path
	}
	if strings.HasPrefix(p.URL, "http://") || strings.HasPrefix(p.URL, "https://") {
		return p.URL
	}
	return ""
}

// notInURI matches what browsers allow in a path or query, and RFC 3986 does not.
// A sound escape is matched too, so as to be passed over.
var notInURI = regexp.MustCompile(`%[0-9A-Fa-f]{2}|[^\w.~!$&'()*+,;=:@/?-]`)

// strictURI escapes a URL as sitemaps.org asks. The brackets of an IPv6 host stay.
func strictURI(address string) string {
	parts := strings.SplitN(address, "/", 4)
	if len(parts) < 4 {
		return address
	}
	parts[3] = notInURI.ReplaceAllStringFunc(parts[3], func(found string) string {
		if len(found) == len("%00") && found[0] == '%' {
			return found
		}
		return url.PathEscape(found)
	})
	return strings.Join(parts, "/")
}

func lastModified(p *store.Page) string {
	when, err := http.ParseTime(p.LastModified)
	if err != nil {
		return ""
	}
	return "<lastmod>" + when.UTC().Format(time.RFC3339) + "</lastmod>"
}

func writeSitemapFile(w io.Writer, root string, entries []string) error {
	out := bufio.NewWriterSize(w, exportBuffer)
	fmt.Fprint(out, xmlHeader, "<", root, sitemapSpace)
	for _, entry := range entries {
		fmt.Fprint(out, entry)
	}
	fmt.Fprint(out, "</", root, ">\n")
	return out.Flush()
}
