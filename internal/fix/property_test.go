package fix

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/weburl"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runGit(t *testing.T, dir string, input []byte, args ...string) {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "git"), append([]string{"-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "core.autocrlf=false"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, bytes.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func commit(t *testing.T, dir string) {
	runGit(t, dir, nil, "add", "-A")
	runGit(t, dir, nil, "commit", "-qm", "change", "--allow-empty")
}

func planFor(t *testing.T, dir string, cfg crawl.Config, wayback *Wayback) (*check.Result, []*Repair) {
	t.Helper()
	job := check.Job{Inputs: []weburl.URL{folder.AsFolder(folder.FileURL(dir))}, Dir: dir, Config: cfg}
	planner := NewPlanner(t.Context(), job.Inputs, 0)
	defer planner.Close()
	planner.Wayback, planner.Warn = wayback, func(err error) { t.Error(err) }
	result, _, err := job.Run(t.Context())
	must(t, err)
	repairs, err := planner.Plan(result)
	must(t, err)
	return result, repairs
}

// applySure makes the repairs by way of git apply, and sees that it gives the same bytes.
func applySure(t *testing.T, dir string, repairs []*Repair) {
	t.Helper()
	var sure []*Repair
	for _, r := range repairs {
		if r.Sure {
			sure = append(sure, r)
		}
	}
	top, _ := filepath.EvalSymlinks(dir)
	var diff []byte
	files := Files(sure)
	for _, f := range files {
		name, _ := filepath.Rel(top, f.Path)
		diff = append(diff, f.Diff(filepath.ToSlash(name))...)
	}
	if len(files) > 0 {
		runGit(t, dir, diff, "apply", "--whitespace=nowarn")
	}
	for _, f := range files {
		if now, _ := os.ReadFile(f.Path); !bytes.Equal(now, f.New) {
			t.Fatalf("the diff makes %s\n%q, not\n%q", f.Path, now, f.New)
		}
	}
}

// A kind is a format: a whole file, a heading with its text, and the ways to write a link.
type kind struct {
	extension, whole, heading string
	links                     []string
}

var kinds = []kind{
	{".md", "%sé\n```\n[code](gone.md)\n```\n", "## %s\n\n%s\n\n", []string{"[a](%s)\n\n", "[a](<%s> 'é')\n\n", "<a href='%s'>é</a>\n\n"}},
	{".mdx", "%s", "## %s\n\n%s\n\n", []string{"é [a](%s)\n\n"}},
	{".html", "<!doctype html>\n%s", "<h2 id=%s>é</h2>\n<p>%s\n", []string{"<a href=\"%s\">é</a>\n", "<a href=%s>a</a>\n", "<a href='%s'></a>\n"}},
	{".xhtml", "<html xmlns=\"http://www.w3.org/1999/xhtml\">\n%s</html>", "<h2 id=\"%s\"/>\n<p>%s</p>\n", []string{"<a href=\"%s\"/>\n"}},
	{".rst", "%s", "%s\n==============================\n\n%s\n\n", []string{"é `a <%s>`__\n\n"}},
	{".adoc", "%s", "[#%s]\n== Heading\n\n%s\n\n", []string{"é link:%s[a]\n\n"}},
	{".ipynb", "{\"cells\": [{\"cell_type\": \"markdown\", \"source\": [\n%s\"\"]}]}", "\"## %s\\n\",\n\"%s\\n\",\n", []string{"\"\\u00e9é [a](%s)\\n\",\n"}},
	{".gmi", "%s", "", []string{"=> %s é\n"}},
	{".css", "%s", "", []string{"a { background: url(%s) } /* é */\n", "@import \"%s\";\n"}},
	{".svg", "<svg xmlns=\"http://www.w3.org/2000/svg\">\n%s</svg>", "", []string{"<a href=\"%s\"/>\n"}},
}

type randomFile struct {
	kind
	name     string
	headings []string
	prose    []string
	links    []randomLink
	newline  string
	encoding encoding.Encoding
}

type randomLink struct {
	form, written string
	to            *randomFile
	heading       int // from 1, or 0
}

func (f *randomFile) text(ref func(randomLink) string) string {
	var body strings.Builder
	for _, l := range f.links {
		fmt.Fprintf(&body, l.form, ref(l))
	}
	for i, heading := range f.headings {
		fmt.Fprintf(&body, f.heading, heading, f.prose[i])
	}
	if f.heading == "" { // so that git can tell it from the others
		body.WriteString("/* " + strings.Join(f.prose, "\n") + " */\n")
	}
	return strings.ReplaceAll(fmt.Sprintf(f.whole, body.String()), "\n", f.newline)
}

