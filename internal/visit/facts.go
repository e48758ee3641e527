package visit

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/policy/shape"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/visit/maintext"
	"github.com/wend/wend/links"
)

// recordFacts fills in what a web page says of itself. The extractor has begun on it.
func (w *visitor) recordFacts(v *Visit, resp *fetch.Response, doc *links.Document) {
	page := &v.Result.Page
	if resp.ETag != "" && resp.LastModified != "" && !v.URL.HasQuery() {
		page.Traits |= store.Static
	}
	if !format.Is(page.MediaType, format.WebPage) {
		return
	}
	page.Fingerprint = maintext.Fingerprint(doc.Title, doc.Text)
	page.Language = strings.Clone(policy.ShortText(doc.Language))
	if page.Language == "" {
		language, _, _ := strings.Cut(resp.Header.Get("Content-Language"), ",")
		page.Language = policy.ShortText(language)
	}
	if doc.Canonical != "" {
		page.Canonical = w.space().extractor.urlOf(doc.Canonical)
	}
	var translations []store.Translation
	for _, t := range doc.Translations {
		if url := w.space().extractor.urlOf(t.Ref); url != "" {
			translations = append(translations, store.Translation{Language: t.Language, URL: url})
		}
	}
	page.Translations = store.PackTranslations(translations)
	if doc.NoIndex {
		page.Traits |= store.NoIndex
	}
	if doc.PasswordField {
		page.Traits |= store.LoginForm
	}
	if !w.rules.Prune || page.Traits&store.Static != 0 && shape.SignsOf(v.URL)&shape.Viewed == 0 || v.How != policy.Follow || !graph.IsWeb(v.URL) {
		return
	}
	v.Result.Words = w.sketch(doc)
	if page.Traits&store.Static == 0 && (w.rules.Credentials || w.sites.setsCookies(v.Host)) {
		page.Traits |= store.InSession
	}
}

// sketch returns a sample of a page's words and phrases, which is the same for the same words.
func (w *visitor) sketch(doc *links.Document) []uint32 {
	s := w.space()
	s.words = maintext.AppendWordsAndPhrases(maintext.AppendWords(s.words[:0], []byte(doc.Title)), doc.Text)
	return slices.Clone(maintext.Sketch(s.words, store.MaxWords))
}

var queryAsWords = strings.NewReplacer("?", " ", "&", " ", ";", " ", "=", " ")

// digest mixes into a page's fingerprint where the links in its main text lead. Their
// order does not count: a target's first link may be in a trail of the pages visited.
func digest(fingerprint uint64, targets []store.Target) uint64 {
	sum := fingerprint
	for i := range targets {
		switch t := &targets[i]; {
		case t.Template || t.Cause == store.Action:
		case strings.IndexByte(t.URL, '?') >= 0: // which may hold a clock or a token
			sum += maintext.Fingerprint("", []byte(queryAsWords.Replace(t.URL)))
		default:
			sum += xxh3.HashString(t.URL)
		}
	}
	return max(sum, 1)
}
