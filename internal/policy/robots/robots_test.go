package robots

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAllows(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct{ name, file, allowed, refused string }{
		{"longest wins", all + "Allow: /\nDisallow: /a/\nAllow: /a/b", "/a/b /x", "/a/c"},
		{"allow wins a tie", all + "Disallow: /a\nAllow: /a", "/a", ""},
		{"empty rule", all + "Disallow:", "/a", ""},
		{"own group replaces *", all + "Disallow: /\nUser-agent: Wend/2\nDisallow: /a", "/b", "/a"},
		{"own empty group", all + "Disallow: /\nUser-agent: wend", "/b", ""},
		{"a longer token is another crawler", "User-agent: wendy\nDisallow: /", "/a", ""},
		{"groups merge", all + "User-agent: x\n\nDisallow: /a\nUser-agent: x\nDisallow: /b\n" + all + "disallow: /c # d", "/b", "/a /c"},
		{"a sitemap line does not end a group", all + "Sitemap: http://h/s\nUser-agent: x\nDisallow: /a", "", "/a"},
		{"rules before any group", "Disallow: /a\n" + all + "Disallow: /b", "/a", "/b"},
		{"wildcards", all + "Disallow: /*.gif$\nDisallow: /x*y*z\nDisallow: /end$", "/a.gif?1 /xzy /end/", "/a.gif.gif /x1y2z3 /end"},
		{"escapes", all + "Disallow: /a%2fb\nDisallow: /%7Eme\nDisallow: /é\nDisallow: /s%2A", "/a/b /st", "/a%2Fb /~me /%c3%a9 /s*"},
		{"query", all + "Disallow: /f?q=", "/f", "/f?q=1"},
		{"BOM and CR", "\uFEFFUser-agent: *\rDisallow: /a\r", "/b", "/a"},
		{"robots.txt itself", all + "Disallow: /", "/robots.txt", "/"},
		{"a rule cut by the size limit", all + strings.Repeat("#", MaxSize-len(all)-12) + "\nDisallow: /abc\n", "/a", ""},
	} {
		rules := Parse([]byte(c.file), "wend")
		for want, targets := range map[bool]string{true: c.allowed, false: c.refused} {
			for target := range strings.FieldsSeq(targets) {
				if rules.Allows(target) != want {
					t.Errorf("%s: Allows(%q) = %v", c.name, target, !want)
				}
			}
		}
	}
}

func TestDelayAndSitemaps(t *testing.T) {
	r := Parse([]byte("Sitemap: http://h/a.xml\nUser-agent: x\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: 0.5\nCrawl-delay: NaN\n"), "wend")
	if r.Delay != 500*time.Millisecond || !slices.Equal(r.Sitemaps, []string{"http://h/a.xml"}) {
		t.Errorf("got %+v", r)
	}
}

func FuzzMatchesLikeRegexp(f *testing.F) {
	f.Add("/a*b$", "/aabb")
	f.Add("*x*\nAllow: /%e9", "/%E9x")
	f.Fuzz(func(t *testing.T, pattern, target string) {
		target = canonical(target)
		for _, r := range Parse([]byte("User-agent: *\nDisallow: "+pattern), "wend").rules {
			var quoted []string
			for _, part := range r.parts {
				quoted = append(quoted, regexp.QuoteMeta(part))
			}
			expr := "^" + strings.Join(quoted, ".*")
			if r.anchored {
				expr += "$"
			}
			if want := regexp.MustCompile(expr).MatchString(target); r.matches(target) != want {
				t.Errorf("%s on %q: got %v", expr, target, !want)
			}
		}
	})
}
