package shape

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/weburl"
)

func at(target string) weburl.URL { return weburl.MustParse("http://a.test" + target) }

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		target, pattern string
		signs           Signs
		madeUp          string
	}{
		{"/docs/page.html", "/docs/*", 0, "/docs/wendnosuchpage.html"},
		{"/2020/01/04/a-post/", "/*", 0, "/2020/01/04/wendnosuchpage/"},
		{"/2020/01/page/2/", "/*", Dated, "/2020/01/page/987654321/"},
		{"/index.php/Talk:Birds", "/index.php/Talk:*", 0, "/index.php/wendnosuchpage"},
		{"/doku.php?id=a:b&do=edit", "/doku.php?do=edit&id=*", Query, "/doku.php?id=wendnosuchpage&do=edit"},
		{"/?p=r.git;a=blob;h=0e90e4d87c", "/?a=blob&h=*&p=*", Query | Hashed, "/?p=wendnosuchpage;a=blob;h=0e90e4d87c"},
		{"/repo/log/src/a.c", "/*/log/*", Viewed, "/repo/log/src/wendnosuchpage"},
		{"/list?tag=a&page=2", "/*?page=*&tag=*", Query | Paged, "/list?tag=a&page=987654321"},
		{"/cal?on=2031-05-04", "/*?on=*", Query | Dated, "/cal?on=wendnosuchpage"},
		{"/item?id=202011", "/*?id=*", Query, "/item?id=987654321"},
	} {
		u := at(c.target)
		madeUp, _ := MadeUp(u)
		if got, want := fmt.Sprint(Pattern(u), " ", SignsOf(u), " ", madeUp), fmt.Sprint(c.pattern, " ", c.signs, " ", at(c.madeUp)); got != want {
			t.Errorf("%s: got %s, want %s", c.target, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct {
		page, link string
		want       bool
	}{
		{"/wiki/Blue_tit", "/w/index.php?title=Blue+tit&action=history", true},
		{"/wiki/Blue_tit", "/wiki/Talk:Blue_tit", true},
		{"/wiki/Blue", "/wiki/Blue_tit", false},
		{"/wiki?name=a", "/history?name=a", true},
		{"/", "/?sort=name", true},
		{"/", "/?id=7", false},
	} {
		if NameOf(at(c.page)).IsIn(at(c.link)) != c.want {
			t.Errorf("that %s repeats the name of %s should be %t", c.link, c.page, c.want)
		}
	}
}

func FuzzURLs(f *testing.F) {
	for _, target := range []string{"/a;s=1;t=2/b?s=3&u;s", "/p/7.html", "/?page=2", "//?&", "/;?s"} {
		f.Add(target)
	}
	f.Fuzz(func(t *testing.T, target string) {
		u, err := weburl.Parse("http://a.test/" + target)
		if err != nil {
			return
		}
		u = u.WithoutFragment()
		isS := func(p Param) bool { return p.Name == "s" }
		// Dropping the first segment's parameters may bring a later one's to the front.
		if got := Without(u, isS); got.Host() != u.Host() || strings.Count(u.Path(), ";") < 2 && slices.ContainsFunc(slices.Collect(Params(got)), isS) {
			t.Errorf("%s without s is %s", u, got)
		}
		if madeUp, ok := MadeUp(u); ok && madeUp.Host() != u.Host() {
			t.Errorf("beside %s, made up %s", u, madeUp)
		}
		_, _ = Series(u)
		_, _, _ = Pattern(u), SignsOf(u), NameOf(u).IsIn(u)
	})
}
