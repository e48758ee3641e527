package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wend/wend/internal/archive/warc"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// This file writes WACZ 1.1.1 (https://specs.webrecorder.net/wacz/1.1.1/).

const pagesName = "pages/pages.jsonl"

// A packager writes a package's members, and lists them.
type packager struct {
	ctx       context.Context
	zip       *zip.Writer
	created   time.Time
	resources []resource
}

type resource struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Bytes int64  `json:"bytes"`
}

// A listedPage is a line of the list of pages.
type listedPage struct {
	ID    string `json:"id"`
	URL   string `json:"url"`
	Time  string `json:"ts"`
	Title string `json:"title,omitempty"`
	Seed  bool   `json:"seed,omitempty"`
}

// WriteWACZ packages the archive for replay. Its list of pages is the crawl's real ones.
func (a *Archive) WriteWACZ(ctx context.Context, w io.Writer, db store.Reader) error {
	pages, err := a.listPages(ctx, db)
	if err != nil {
		return err
	}
	p := packager{ctx: ctx, zip: zip.NewWriter(w), created: time.Now().UTC()}
	var index []string
	for i, s := range a.sources {
		name := memberName(s, i)
		whole := &source{SectionReader: io.NewSectionReader(s, 0, s.whole)}
		if err := scan(ctx, whole, func(r *record) { index = appendIndexLine(index, r, name) }); err != nil {
			return err
		}
		if err := p.add("archive/"+name, whole.SectionReader); err != nil {
			return err
		}
	}
	slices.Sort(index)
	list := jsonLine(map[string]string{"format": "json-pages-1.0", "id": "pages", "title": "All Pages"})
	for _, page := range pages {
		list = append(list, jsonLine(page)...)
	}
	if err := p.addBytes("indexes/index.cdx", []byte(strings.Join(index, ""))); err != nil {
		return err
	}
	if err := p.addBytes(pagesName, list); err != nil {
		return err
	}
	return p.finish(pages)
}

// memberName is unique by its number, and says truly whether the file is compressed.
func memberName(s *source, n int) string {
	name := fmt.Sprintf("data-%05d.warc", n)
	if magic := make([]byte, 1); s.whole > 0 {
		if _, err := s.ReadAt(magic, 0); err == nil && magic[0] == 0x1f {
			name += ".gz"
		}
	}
	return name
}

func jsonLine(value any) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data cannot fail
	return line.Bytes()
}

// listPages returns the nearest to a start first.
func (a *Archive) listPages(ctx context.Context, db store.Reader) ([]listedPage, error) {
	var found []store.Page
	for p, err := range db.Pages(ctx, store.OK) {
		if err != nil {
			return nil, err
		}
		isPage := format.Is(p.MediaType, format.Page) && p.Traits&store.Followed != 0 && p.Role&store.Requisite == 0 && p.Class == store.RealPage
		if isPage || p.Role&(store.Start|store.Moved) != 0 && p.Role&store.Sitemap == 0 {
			found = append(found, store.Page{URL: cmp.Or(p.Spelling, p.URL), Title: p.Title, Depth: p.Depth, Role: p.Role})
		}
	}
	slices.SortStableFunc(found, func(a, b store.Page) int { return cmp.Compare(a.Depth, b.Depth) })
	var pages []listedPage
	for _, p := range found {
		u, _ := weburl.Parse(p.URL) // it was fetched
		if h := a.held[graph.Identity(u).String()]; h.hasBody {
			pages = append(pages, listedPage{
				ID: strconv.Itoa(len(pages) + 1), URL: p.URL, Time: warc.FormatDate(time.UnixMilli(h.date)), Title: p.Title, Seed: p.Role&(store.Start|store.Moved) != 0,
			})
		}
	}
	return pages, nil
}

// appendIndexLine adds a record's line of CDXJ, if it can be replayed.
func appendIndexLine(index []string, r *record, file string) []string {
	u, err := weburl.Parse(r.header.Target())
	when, dateErr := time.Parse(time.RFC3339, r.header.Get(warc.Date))
	if err != nil || dateErr != nil || r.kind == warc.Metadata || worthOf(r, graph.Identity(u)) == worthless {
		return index
	}
	line := map[string]string{
		"url": r.header.Target(), "mime": r.mediaType(), "status": strconv.Itoa(http.StatusOK), "digest": r.header.Get(warc.PayloadDigest),
		"offset": strconv.FormatInt(r.offset, 10), "length": strconv.FormatInt(r.length, 10), "filename": file,
	}
	if r.head != nil {
		line["status"] = strconv.Itoa(r.head.Code)
	}
	if r.kind == warc.Revisit {
		line["mime"] = "warc/revisit"
	}
	if r.method != "" {
		line["method"] = r.method
	}
	return append(index, fmt.Sprintf("%s %s %s", surt(u), when.UTC().Format("20060102150405"), jsonLine(line)))
}

// surt returns the key by which replay tools sort and find a URL: "org,example)/a?b=1".
func surt(u weburl.URL) string {
	if !graph.IsWeb(u) {
		return strings.ReplaceAll(u.String(), " ", "%20")
	}
	labels := strings.Split(strings.TrimPrefix(u.Hostname(), "www."), ".")
	slices.Reverse(labels)
	key := strings.Join(labels, ",") + strings.TrimPrefix(u.Host(), u.Hostname()) + ")"
	path, query, _ := strings.Cut(strings.ToLower(u.RequestTarget()), "?")
	if query == "" {
		return key + path
	}
	return key + path + "?" + strings.Join(slices.Sorted(strings.SplitSeq(query, "&")), "&")
}

func (p *packager) addBytes(path string, content []byte) error {
	return p.add(path, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
}

// add stores a member as it is, so that a reader can ask for a range of it. It is read
// twice, since its size and checksum belong before it.
func (p *packager) add(path string, content *io.SectionReader) error {
	sum, checksum := sha256.New(), crc32.NewIEEE()
	size, err := io.Copy(interruptible{p.ctx, io.MultiWriter(sum, checksum)}, io.NewSectionReader(content, 0, content.Size()))
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: path, Method: zip.Store, CRC32: checksum.Sum32(), CompressedSize64: uint64(size), UncompressedSize64: uint64(size)}
	header.SetModTime(p.created) //nolint:staticcheck // CreateRaw does not read Modified
	member, err := p.zip.CreateRaw(header)
	if err == nil {
		_, err = io.Copy(interruptible{p.ctx, member}, io.NewSectionReader(content, 0, size))
	}
	p.resources = append(p.resources, resource{filepath.Base(path), path, fmt.Sprintf("sha256:%x", sum.Sum(nil)), size})
	return err
}

func (p *packager) finish(pages []listedPage) error {
	description := map[string]any{
		"profile": "data-package", "wacz_version": "1.1.1", "software": "wend", "created": p.created.Format(time.RFC3339), "resources": p.resources,
	}
	if len(pages) > 0 {
		description["title"], description["mainPageUrl"], description["mainPageDate"] = cmp.Or(pages[0].Title, pages[0].URL), pages[0].URL, pages[0].Time
	}
	if err := p.addBytes("datapackage.json", jsonLine(description)); err != nil {
		return err
	}
	last := p.resources[len(p.resources)-1]
	if err := p.addBytes("datapackage-digest.json", jsonLine(map[string]string{"path": last.Path, "hash": last.Hash})); err != nil {
		return err
	}
	return p.zip.Close()
}
