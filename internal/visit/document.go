package visit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// sniffSize is how much of a body tells its format.
const sniffSize = 1024

// read concludes a visit that has a good response. It downloads the body if that
// is a document, or if the program wants it.
func (w *visitor) read(ctx context.Context, v *Visit, resp *fetch.Response) error {
	if isVague(v, resp.MediaType) {
		if err := w.body.fill(ctx, w.budget, resp.Body, resp.Size, min(sniffSize, w.rules.MaxBody)); err != nil {
			return err
		}
	}
	if readAs := w.readsAs(v, resp.MediaType, w.body.bytes); readAs != "" {
		return w.readDocument(ctx, v, resp, readAs)
	}
	if !w.wants(v.URL, resp.MediaType) {
		v.confirm(resp)
		if resp.Header["Refresh"] != nil && v.How == policy.Follow {
			w.record(v, resp, &policy.Source{URL: v.URL, Built: true}, &links.Document{Base: v.URL})
		}
		return nil
	}
	d, err := w.stream(resp, w.body.bytes, resp.Body)
	if err != nil {
		return err
	}
	if page := v.confirm(resp); d.ended {
		page.Size, page.Hash = d.size, d.hash.Sum64()
	}
	return nil
}

// confirm concludes a visit with what the head of a good response says.
func (v *Visit) confirm(resp *fetch.Response) *store.Page {
	page := v.conclude(store.Verdict{State: store.OK})
	page.Code, page.MediaType, page.Size = resp.Code, policy.ShortText(resp.MediaType), resp.Size
	page.ETag, page.LastModified = store.Text(resp.ETag), store.Text(resp.LastModified)
	if tellsRobots(resp.Header, "noindex") {
		page.Traits |= store.NoIndex
	}
	return page
}

func (w *visitor) readDocument(ctx context.Context, v *Visit, resp *fetch.Response, readAs string) error {
	maxBody := w.maxBody(v, readAs)
	readErr := w.body.fill(ctx, w.budget, resp.Body, resp.Size, min(maxBody, math.MaxInt64-1)+1)
	if readErr != nil && !errors.Is(readErr, fetch.ErrPartialListing) {
		return readErr
	}
	whole := int64(len(w.body.bytes)) <= maxBody
	var live *shown
	var traits store.Traits
	if whole && w.mayRender(v, readAs) {
		var err error
		if live, traits, err = w.render(v, resp, readAs); err != nil {
			return err
		}
	}
	if err := w.lendBody(v, resp, live, whole); err != nil {
		return err
	}
	page := v.confirm(resp)
	page.Traits |= traits
	page.MediaType = cmp.Or(page.MediaType, readAs)
	content := w.body.bytes
	if whole {
		page.Size, page.Hash = int64(len(content)), xxh3.Hash(content)
	} else if format.Is(readAs, format.Packed) {
		content = nil
	} else {
		// An endless page is not worth all the memory that its links would take.
		// And a link that is cut in two would be another link.
		content = content[:bytes.LastIndexAny(content[:min(maxBody, mediumBody)], ">\n")+1]
	}
	doc := &w.space().document
	from := policy.Source{URL: v.URL, Built: format.Is(readAs, format.Built)}
	err := w.rules.Local.Read(doc, content, v.URL.WithoutFragment(), w.baseOf(v, resp, from.Built), format.Join(readAs, resp.Charset))
	if w.rules.Requisites {
		addImports(doc, content, readAs)
	}
	if format.Canonical(readAs) == format.JavaScript {
		from.Built, err = true, nil
	}
	if v.Job.Role&store.Sitemap != 0 && isSitemapIndex(content) {
		from.Role = store.Sitemap
	}

	swollen := !bytes.HasPrefix(content, gzipMagic) && dropSwollenLinks(doc, len(content))
	if live != nil {
		live.addTo(doc)
	}
	if live != nil && live.madeAll { // its scripts and data change while it does not
		page.ETag, page.LastModified = "", ""
	}
	if readAs == format.SVG {
		page.Traits |= store.HasAnchors // for the use elements that name its parts
	}

	var doubt store.Verdict
	switch {
	case v.How != policy.Follow && format.Is(readAs, format.Document): // it is there, whether or not its anchors can be read
	case !whole:
		doubt = policy.CutOff(store.OverMaxBody, "larger than %s", byteCount(maxBody))
	case readErr != nil:
		doubt = store.Verdict{State: store.Unverified, Cause: store.Unreadable, Reason: policy.ErrorReason(readErr)}
	case live != nil && live.verdict.Cause == store.DeadRoute: // it shows no links of its own
		doubt, v.How = live.verdict, policy.Confirm
	case live != nil && live.verdict.Cause != store.NoCause:
		doubt = live.verdict
	case doc.Truncated:
		doubt = store.Verdict{State: store.Unverified, Cause: store.TooManyLinks, Reason: "too many links to record them all"}
	case swollen:
		doubt = store.Verdict{State: store.Unverified, Cause: store.TooManyLinks, Reason: "its base URL is too long to record all its links"}
	case err != nil && (v.Job.Role&store.Start != 0 || format.Is(readAs, format.Document)):
		doubt = store.Verdict{State: store.Unverified, Cause: store.Unreadable, Reason: "cannot be read: " + policy.ShortText(err.Error())}
	case v.How == policy.Follow && graph.IsWeb(v.URL) && graph.RouteOf(v.URL) == "" && leadsDown(doc):
		doubt = w.rules.CheckCopy(v.URL, page.Hash)
		if doubt.Cause != store.NoCause {
			v.How = policy.Confirm
		}
	}
	w.record(v, resp, &from, doc)
	if doubt.Cause != store.NoCause {
		page.Judge(doubt)
		page.ETag, page.LastModified = "", ""
		page.Traits &^= store.HasAnchors
	}
	return nil
}

