package weburl

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestErrorsNameTheByte(t *testing.T) {
	for _, c := range []struct {
		input, code string
		offset      int
	}{
		{"example.org/a", codeMissingScheme, 0},
		{"http://:80/", codeHostMissing, 7},
		{"http://a b/", codeDomainCodePoint, 8},
		{"  http://a\t:8x/", codePortInvalid, 13},
		{"http://a:65536/", codePortOutOfRange, 9},
		{"http://[::1/", codeIPv6Unclosed, 11},
		{"http://[1:2]/", codeIPv6Invalid, 8},
		{"http://1.2.3.4.5/", codeIPv4TooManyParts, 7},
		{"http://a.1/", codeIPv4NonNumeric, 7},
		{"http://256.0.0.1/", codeIPv4OutOfRange, 7},
		{"http://a\u200db/", codeDomainToASCII, 7},
		{"gopher://a<b/", codeHostCodePoint, 10},
	} {
		_, err := Parse(c.input)
		if e, ok := errors.AsType[*Error](err); !ok || *e != (Error{c.input, c.offset, c.code}) {
			t.Errorf("Parse(%q) = %#v, want %s at %d", c.input, err, c.code, c.offset)
		}
	}
}

func TestValidate(t *testing.T) {
	for input, want := range map[string][]Warning{
		"https://example.org/é?a=b#c": nil,
		"http://example.org/a b c":    {{codeURLUnit, 20}},
		"http://example.org/100%":     {{codeURLUnit, 22}},
		"http://example.org/ ":        {{codeURLUnit, 19}},
		`http:example.org\a`:          {{codeMissingSolidus, 5}, {codeReverseSolidus, 16}},
		"http://ann@0x7f.1./":         {{codeCredentials, 7}, {codeIPv4EmptyPart, 11}, {codeIPv4NonDecimal, 11}},
		"file://C:/a":                 {{codeDriveLetterAsHost, 7}},
	} {
		if _, got, err := (URL{}).Validate(input); err != nil || !slices.Equal(got, want) {
			t.Errorf("Validate(%q) = %#v, %v, want %#v", input, got, err, want)
		}
	}
}

func TestRedact(t *testing.T) {
	for input, want := range map[string]string{
		"ftp://ann:secret@example.org/a@b":   "ftp://ann:xxxxx@example.org/a@b",
		"ftp://ann:se@cret@example.org":      "ftp://ann:xxxxx@example.org",
		"ftp://ann:se/cret@example.org/":     "ftp://ann:xxxxx@example.org/",
		"http:ann:secret@example.org":        "http:ann:xxxxx@example.org",
		"//ann:secret@example.org":           "//ann:xxxxx@example.org",
		"x:/\t/ann:secret@example.org":       "x:/\t/ann:xxxxx@example.org",
		"see <ftp://ann:secret@example.org>": "see <ftp://ann:xxxxx@example.org>",
		"a: ftp://ann:secret@example.org":    "a: ftp://ann:xxxxx@example.org",
		"http://example.org:80/@ann":         "http://example.org:80/@ann",
		"mailto:ann@example.org":             "mailto:ann@example.org",
	} {
		if got := Redact(input); got != want {
			t.Errorf("Redact(%q) = %q, want %q", input, got, want)
		}
	}
	if _, err := Parse("http://ann:secret@a b/"); strings.Contains(err.Error(), "secret") {
		t.Errorf("the error shows the password: %v", err)
	}
}

