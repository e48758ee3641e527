package visit

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// A memoTest judges references on several pages, with one memo and without.
type memoTest struct {
	rules         *policy.Rules
	pages         []weburl.URL
	shared, plain extractor
}

func newMemoTest(t testing.TB) *memoTest {
	dir := folder.AsFolder(folder.FileURL(t.TempDir())).String()
	rules, err := policy.New(settings.Settings{Starts: []string{"http://h/a/", dir}, Scope: settings.ScopePrefix}, policy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	m := &memoTest{rules: rules}
	m.shared.memo.memo = newMemo()
	for _, page := range []string{
		"http://h/", "http://h/a", "http://h/a/", "http://h/a/b/c?d/e", "http://h/a//b/", "https://h/a/", "http://u@h/a/", "http://h/C:/a", "ftp://h/a/",
		dir + "a", dir + "a/b", "file:///a", "file:///C:/a/b", "file:///a/b/c",
	} {
		m.pages = append(m.pages, weburl.MustParse(page))
	}
	return m
}

func (m *memoTest) check(t *testing.T, ref string) {
	ref, _ = splitFragment(ref)
	for _, page := range m.pages {
		for _, built := range []bool{false, true} {
			from, doc := &policy.Source{URL: page, Built: built}, &links.Document{Base: page}
			m.shared.begin(m.rules, from, doc)
			m.plain.begin(m.rules, from, doc)
			m.shared.target(ref)
			if got, want := m.shared.target(ref), m.plain.target(ref); !reflect.DeepEqual(got, want) {
				t.Fatalf("%q on %s leads to %+v, want %+v", ref, page, got, want)
			}
		}
	}
}

var referencePieces = []string{"../", "../", "./", "/", "/", "a", "a/", "b/", "b", "..", "%2e", "?", "C:", "C|", `\`, " ", "\t", "http://h/", "http:", "h", ":", "mailto:"}

func TestTheMemoChangesNothing(t *testing.T) {
	m, random := newMemoTest(t), rand.New(rand.NewPCG(1, 2))
	for range 6000 {
		var ref strings.Builder
		for range random.IntN(5) {
			ref.WriteString(referencePieces[random.IntN(len(referencePieces))])
		}
		m.check(t, ref.String())
	}
}

func FuzzMemo(f *testing.F) {
	f.Add("../b/c", "a/b/c")
	m := newMemoTest(f)
	f.Fuzz(func(t *testing.T, first, second string) {
		m.check(t, first)
		m.check(t, second)
	})
}

func TestPagesShareATargetUntilTheRulesChange(t *testing.T) {
	m := newMemoTest(t)
	on := func(page, ref string) *store.Target {
		u := weburl.MustParse(page)
		m.shared.begin(m.rules, &policy.Source{URL: u, Built: true}, &links.Document{Base: u})
		return m.shared.target(ref)
	}
	on("http://h/z/", "y?sid=1") // the first sight only notes it
	first := on("http://h/a/b/c", "../../z/y?sid=1")
	if first != on("http://h/z/x", "/z/y?sid=1") || first.State != store.Skipped {
		t.Errorf("%+v was judged again", first)
	}
	m.rules.MoveScope(map[string]string{"http://h/a/": "http://h/z/"})
	if got := on("http://h/z/x", "/z/y?sid=1"); got.State != store.Pending {
		t.Errorf("after the scope has moved it is %+v", got)
	}
	m.rules.Learn(m.rules.SessionLesson("h", "sid"))
	if got := on("http://h/z/x", "/z/y?sid=1"); got.URL != "http://h/z/y" {
		t.Errorf("after a lesson it is %+v", got)
	}
}

func FuzzPlainOccurrence(f *testing.F) {
	f.Add("a b", "c(d)", 12, 3456789)
	f.Add("//a:b@c", `\`, 0, 1<<30)
	f.Fuzz(func(t *testing.T, text, fragment string, line, column int) {
		if !isPlain(text, inText) || !isPlain(fragment, inFragment) {
			return
		}
		u, _ := weburl.Parse("a:#" + fragment)
		want := store.AppendOccurrence(nil, &store.Link{Template: true, Line: line, Column: column, Text: policy.MaskPassword(text), Fragment: u.Fragment()})
		if got := store.AppendPlainOccurrence(nil, store.KindAnchor, true, line, column, text, fragment); string(got) != string(want) {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