// lendBody gives OnBody a document, or what the browser has made of it.
func (w *visitor) lendBody(v *Visit, resp *fetch.Response, live *shown, whole bool) error {
	if w.hooks.OnBody == nil {
		return nil
	}
	head, rest := w.body.bytes, resp.Body
	if live != nil && live.HTML != "" {
		resp, head = renderedResponse(resp, v, live)
	}
	if whole {
		rest = http.NoBody
	}
	_, err := w.stream(resp, head, rest)
	return err
}

func (w *visitor) record(v *Visit, resp *fetch.Response, from *policy.Source, doc *links.Document) {
	result, page, x := &v.Result, &v.Result.Page, &w.space().extractor
	if resp.Header != nil {
		w.applyHeaders(v, resp, doc)
	}
	page.Title, result.Anchors = strings.Clone(store.Text(doc.Title)), x.anchors(doc.Anchors)
	if doc.HasAnchors {
		page.Traits |= store.HasAnchors
	}
	if doc.Shell {
		page.Traits |= store.Shell
	}
	x.begin(w.rules, from, doc)
	w.recordFacts(v, resp, doc)
	if v.How != policy.Follow {
		return
	}
	page.Traits |= store.Followed
	result.Targets, result.Links = x.targets(doc, w.rules.NewHolder(v.URL, page, v.Job.Role)), len(doc.Links)
	for _, lesson := range x.lessons {
		w.learn(v, lesson)
	}
	if page.Fingerprint != 0 && !graph.IsLocal(v.URL) { // a file has changed if any of its bytes has
		page.Digest = digest(page.Fingerprint, result.Targets)
	}
}

// baseOf returns the URL that a page's links are relative to. Where its identity
// lacks a part of its path, such as a session id, that is the URL as requested.
func (w *visitor) baseOf(v *Visit, resp *fetch.Response, built bool) weburl.URL {
	if v.Job.Spelling != "" && graph.IsWeb(v.URL) && graph.Identity(resp.URL).Path() != v.URL.Path() {
		return resp.URL.WithoutPassword()
	}
	if !built && graph.IsLocal(v.URL) {
		return w.rules.DeployedAt(w.rules.Local.Original(v.URL))
	}
	return w.rules.DeployedAt(v.URL.WithoutFragment())
}

