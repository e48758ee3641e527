package weburl

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/urltest"
)

var testBases = []string{
	"", "http://example.org/a/b/c?q#f", "https://ann:pw@example.org:8443/", "http://example.org/C:/a",
	"file:///C:/a/b", "file:///C:", "file://server/share/a", "file:///a", "ftp://example.org//a",
	"gopher://example.org/1/a/b", "gopher://example.org", "x:/.//a/b", "x:/a", "x:///a", "mailto:a@example.org?b",
}

// checkResolve asserts all that holds for any reference.
func checkResolve(t *testing.T, baseText, ref string) {
	t.Helper()
	base, _ := Parse(baseText)
	u, err := base.Resolve(ref)
	full, warnings, fullErr := base.Validate(ref)
	if u != full || (err == nil) != (fullErr == nil) {
		t.Fatalf("%q against %q: the fast path gives %#v, the full parser %#v", ref, base, u, full)
	}
	if e, ok := err.(*Error); ok { //nolint:errorlint // The contract is the bare type.
		warnings = append(warnings, Warning{e.Code, e.Offset})
	} else if err != nil {
		t.Fatalf("%q: the error is a %T", ref, err)
	}
	for _, w := range warnings {
		if descriptions[w.Code] == "" || w.Offset < 0 || w.Offset > len(ref) {
			t.Fatalf("%q: bad code or offset in %#v", ref, w)
		}
	}
	masked, _ := Parse(Redact(ref))
	if plain, _ := Parse(ref); plain.Password() != "" && masked.String() != plain.Redacted() {
		t.Fatalf("%q is masked as %q", ref, Redact(ref))
	}
	if err == nil {
		checkSerialized(t, u)
		checkNetURL(t, u)
	}
}

func checkSerialized(t *testing.T, u URL) {
	t.Helper()
	if again, err := Parse(u.String()); again != u {
		t.Fatalf("%#v parses again as %#v, %v", u, again, err)
	}
}

func checkNetURL(t *testing.T, u URL) {
	t.Helper()
	back, err := FromNetURL(u.NetURL())
	if err != nil || Unescape(back.Path()) != Unescape(u.Path()) || back.Query() != u.Query() ||
		strings.Count(back.Path(), "/") != strings.Count(u.Path(), "/") || back.HasQuery() != u.HasQuery() ||
		Unescape(back.Host()) != Unescape(u.Host()) || Unescape(back.Password()) != Unescape(u.Password()) ||
		Unescape(back.Fragment()) != Unescape(u.Fragment()) {
		t.Fatalf("%q comes back from net/url as %q, %v", u, back, err)
	}
}

func checkSetters(t *testing.T, text, value string) {
	t.Helper()
	u, err := Parse(text)
	if err != nil {
		return
	}
	for name, set := range setters {
		if v, err := set(u, value); name != "href" || err == nil {
			checkSerialized(t, v)
		}
	}
	v := u.WithParam(value, value).WithSortedParams()
	checkSerialized(t, v)
	found := false
	for name, got := range v.Params() {
		found = found || name == value && got == value
	}
	if !found {
		t.Fatalf("%q lacks the parameter %q", v, value)
	}
}

func TestResolveProperties(t *testing.T) {
	g := urltest.New()
	for range 4000 {
		for _, base := range testBases {
			checkResolve(t, base, g.Text())
		}
		checkResolve(t, g.URL(g.Scheme()), g.Text())
		checkResolve(t, "", g.URL(g.Scheme()))
	}
}

func TestSetterProperties(t *testing.T) {
	g := urltest.New()
	for range 10000 {
		checkSetters(t, g.URL(g.Scheme()), g.Text())
	}
}

func TestFastPathOnRealLinks(t *testing.T) {
	for _, line := range readList(t, "absolute.txt") {
		checkResolve(t, "", line)
	}
	for _, line := range readList(t, "hrefs.tsv") {
		base, ref, _ := strings.Cut(line, "\t")
		checkResolve(t, base, ref)
	}
}

func FuzzResolve(f *testing.F) {
	g := urltest.New()
	for _, base := range testBases {
		f.Add(base, g.Text())
		f.Add(base, g.URL(g.Scheme()))
	}
	f.Fuzz(checkResolve)
}

func FuzzSetters(f *testing.F) {
	g := urltest.New()
	for _, base := range testBases {
		f.Add(base, g.Text())
	}
	f.Fuzz(checkSetters)
}
