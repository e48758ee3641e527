package gitignore

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wend/wend/internal/testkit/testenv"
)

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestAgreesWithGit(t *testing.T) {
	git := testenv.Program(t, "git")
	files := map[string]string{
		".gitignore": "\ufeff*.log\r\n!keep.log\n/top.md\nbuild/\n!build/saved.md\ndocs/*.tmp\n**/gen/**\na/**/z.md\n" +
			"# comment\n\\#hash\nspace.md   \nv[0-9].md\nw[!0-9].md\nx[[:upper:]].md\nq?.md\nopen[.md\n(é).md\nonly/*\n!only/this.md\n",
		"sub/.gitignore": "!*.log\n/local.md\n",
	}
	names := strings.Fields(`a.log keep.log d/keep.log d/b.log sub/c.log top.md d/top.md build/x.md build/saved.md d/build/x.md
		e/build docs/a.tmp docs/d/a.tmp d/docs/a.tmp gen/a.md d/gen/e/a.md a/z.md a/b/c/z.md d/a/z.md #hash space.md v1.md vx.md
		w1.md wx.md xA.md x1.md q1.md q12.md open[.md (é).md only/this.md only/that.md local.md sub/local.md sub/d/local.md`)
	for _, name := range names {
		files[name] = ""
	}
	root := writeFiles(t, files)
	var listed []byte
	for _, args := range [][]string{{"init", "-q"}, {"ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"}} {
		var err error
		if listed, err = exec.Command(git, append([]string{"-C", root}, args...)...).Output(); err != nil {
			t.Fatal(err)
		}
	}
	kept, folder := strings.Split(string(listed), "\x00"), Open(root)
	for _, name := range names {
		if got, want := folder.Ignores(filepath.Join(root, name), false), !slices.Contains(kept, name); got != want {
			t.Errorf("Ignores(%s) = %v, git says %v", name, got, want)
		}
	}
}

func TestRulesOfTheRepositoryAround(t *testing.T) {
	root := writeFiles(t, map[string]string{
		".git/info/exclude": "mine.md\n", ".gitignore": "*.html\n/public\n", "docs/a.md": "", "public/index.html": "",
	})
	for _, c := range []struct {
		folder, file string
		want         bool
	}{
		{"docs", "docs/a.html", true},
		{"docs", "docs/mine.md", true},
		{"docs", "docs/a.md", false},
		{"docs", "outside.html", false},
		{".", ".git/description", true},
		{"public", "public/index.html", false},
	} {
		if got := Open(filepath.Join(root, c.folder)).Ignores(filepath.Join(root, c.file), false); got != c.want {
			t.Errorf("in %s, Ignores(%s) = %v", c.folder, c.file, got)
		}
	}
}

func FuzzParseRule(f *testing.F) {
	for _, seed := range []string{"*.log", "!/a/**/b/", `[!a-z\]]`, `a\`, "[[:alpha:]]", "[^]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		r, ok := parseRule(line)
		plain := line != "" && !strings.ContainsFunc(line, func(c rune) bool { return c > '~' || strings.ContainsRune(`*?[\/!# `, c) })
		if plain && (!ok || !r.pattern.MatchString("dir/"+line) || r.pattern.MatchString(line+"x")) {
			t.Errorf("%q does not match just itself", line)
		}
	})
}
