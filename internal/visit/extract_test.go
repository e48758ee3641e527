package visit

import (
	"cmp"
	"encoding/json"
	"testing"

	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// The extractor resolves a reference without its fragment, so that it need do so
// only once. That must give what resolving the whole gives.
func FuzzSplitFragment(f *testing.F) {
	for _, ref := range []string{"a#b", "#", " #x", "a #b c ", "a\t#\n`é", "?q #f#g", "//h#\xff", "data:, #x", "x:  #"} {
		f.Add(ref)
	}
	base := weburl.MustParse("http://a.test/b/c?d")
	resolver := new(folder.Sites).Base(base, base, true)
	f.Fuzz(func(t *testing.T, ref string) {
		want, wantErr := base.Resolve(ref)
		target, fragment := splitFragment(ref)
		got, err := resolver.Resolve(target)
		if (err == nil) != (wantErr == nil) || err == nil && (got.WithoutFragment() != want.WithoutFragment() || escapeFragment(fragment) != want.Fragment()) {
			t.Errorf("%q: got %s and %q (%v), want %s (%v)", ref, got, fragment, err, want, wantErr)
		}
	})
}

func TestMayLackScheme(t *testing.T) {
	for ref, want := range map[string]bool{
		"www.example.org": true, "WWW.example.nl/a": true, "example.com/a#b": true, "me@example.nl": true,
		"a.html": false, "./www.a.org": false, "http://www.a.org": false, "docs/a.org": false, "#a.com": false,
	} {
		if mayLackScheme(ref) != want {
			t.Errorf("mayLackScheme(%q) is not %t", ref, want)
		}
	}
}

// No page, whatever it holds, queues a local file or a password, or loses a link.
func FuzzTargets(f *testing.F) {
	f.Add(`<base href="file:///etc/"><a href="passwd#x">a</a><form action="//me:pw@b.test/?q"></form><img src="www.a.org"><a href="http://[">`)
	page := weburl.MustParse("http://a.test/b/c")
	f.Fuzz(func(t *testing.T, html string) {
		r, err := policy.New(settings.Settings{Starts: []string{page.String()}, Scope: settings.ScopeAll, Prune: true, Credentials: true}, policy.Options{})
		if err != nil {
			t.Fatal(err)
		}
		doc, _ := links.Parse([]byte(html), page, "text/html")
		occurrences := 0
		var x extractor
		x.begin(r, &policy.Source{URL: page, Built: true}, doc)
		for _, target := range x.targets(doc, r.NewHolder(page, &store.Page{MediaType: "text/html"}, 0)) {
			u, _ := weburl.Parse(cmp.Or(target.Spelling, target.URL))
			if target.State == store.Pending && (u.IsZero() || graph.IsLocal(u) || u.Password() != "" || target.Host == "") {
				t.Errorf("queued %+v", target)
			}
			var list []json.RawMessage
			if err := json.Unmarshal(target.Occurrences, &list); err != nil {
				t.Errorf("%s: %v", target.Occurrences, err)
			}
			occurrences += len(list)
		}
		if occurrences != len(doc.Links) {
			t.Errorf("%d links became %d", len(doc.Links), occurrences)
		}
	})
}
