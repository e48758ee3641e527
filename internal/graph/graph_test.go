package graph

import (
	"slices"
	"testing"

	"github.com/wend/wend/weburl"
)

func TestChains(t *testing.T) {
	redirects := map[int]int{1: 2, 2: 3, 10: 11, 11: 12, 12: 11, 20: 20}
	for n := 100; n < 200; n++ {
		redirects[n] = n + 1
	}
	next := func(n int) (int, bool) {
		to, found := redirects[n]
		return to, found
	}
	for first, want := range map[int][]int{3: {3}, 1: {1, 2, 3}, 10: {10, 11, 12}, 20: {20}} {
		if got := slices.Collect(Chain(first, next)); !slices.Equal(got, want) {
			t.Errorf("from %d: got %v, want %v", first, got, want)
		}
	}
	if got := End(100, next); got != 120 {
		t.Errorf("a long chain ends at %d, and not after 20 redirects", got)
	}
	if got := slices.Sorted(slices.Values(Loops(redirects))); !slices.Equal(got, []int{11, 12, 20}) {
		t.Errorf("the loops are %v", got)
	}
}

func TestOwnHosts(t *testing.T) {
	own := OwnHosts{}
	own.Add(weburl.MustParse("http://a.test/docs/"))
	own.Add(weburl.MustParse("file:///site/"))
	for url, want := range map[string]bool{
		"https://a.test/": true, "file:///x": true, "http://a.test:8080/": false, "http://www.a.test/": false, "mailto:me@a.test": false,
	} {
		if own.Has(weburl.MustParse(url)) != want {
			t.Errorf("that %s is one's own should be %t", url, want)
		}
	}
}

func TestOriginAndHostOfStoredURLs(t *testing.T) {
	for url, want := range map[string][2]string{
		"https://example.org/a/b?c=/d": {"https://example.org/", "example.org"},
		"ftp://ann@[::1]:2121/pub/":    {"ftp://ann@[::1]:2121/", "[::1]:2121"},
		"whois://example.org?a@b":      {"", "example.org"},
		"file:///docs/index.html":      {"file:///", ""},
		"mailto:ann@example.org":       {"", ""},
	} {
		if got := [2]string{OriginOf(url), HostOf(url)}; got != want {
			t.Errorf("%s gives %q, want %q", url, got, want)
		}
	}
}
