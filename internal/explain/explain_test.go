package explain

import (
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/urltest"
	"github.com/wend/wend/weburl"
)

func TestSteps(t *testing.T) {
	for input, want := range map[string]string{
		"https://example.org/a?b#c":           "port 443. Start TLS. Ask for /a?b (GET)",
		"ftp://ann@example.org/%2Fetc/":       "Log in as ann. Change to /etc (CWD). List the directory.",
		"file:///etc/motd":                    "Read /etc/motd",
		"gopher://example.org/7/find%09a b":   `Send the selector /find, a tab and the search "a b".`,
		"gopher://example.org/0ftp:h@/a":      "as a gateway, fetches ftp://h/a.",
		"gopher://example.org:23/8guest":      "Leave gopher for telnet://guest@example.org.",
		"gemini://example.org":                "port 1965. Start TLS.",
		"mailto:a@example.org?subject=Hi":     "message to a@example.org. Give it the subject Hi.",
		"news:1@example.org":                  "your own news server, usually on port 119. Retrieve the article <1@example.org>",
		"nntp://example.org/comp.lang.c/42":   "group comp.lang.c (GROUP). Retrieve article 42",
		"rlogin://ann@example.org":            "port 513. Log in as ann.",
		"finger://example.org//W%20ann":       "Ask about ann, in full",
		"whois://example.org/example.com":     "port 43. Send the query example.com",
		"wais://example.org/db?nren":          "Search the database db for nren",
		"prospero://example.org//a%003":       "over UDP. Ask for version 3 of the object /a.",
		"z39.50r://example.org/books?1;esn=f": "Search books for 1 (Search). Retrieve the first record, with the element set f",
		"ldap://example.org/o=A?cn?one":       "Search the children of o=A for (objectClass=*). Read cn",
		"mid:m@example.org/p@example.org":     "Content-ID is <p@example.org>",
		"data:text/html;base64,aGk=":          "gives 2 bytes of text/html",
		"wais://example.org/":                 "None can be taken: the database is missing.",
	} {
		if got := strings.Join(URL(weburl.MustParse(input)).Steps, " "); !strings.Contains(got, want) {
			t.Errorf("%s: %q lacks %q", input, got, want)
		}
	}
}

func TestEverySchemeIsExplained(t *testing.T) {
	g := urltest.New()
	for _, name := range urltest.Schemes() {
		if (schemeNames[name] == "") != (name == "unknown") {
			t.Errorf("%s is described as %q", name, schemeNames[name])
		}
		for range 200 {
			if u, err := weburl.Parse(g.URL(name)); err == nil && len(URL(u).Steps) == 0 {
				t.Errorf("%s has no steps", u)
			}
		}
	}
}
