package netrc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const sample = `# a comment, with machine in it
machine a.test login ann password #1
machine A.test
	login bob account x
	password "two \"words\""
macdef init
machine macro.test login no

default login anonymous password me@
`

func TestFind(t *testing.T) {
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n"), "\ufeff" + sample} {
		path := filepath.Join(t.TempDir(), "netrc")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("NETRC", path)
		file, err := ReadDefault()
		if err != nil {
			t.Fatal(err)
		}
		for _, tt := range []struct {
			host, user string
			orDefault  bool
			password   string
		}{
			{"a.test", "", true, "#1"},
			{"a.test", "bob", true, `two "words"`},
			{"a.test", "eve", true, ""},
			{"macro.test", "", true, "me@"},
			{"b.test", "", false, ""},
		} {
			if got, ok := file.Find(tt.host, tt.user, tt.orDefault); got.Password != tt.password || ok != (tt.password != "") {
				t.Errorf("%+v: found %+v", tt, got)
			}
		}
	}
}

func TestErrorsQuoteNoValue(t *testing.T) {
	if _, err := Parse("machine a\npassword \"s3cret"); err == nil || err.Error() != "line 2: a quote is not closed" {
		t.Errorf("error %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse(text)
		again, againErr := Parse("# first\n" + text + "\n")
		if (err == nil) != (againErr == nil) || !slices.Equal(file, again) {
			t.Errorf("%v, %v; after a comment %v, %v", file, err, again, againErr)
		}
	})
}
