package check

import (
	"testing"

	"github.com/wend/wend/internal/store"
)

// workingSite returns a site whose pages all work.
func workingSite(origin string, paths ...string) *site {
	s := &site{}
	for _, path := range paths {
		s.pages = append(s.pages, &page{url: origin + path, state: store.OK})
	}
	return s
}

func TestNearestAnchor(t *testing.T) {
	anchors := newNames([]string{"set-up", "Set_Up", "installation", "figure-2", "faq", "über", "--"})
	for wrong, want := range map[string]string{
		"setup": "set-up", "SET_UP": "Set_Up", "installxtion": "installation", "isntallatoin": "installation", "Über": "über",
		"figure2": "figure-2", "figure-3": "", "fax": "", "install": "", "?": "",
	} {
		if got := anchors.nearest(wrong); got != want {
			t.Errorf("%q: got %q, want %q", wrong, got, want)
		}
	}
}

func TestNearestTarget(t *testing.T) {
	const origin = "https://a.test/"
	x := workingSite(origin, "docs/install.html", "docs/logo.png", "docs/a.html", "help/faq.html", "guide/", "v1/api.html", "v2/api.html",
		"blog/index.html").indexTargets()
	for wrong, want := range map[string]string{
		"Docs/Install.html": "docs/install.html", "docs/install.md": "docs/install.html", "docs/instal.html": "docs/install.html",
		"docs/logo.jpg": "docs/logo.png", "faq.html": "help/faq.html", "guide.html": "guide/",
		"docs/b.html": "", "api.html": "", "news/index.html": "", "docs/install.html?v=2": "",
	} {
		if want != "" {
			want = origin + want
		}
		if got := x.nearest(origin + wrong); got != want {
			t.Errorf("%s: got %q, want %q", wrong, got, want)
		}
	}
	if got := x.nearest("https://b.test/faq.html"); got != "" {
		t.Errorf("another host's file is suggested: %s", got)
	}
}

// plainDistance fills in the whole table of the optimal string alignment.
func plainDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			d[i][j] = i + j
			if i == 0 || j == 0 {
				continue
			}
			d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			if a[i-1] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-1][j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

func FuzzDistance(f *testing.F) {
	for _, pair := range [][2]string{{"", "ab"}, {"abcd", "badc"}, {"kitten", "sitting"}, {"aab", "aba"}, {"é", "e"}} {
		f.Add(pair[0], pair[1])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		want := plainDistance([]rune(a), []rune(b))
		for most := range 3 {
			if got := distance([]rune(a), []rune(b), most); min(got, most+1) != min(want, most+1) {
				t.Errorf("%q to %q, up to %d: got %d, want %d", a, b, most, got, want)
			}
		}
	})
}
