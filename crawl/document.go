package crawl

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// sniffSize is how much of a body tells its format.
const sniffSize = 1024

// read downloads a good response if it is a document, and concludes the visit.
func (w *visitor) read(ctx context.Context, v *visit, resp *fetch.Response) error {
	if isVague(v, resp.MediaType) {
		if err := w.body.fill(ctx, w.budget, resp.Body, resp.Size, min(sniffSize, w.MaxBody)); err != nil {
			return err
		}
	}
	readAs := w.readsAs(v, resp.MediaType, w.body.bytes)
	if readAs != "" {
		if err := w.body.fill(ctx, w.budget, resp.Body, resp.Size, min(w.MaxBody, math.MaxInt64-1)+1); err != nil {
			return err
		}
	}
	page := v.conclude(verdict{state: store.OK})
	page.Code, page.MediaType, page.Size = resp.Code, shortText(resp.MediaType), resp.Size
	page.ETag, page.LastModified = store.Text(resp.ETag), store.Text(resp.LastModified)
	if readAs == "" {
		return nil
	}
	if page.MediaType == "" {
		page.MediaType = readAs
	}
	content := w.body.bytes
	whole := int64(len(content)) <= w.MaxBody
	if whole {
		page.Size, page.Hash = int64(len(content)), xxh3.Hash(content)
	} else {
		// An endless page is not worth all the memory that its links would take.
		// And a link that is cut in two would be another link.
		content = content[:bytes.LastIndexAny(content[:min(w.MaxBody, mediumBody)], ">\n")+1]
	}
	contentType := readAs
	if resp.Charset != "" {
		contentType += "; charset=" + resp.Charset
	}
	from := source{url: v.url, built: format.Is(readAs, format.Built)}
	err := w.document.Parse(content, w.deployedAt(v.url), contentType)
	if v.job.Role&store.Sitemap != 0 && isSitemapIndex(content) {
		from.role = store.Sitemap
	}

	var doubt string
	switch {
	case !whole:
		doubt = cutOff("body", "larger than %s", byteCount(w.MaxBody))
	case w.document.Truncated:
		doubt = "too many links to record them all"
	case err != nil && v.job.Role&store.Start != 0:
		doubt = "cannot be read: " + shortText(err.Error())
	case v.how == follow && isWeb(v.url) && leadsDown(&w.document):
		if doubt = w.traps.echo(v.url, page.Hash); doubt != "" {
			v.how = confirm
		}
	}
	w.record(v, &from, &w.document)
	if doubt != "" {
		page.State, page.Reason, page.ETag, page.LastModified = store.Unverified, doubt, "", ""
		page.Traits &^= store.HasAnchors
	}
	return nil
}

func (w *visitor) record(v *visit, from *source, doc *links.Document) {
	result, page := &v.result, &v.result.Page
	page.Title, result.Anchors = strings.Clone(store.Text(doc.Title)), w.extractor.anchors(doc.Anchors)
	if doc.HasAnchors {
		page.Traits |= store.HasAnchors
	}
	if doc.Shell {
		page.Traits |= store.Shell
	}
	if v.how == follow {
		page.Traits |= store.Followed
		result.Targets, result.Links = w.extractor.targets(w.rules, from, doc), len(doc.Links)
	}
}

// readFolder makes a page of a start that has no index, with a link to each of
// its documents. Walking a folder is not subject to the timeout.
func (w *visitor) readFolder(v *visit, f *folder) error {
	documents, err := w.local.documents(w.work, f)
	if err != nil {
		return err
	}
	doc := links.Document{Base: f.url, Title: filepath.Base(f.path)}
	for _, u := range documents {
		name := weburl.Unescape(strings.TrimPrefix(u.String(), f.url.String()))
		doc.Links = append(doc.Links, links.Link{Ref: u.String(), Text: name, Kind: links.Meta})
	}
	v.conclude(verdict{state: store.OK}).MediaType = format.Folder
	w.record(v, &source{url: v.url}, &doc)
	return nil
}

// isVague reports whether the body may tell more than the declared type does.
// What the user named, and a sitemap, are read however they are served.
func isVague(v *visit, declared string) bool {
	return declared == "" || format.Is(declared, format.Vague) && v.job.Role&(store.Start|store.Sitemap) != 0
}

// readsAs returns the format in which a resource is parsed, or "" if it is only
// confirmed. Head is the start of its body, or nil.
func (w *visitor) readsAs(v *visit, declared string, head []byte) string {
	readAs := declared
	if isVague(v, declared) {
		named := v.job.Role&(store.Start|store.Sitemap) != 0
		switch detected := links.Detect(weburl.Unescape(v.url.Path()), head); {
		case detected != "" && (named || !format.Is(detected, format.PlainData) || !isLocal(v.url)):
			readAs = detected
		case v.job.Role&store.Sitemap != 0 && bytes.HasPrefix(head, gzipMagic):
			readAs = format.Gzip
		}
	}
	if !w.isDocument(v.url, v.job.Role, v.how, readAs) {
		return ""
	}
	return readAs
}

// isDocument reports whether a resource of a type is worth downloading.
func (r *rules) isDocument(u weburl.URL, role store.Role, how treatment, mediaType string) bool {
	switch {
	case !links.Supported(mediaType):
		return false
	case how == confirm:
		return format.Is(mediaType, format.Anchored)
	case role&(store.Start|store.Sitemap) != 0:
		return true
	case format.Canonical(mediaType) == format.Gzip:
		return links.Detect(u.Path(), nil) != ""
	case isLocal(u) && mediaType == format.Listing:
		return false // the folder's documents are listed anyway
	case isLocal(u) && format.Is(mediaType, format.PlainData):
		f := r.local.folderOf(u)
		return f != nil && !f.built
	}
	return !isWeb(u) || !format.Is(mediaType, format.PlainData)
}

var gzipMagic = []byte{0x1f, 0x8b}

func isSitemapIndex(content []byte) bool {
	const searched = 4 * sniffSize
	if unpacked, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		content, _ = io.ReadAll(io.LimitReader(unpacked, searched)) // the parser reports a damaged file
	}
	return bytes.Contains(content[:min(len(content), searched)], []byte("sitemapindex"))
}

func byteCount(n int64) string {
	if n%(1<<20) == 0 {
		return strconv.FormatInt(n>>20, 10) + " MiB"
	}
	return strconv.FormatInt(n, 10) + " bytes"
}