// readFolder makes a page of a start that has no index, with a link to each of
// its documents.
func (w *visitor) readFolder(ctx context.Context, v *Visit, f *folder.Folder) error {
	documents, err := w.rules.Local.Documents(ctx, f)
	if err != nil {
		return err
	}
	doc := links.Document{Base: f.URL, Title: filepath.Base(f.Path)}
	for _, u := range documents {
		name := weburl.Unescape(strings.TrimPrefix(u.String(), f.URL.String()))
		doc.Links = append(doc.Links, links.Link{Ref: u.String(), Text: name, Kind: links.Meta})
	}
	v.conclude(store.Verdict{State: store.OK}).MediaType = format.Folder
	w.record(v, &fetch.Response{}, &policy.Source{URL: v.URL}, &doc)
	return nil
}

// isVague reports whether the body may tell more than the declared type does.
// What the user named, and a sitemap, are read however they are served, unless
// the former is served as a picture, a sound or a video.
func isVague(v *Visit, declared string) bool {
	named := v.Job.Role&store.Start != 0 && !isMedia(declared)
	return declared == "" || v.Job.Role&store.Sitemap != 0 || named && (format.Is(declared, format.Vague) || !format.Is(declared, format.Readable))
}

// isMislabelledDocument reports whether a name shows a document that its server does not know.
func isMislabelledDocument(u weburl.URL, declared string) bool {
	return (format.Is(declared, format.Vague) || declared == "application/zip") && format.Is(format.ByName(u.Path()), format.Document)
}

func isMedia(mediaType string) bool {
	major, _, _ := strings.Cut(mediaType, "/")
	return major == "image" || major == "audio" || major == "video"
}

// FormatOfInput returns the format in which to read a document that the user
// named, or "". Any kind of text is read, and servers call Markdown and CSV plain
// text. Head is the start of the body.
func FormatOfInput(u weburl.URL, declared string, head []byte) string {
	if format.Is(declared, format.Readable) && !format.Is(declared, format.Vague) {
		return declared
	}
	return cmp.Or(links.Detect(weburl.Unescape(u.Path()), head), links.Detect("", head))
}

// readsAs returns the format in which a resource is parsed, or "" if it is only
// confirmed. Head is the start of its body, or nil.
func (w *visitor) readsAs(v *Visit, declared string, head []byte) string {
	readAs := declared
	switch role := v.Job.Role; {
	case role&store.Manifest != 0 && !format.Is(declared, format.WebPage):
		readAs = format.Manifest
	case graph.IsLocal(v.URL) && v.How == policy.Follow && w.rules.Local.IsNavigation(v.URL):
		return format.Text
	case role&store.Start == 0 && isMislabelledDocument(v.URL, declared):
		readAs = format.ByName(v.URL.Path())
	case !isVague(v, declared):
	case role&store.Sitemap != 0 && sitemapFormat(head) != "":
		readAs = sitemapFormat(head)
	case role&(store.Start|store.Sitemap) != 0:
		readAs = cmp.Or(FormatOfInput(v.URL, declared, head), declared)
	default:
		detected := links.Detect(weburl.Unescape(v.URL.Path()), head)
		if !format.Is(detected, format.PlainData) || !graph.IsLocal(v.URL) {
			readAs = detected
		}
	}
	if !w.rules.IsDocument(v.URL, v.Job.Role, v.How, readAs) {
		return ""
	}
	return readAs
}

func byteCount(n int64) string {
	if n%(1<<30) == 0 {
		return strconv.FormatInt(n>>30, 10) + " GiB"
	}
	if n%(1<<20) == 0 {
		return strconv.FormatInt(n>>20, 10) + " MiB"
	}
	return strconv.FormatInt(n, 10) + " bytes"
}
