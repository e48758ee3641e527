package cookiefile

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/http/httpguts"
)

func describe(content string) string {
	entries, err := Read(strings.NewReader(content))
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("%s %d %s %t %d %s=%s", e.Domain, e.Port, e.Path, e.Secure, max(e.Expires.Unix(), 0), e.Name, e.Value))
	}
	return strings.Join(lines, "\n")
}

func TestLines(t *testing.T) {
	for line, want := range map[string]string{
		"a.test|FALSE|/|FALSE|0|n|v":                  "a.test 0 / false 0 n=v",
		"#HttpOnly_.A.test|TRUE|/x y|TRUE|17|n|v w":   ".a.test 0 /x y true 17 n=v w",
		"a.test|true|/|false||n|\"v\"":                `.a.test 0 / false 0 n="v"`,
		".a.test|FALSE|/|FALSE|-1|n|":                 "a.test 0 / false 0 n=",
		"a.test|FALSE|/|FALSE||n|":                    "a.test 0 / false 0 n=",
		"a.test|FALSE|/|FALSE||n|12":                  "a.test 0 / false 0 n=12",
		"a.test:8080|FALSE|/|FALSE|1900000000.25|n|v": "a.test 8080 / false 1900000000 n=v",
		"a.test|FALSE|/|FALSE|1900000000250|n|v":      "a.test 0 / false 1900000000 n=v",
		"a.test|FALSE|/|FALSE|253402300799|n|v":       "a.test 0 / false 253402300799 n=v",
		"a.test|FALSE|/|FALSE|9223372036854775807|n|": "a.test 0 / false 0 n=",
		"bücher.test|FALSE|/|FALSE|0|n|v":             "xn--bcher-kva.test 0 / false 0 n=v",
		"127.0.0.1:81|FALSE|/|FALSE|0|n|v":            "127.0.0.1 81 / false 0 n=v",
		"::1|FALSE|/|FALSE|0|n|v":                     "[::1] 0 / false 0 n=v",
		"::1:8123|FALSE|/|FALSE|0|n|v":                "[::1] 8123 / false 0 n=v",
		"2001:db8::1:5|FALSE|/|FALSE|0|n|v":           "[2001:db8::1:5] 0 / false 0 n=v",
		"[::1].local|FALSE|/|FALSE||n|v":              "[::1] 0 / false 0 n=v",
		"localhost.local|FALSE|/|TRUE||n|v":           "localhost 0 / true 0 n=v",
		"printer.local|FALSE|/|FALSE||n|v":            "printer.local 0 / false 0 n=v",
	} {
		for _, separator := range []string{"\t", " ", "    ", "\u00a0 "} {
			for _, end := range []string{"", "\n", " \r\n\r\n", "\r"} {
				content := "\ufeff# Netscape HTTP Cookie File" + end + "\n" + strings.ReplaceAll(line, "|", separator) + end
				if got := describe(content); got != want {
					t.Errorf("%q: got %q, want %q", content, got, want)
				}
			}
		}
	}
}

func TestUTF16(t *testing.T) {
	content := "\xff\xfe" + strings.Join(strings.Split("a.test\tFALSE\t/\tFALSE\t0\tn\tv\r\n", ""), "\x00") + "\x00"
	if got := describe(content); got != "a.test 0 / false 0 n=v" {
		t.Error(got)
	}
}

func TestWrongFiles(t *testing.T) {
	for content, want := range map[string]string{
		"":                                        "holds no cookies",
		"# Netscape HTTP Cookie File\n":           "holds no cookies",
		`[{"name": "n", "value": "s3cret"}]`:      "line 1: this is JSON",
		"\n{\n\t\"n\": \"s3cret\"}":               "line 2: this is JSON",
		"SQLite format 3\x00s3cret":               "line 1: this is a database",
		"Cookie: n=s3cret":                        "line 1: this is a header",
		"n=s3cret; m=1":                           "line 1: this is a header",
		"#\r\na.test\tFALSE\t/\ts3cret":           "line 2: expected the seven fields",
		"n\ts3cret\ta.test\t/\tSession\t9\tyes":   "line 1: expected TRUE or FALSE",
		"a.test\tFALSE\t/\tFALSE\ts3cret\tn\tv":   "line 1: expected the expiry",
		"a.test\tFALSE\t/\tFALSE\t0\tn\ts3cret\a": "line 1: the cookie holds a control character",
		strings.Repeat("#", maxBytes+1):           "larger than 16 MiB",
	} {
		got := describe(content)
		if !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%.60q: got %q, want %q", content, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("#HttpOnly_.a.test:80\tTRUE\t/\tTRUE\t1.5\tn\tv\r\n")
	f.Add("::1 FALSE / FALSE n")
	f.Fuzz(func(t *testing.T, content string) {
		entries, _ := Read(strings.NewReader(content))
		for _, e := range entries {
			if e.Domain == "" || !httpguts.ValidHeaderFieldValue(e.Name+"="+e.Value) {
				t.Errorf("%+v cannot be sent", e)
			}
		}
	})
}