func TestParams(t *testing.T) {
	u := MustParse("http://example.org/?b=1+2&&a=%7e&flag&b=%26#f")
	var pairs []string
	for name, value := range u.Params() {
		pairs = append(pairs, name, value)
	}
	if want := []string{"b", "1 2", "a", "~", "flag", "", "b", "&"}; !slices.Equal(pairs, want) {
		t.Errorf("Params = %q, want %q", pairs, want)
	}
	named := func(want string) func(string, string) bool {
		return func(name, _ string) bool { return name == want }
	}
	for want, got := range map[string]URL{
		"http://example.org/?a=%7e&b=1+2&b=%26&flag#f":             u.WithSortedParams(),
		"http://example.org/?a=%7e&flag#f":                         u.WithoutParams(named("b")),
		"http://example.org/?b=1+2&&a=%7e&flag&b=%26#f":            u.WithoutParams(named("c")),
		"http://example.org/?b=1+2&a=%7e&flag&b=%26&c+%2B=%2520#f": u.WithParam("c +", "%20"),
		"http://example.org/#f":                                    u.WithoutParams(func(_, _ string) bool { return true }),
		"mailto:a@example.org?subject=1%20%2B%201":                 MustParse("mailto:a@example.org").WithParam("subject", "1 + 1"),
		"http://a/?%F0%9F%8C%88&%EF%AC%83":                         MustParse("http://a/?ﬃ&🌈").WithSortedParams(),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got, _ := MustParse("mailto:?subject=1+1").Param("subject"); got != "1+1" {
		t.Errorf("a plus sign in mailto reads as %q", got)
	}
}

func TestTextMarshalling(t *testing.T) {
	type record struct{ Set, Unset URL }
	want := record{Set: MustParse("http://example.org/a")}
	text, err := json.Marshal(want)
	if string(text) != `{"Set":"http://example.org/a","Unset":""}` {
		t.Fatalf("got %s, %v", text, err)
	}
	got := record{Unset: want.Set}
	if err := json.Unmarshal(text, &got); err != nil || got != want {
		t.Errorf("got %v, %v", got, err)
	}
	if err := got.Set.UnmarshalText([]byte("relative")); err == nil || got != want {
		t.Errorf("a relative URL gives %v, %v", got, err)
	}
}

func TestNetURL(t *testing.T) {
	for input, want := range map[string]string{
		"https://a%40:b@[::1]:8443/a%2Fb?#c%2F": "https://a%40:b@[::1]:8443/a%2Fb?#c%2F",
		"http://example.org/a%2Fb|100%":         "http://example.org/a%2Fb%7C100%25",
		"mailto:a@example.org?subject=b":        "mailto:a@example.org?subject=b",
		"file:///etc/motd":                      "file:///etc/motd",
		"x:/a":                                  "x:/a",
		"x:/.//a":                               "x:/.//a",
		"x://":                                  "x://",
	} {
		if got := MustParse(input).NetURL().String(); got != want {
			t.Errorf("%s becomes %s, want %s", input, got, want)
		}
	}
}

func TestZeroURL(t *testing.T) {
	var zero URL
	for name, set := range setters {
		if u, _ := set(zero, "a"); !u.IsZero() {
			t.Errorf("setting %s gives %#v", name, u)
		}
	}
	if u := zero.WithParam("a", "b"); !u.IsZero() || zero.NetURL().String() != "" || zero.Redacted() != "" {
		t.Error("the zero URL is not empty")
	}
}

func TestDomainToUnicode(t *testing.T) {
	for input, want := range map[string]string{
		"xn--bcher-kva.example": "bücher.example", "xn--fa-hia.de": "faß.de",
		"example.org": "example.org", "xn--a.example": "xn--a.example", "xn--example-.org": "xn--example-.org",
	} {
		if got := DomainToUnicode(input); got != want {
			t.Errorf("DomainToUnicode(%q) = %q, want %q", input, got, want)
		}
	}
}

func TestAllocations(t *testing.T) {
	base := MustParse("https://example.org/a/b/c.html?q")
	for ref, want := range map[string]float64{
		"https://example.org:8443/a.b/%20?c=d#e": 0, "http://127.0.0.1:8080/": 0, "file:///srv/a.html": 0,
		"file:///C:/srv/a.html": 0, "https://example.org/.well-known/a": 0, "mailto:a@example.org": 0,
		"d.html": 1, "../../d.html#e": 1, "/d?e": 1, "#e": 1, "//example.com/": 1, "d/../e f": 1, "https://example.org": 1,
	} {
		// The average is rounded down, so a parser that the pool drops does not count.
		if got := testing.AllocsPerRun(200, func() { _, _ = base.Resolve(ref) }); got > want {
			t.Errorf("Resolve(%q) allocates %v times, want %v", ref, got, want)
		}
	}
}
