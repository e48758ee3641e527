package policy

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/weburl"
)

// A Holder holds back those of one page's links that may lead to machinery. They
// are stored as Pruned, with a note, until package prune admits them. It sees one
// page and the lessons, so it must hold back whatever is in doubt.
type Holder struct {
	rules   *Rules
	page    *store.Page
	url     weburl.URL
	name    shape.Name
	trusted bool // the page is taken to be a real one
}

// IsFeed reports whether a type is one of the lists that programs read.
func IsFeed(mediaType string) bool {
	name := format.Canonical(mediaType)
	return name == format.RSS || name == format.Atom || name == format.XML
}

// NamesAnother reports whether a page's canonical is another URL of its host.
func NamesAnother(u weburl.URL, canonical string) bool {
	if canonical == "" || canonical == u.String() {
		return false
	}
	other, err := weburl.Parse(canonical)
	return err == nil && other.Host() == u.Host()
}

// NewHolder returns the holder for a fetched page whose facts are filled in, or
// nil if none of its links is held back. It marks the page if it is Doubtful.
func (r *Rules) NewHolder(u weburl.URL, page *store.Page, role store.Role) *Holder {
	isPage, isFeed := format.Is(page.MediaType, format.WebPage), IsFeed(page.MediaType)
	if !r.Prune || !graph.IsWeb(u) || role&store.Sitemap != 0 || !isPage && !isFeed {
		return nil
	}
	var signs shape.Signs
	if page.Traits&store.Static == 0 { // a file is named by its author, whatever that looks like
		signs = shape.SignsOf(u)
	}
	noindex, marked := page.Traits&store.NoIndex != 0, isFeed || NamesAnother(u, page.Canonical)
	if signs != 0 || noindex || marked || page.Traits&store.LoginForm != 0 {
		page.Traits |= store.Doubtful
	}
	marked = marked || noindex && r.Lesson(noindexLesson+u.Host()) == ""
	trusted := role&(store.Start|store.Moved) != 0 || !marked && (signs == 0 || r.trusts(u))
	return &Holder{rules: r, page: page, url: u, name: shape.NameOf(u), trusted: trusted}
}

// Consider holds a pending target back if need be. The text is that of its first
// link in the main text, or else of its first link.
func (h *Holder) Consider(t *store.Target, text string) {
	// A server of static files has no machinery at plain paths, nor do files have any.
	if h.trusted && h.page.Traits&store.Static != 0 && !strings.Contains(t.URL, "?") {
		return
	}
	if t.State != store.Pending || t.URL == h.page.URL || t.URL == h.page.Canonical || t.Kinds.Has(store.KindRedirect) || strings.Contains(t.URL, "#") {
		return
	}
	u, err := weburl.Parse(t.URL)
	if err != nil || !graph.IsWeb(u) {
		return
	}
	note := store.Note{Template: t.Template, Embed: t.Kinds.Has(store.KindEmbed) && !t.Kinds.Has(store.KindAnchor)}
	signs := shape.SignsOf(u)
	ordinary := t.Kinds.Has(store.KindEmbed) || u.Host() != h.url.Host()
	if !ordinary {
		note.Tool = h.name.IsIn(u)
		ordinary = !note.Tool && t.Kinds.Has(store.KindAnchor) && (signs == 0 || h.trusted && h.rules.trusts(u))
	}
	if h.trusted && ordinary {
		return
	}
	if note.Tool && note.Template {
		text = h.name.Added(u) // its text may be the page's title, or an icon
	}
	note.Ordinary, note.Text = ordinary, textHash(h.name.Mask(text), signs != 0 && (note.Tool || note.Template), note.Tool)
	t.Note = note
	if !h.rules.FetchAll && !h.rules.IsArchived(u) && !h.continuesSeries(u) {
		t.Withhold(store.Verdict{State: store.Skipped, Cause: store.Pruned, Reason: PrunedReason(shape.Pattern(u))})
	}
}

// PrunedReason words the reason of the URLs of a pattern that are left.
func PrunedReason(pattern string) string { return "pruned: " + pattern + " (--no-prune)" }

// continuesSeries spares a long row of listing pages a review for each.
func (h *Holder) continuesSeries(u weburl.URL) bool {
	if u.Host() != h.url.Host() || !strings.ContainsAny(u.RequestTarget(), "0123456789") {
		return false
	}
	series, number := shape.Series(u)
	return series != "" && h.rules.seriesAllows(series, number)
}

var numbers = patterns.Lazy(`[0-9]+`)

// textHash tells link texts apart. Where a template made the link, all that are only
// a number, a date or a hash count as one, and a tool's numbers do not count.
func textHash(text string, generated, tool bool) uint32 {
	switch {
	case !generated:
	case shape.IsHash(text) || text != "" && strings.Trim(text, "0123456789 /:.,*") == "":
		text = "#"
	case tool:
		text = numbers().ReplaceAllLiteralString(text, "#")
	}
	return max(uint32(xxh3.HashString(text)), 1)
}
