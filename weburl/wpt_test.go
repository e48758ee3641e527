package weburl

import (
	"encoding/json"
	"os"
	"strconv"
	"testing"

	"golang.org/x/net/idna"

	"github.com/wend/wend/internal/testkit/testenv"
)

func readWPT(t *testing.T, name string, into any) {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, "urls/wpt/"+name))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, into); err != nil {
		t.Fatal(err)
	}
}

// wptCases returns a file's cases without the comments between them.
func wptCases(t *testing.T, name string, want int) (cases []map[string]any) {
	t.Helper()
	var entries []any
	readWPT(t, name, &entries)
	for _, entry := range entries {
		if c, ok := entry.(map[string]any); ok {
			cases = append(cases, c)
		}
	}
	if len(cases) != want {
		t.Fatalf("%s has %d cases, want %d", name, len(cases), want)
	}
	return cases
}

// checkAttributes compares u with the attributes of the browser's URL class.
func checkAttributes(t *testing.T, label string, u URL, want map[string]any) {
	t.Helper()
	marked := func(mark, s string) string {
		if s == "" {
			return ""
		}
		return mark + s
	}
	port := ""
	if n, ok := u.Port(); ok {
		port = strconv.Itoa(n)
	}
	for name, got := range map[string]string{
		"href": u.String(), "origin": u.Origin(), "protocol": u.Scheme() + ":",
		"username": u.Username(), "password": u.Password(),
		"host": u.Host(), "hostname": u.Hostname(), "port": port,
		"pathname": u.Path(), "search": marked("?", u.Query()), "hash": marked("#", u.Fragment()),
	} {
		if value, ok := want[name]; ok && got != value {
			t.Errorf("%s: %s is %q, want %q", label, name, got, value)
		}
	}
	if again, err := Parse(u.String()); again != u {
		t.Errorf("%s: %#v parses again as %#v, %v", label, u, again, err)
	}
}

func TestWPTParsing(t *testing.T) {
	for _, c := range wptCases(t, "urltestdata.json", 891) {
		var base URL
		if s, ok := c["base"].(string); ok {
			base = MustParse(s)
		}
		input := c["input"].(string)
		label := strconv.Quote(input) + " against " + base.String()
		u, err := base.Resolve(input)
		if (err != nil) != (c["failure"] == true) {
			t.Errorf("%s: got %q, %v", label, u, err)
		} else if err == nil {
			checkAttributes(t, label, u, c)
		}
		if full, _, _ := base.Validate(input); full != u {
			t.Errorf("%s: the full parser gives %#v, the fast path %#v", label, full, u)
		}
	}
}

var setters = map[string]func(URL, string) (URL, error){
	"protocol": URL.WithScheme, "username": URL.WithUsername, "password": URL.WithPassword,
	"host": URL.WithHost, "hostname": URL.WithHostname, "port": URL.WithPort, "pathname": URL.WithPath,
	"search": func(u URL, s string) (URL, error) { return u.WithQuery(s), nil },
	"hash":   func(u URL, s string) (URL, error) { return u.WithFragment(s), nil },
	"href":   func(_ URL, s string) (URL, error) { return Parse(s) },
}

func TestWPTSetters(t *testing.T) {
	var file map[string][]any
	readWPT(t, "setters_tests.json", &file)
	count := 0
	for name, set := range setters {
		for _, entry := range file[name] {
			c := entry.(map[string]any)
			href, value := c["href"].(string), c["new_value"].(string)
			u, _ := set(MustParse(href), value)
			checkAttributes(t, href+" with "+name+" "+strconv.Quote(value), u, c["expected"].(map[string]any))
			count++
		}
	}
	if count != 278 {
		t.Errorf("ran %d cases, want 278", count)
	}
}

// x/net/idna has Unicode 15 tables before Go 1.27, and the cases are Unicode 17's.
func TestWPTDomains(t *testing.T) {
	for _, file := range []struct {
		name              string
		cases, needTables int
	}{{"toascii.json", 87, 7}, {"IdnaTestV2.json", 2671, 74}} {
		var failed []string
		for _, c := range wptCases(t, file.name, file.cases) {
			input := c["input"].(string)
			if input == "" {
				continue // "https:///x" has the host x
			}
			want, _ := c["output"].(string)
			if u, _ := Parse("https://" + input + "/x"); u.Host() != want {
				failed = append(failed, input)
			}
		}
		if idna.UnicodeVersion != "15.0.0" {
			file.needTables = 0
		}
		if len(failed) != file.needTables {
			t.Errorf("%s: %d cases fail, want %d: %+q", file.name, len(failed), file.needTables, failed)
		}
	}
}