func (f *randomFile) save(t *testing.T, dir string) {
	content, err := f.encoding.NewEncoder().String(f.text(func(l randomLink) string { return l.written }))
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(dir, path.Dir(f.name)), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, f.name), []byte(content), 0o600))
}

func randomWord(r *rand.Rand) string {
	word := make([]byte, 9)
	for i := range word {
		word[i] = byte('a' + r.IntN(26))
	}
	return string(word)
}

func randomSite(r *rand.Rand) (files []*randomFile) {
	encodings := []encoding.Encoding{unicode.UTF8, unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)}
	for i := range 2 * len(kinds) {
		f := &randomFile{kind: kinds[i%len(kinds)], newline: []string{"\n", "\r\n"}[r.IntN(2)], encoding: encodings[r.IntN(len(encodings))]}
		f.name = path.Join([]string{"", "a", "a/b", "c"}[r.IntN(4)], randomWord(r)+f.extension)
		for range 3 {
			var words []string
			for range 30 {
				words = append(words, randomWord(r))
			}
			f.prose = append(f.prose, strings.Join(words, " "))
			if f.heading != "" {
				f.headings = append(f.headings, randomWord(r))
			}
		}
		files = append(files, f)
	}
	for i, f := range files {
		for _, to := range []*randomFile{files[r.IntN(len(files))], files[r.IntN(len(files))], files[(i+2)%len(files)], files[(i+5)%len(files)]} {
			l := randomLink{form: f.kind.links[r.IntN(len(f.kind.links))], to: to, heading: r.IntN(len(to.headings) + 1)}
			ref, _ := filepath.Rel(path.Dir(f.name), to.name)
			l.written = filepath.ToSlash(ref)
			if l.heading > 0 {
				l.written += "#" + to.headings[l.heading-1]
			}
			f.links = append(f.links, l)
		}
	}
	return files
}

func TestRandomMovesAreMended(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, dir := rand.New(rand.NewPCG(seed, 1)), t.TempDir()
			files := randomSite(r)
			for _, f := range files {
				f.save(t, dir)
			}
			runGit(t, dir, nil, "init", "-q")
			commit(t, dir)
			for round := range 3 {
				for range 4 {
					f := files[r.IntN(len(files))]
					must(t, os.Remove(filepath.Join(dir, f.name)))
					name := []string{path.Base(f.name), randomWord(r) + f.extension, randomWord(r) + " (é & ü)'" + f.extension}[r.IntN(3)]
					if r.IntN(3) > 0 {
						f.name = path.Join([]string{"", "a", "d", "d/e f"}[r.IntN(4)], name)
					}
					if f.headings != nil && r.IntN(2) == 0 {
						f.headings[r.IntN(len(f.headings))] = randomWord(r)
					}
					f.save(t, dir)
				}
				// The first round is history, the second is in the index, and the last in the work tree.
				switch round {
				case 0:
					commit(t, dir)
				case 1:
					runGit(t, dir, nil, "add", "-A")
				}
			}
			before, repairs := planFor(t, dir, crawl.Config{}, nil)
			applySure(t, dir, repairs)
			after, again := planFor(t, dir, crawl.Config{}, nil)
			if before.Summary.Broken == 0 || len(after.Problems)+len(again) > 0 {
				t.Errorf("of %d problems, these are left: %.600s", before.Summary.Broken, fmt.Sprint(after.Problems))
			}
			for _, f := range files {
				f.verify(t, dir)
			}
		})
	}
}

// verify sees that only a file's links have changed, and that each leads where it did.
func (f *randomFile) verify(t *testing.T, dir string) {
	content, err := os.ReadFile(filepath.Join(dir, f.name))
	must(t, err)
	text, err := f.encoding.NewDecoder().Bytes(content)
	must(t, err)
	const hole = "HOLE"
	refs := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(f.text(func(randomLink) string { return hole })), hole, `(\S+)`) + "$").FindSubmatch(text)
	if again, _ := f.encoding.NewEncoder().Bytes(text); refs == nil || !bytes.Equal(again, content) {
		t.Fatalf("%s has changed outside its links:\n%s", f.name, text)
	}
	for i, l := range f.links {
		u, err := url.Parse(strings.ReplaceAll(html.UnescapeString(string(refs[i+1])), `\`, ""))
		must(t, err)
		want := l.to.name + "#"
		if l.heading > 0 {
			want += l.to.headings[l.heading-1]
		}
		if got := path.Join(path.Dir(f.name), cmp.Or(u.Path, path.Base(f.name))) + "#" + u.Fragment; got != want {
			t.Errorf("%s: %s leads to %s, not %s", f.name, refs[i+1], got, want)
		}
	}
}
