package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Faults are planted with plain patterns, so that the choice owes nothing to wend's readers.

// faultsOfAKind is the most faults of each kind in one repository.
const faultsOfAKind = 40

var (
	pageName = regexp.MustCompile(`\.(?:md|mdx|rst|adoc|ipynb)$`)
	// notProse matches fenced code, comments and code spans.
	notProse = regexp.MustCompile("(?ms)^[ \t>]*````.*?^[ \t>]*````|^[ \t>]*```.*?^[ \t>]*```|^[ \t]*~~~.*?^[ \t]*~~~|<!--.*?-->|``.+?``|`[^`\n]+`")
	adocCode = regexp.MustCompile("(?ms)^----$.*?^----$|^\\.{4}$.*?^\\.{4}$|^////$.*?^////$|^//[^\n]*|`[^`\n]+`")
	linkTo   = map[string]*regexp.Regexp{
		".rst":  regexp.MustCompile(":(?:doc|ref):`(?:[^`<]*<)?([\\w/.-]+)>?`"),
		".adoc": regexp.MustCompile(`xref:([\w/:.#-]+)\[`),
	}
	markdownLink = regexp.MustCompile(`\]\(([\pL\d/._#%-]+(?:\?id=[\pL\d_-]+)?)\)`)
	headingLine  = regexp.MustCompile(`(?m)^(?:#{1,6}|={2,6}) +([^{<\[\n]*[^{<\[\s])$`)
	notAWord     = regexp.MustCompile(`[^\pL\d]+`)
)

// pages holds the source documents of a repository, by path. A removed one is nil.
type pages struct {
	text    map[string][]byte
	changed map[string]bool
	byStem  map[string][]string
	links   []writtenLink
}

// A writtenLink is an internal link. end is the offset after its path, or after its fragment if it has no path.
type writtenLink struct {
	file, path, fragment string
	end                  int
}

// A fault makes a link in a file lead to a missing address that holds marker.
type fault struct{ file, marker, what string }

func (f fault) isFound(before, after verdict) bool {
	for a := range after.alarms {
		if a.file == f.file && !before.alarms[a] && strings.Contains(strings.ToLower(a.url), strings.ToLower(f.marker)) {
			return true
		}
	}
	return false
}

func stem(name string) string {
	name = path.Base(name[strings.LastIndexByte(name, ':')+1:])
	return strings.TrimSuffix(pageName.ReplaceAllString(name, ""), ".html")
}

func readPages(repo string) (*pages, error) {
	p := &pages{text: map[string][]byte{}, changed: map[string]bool{}, byStem: map[string][]string{}}
	err := filepath.WalkDir(repo, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case entry.Type().IsRegular() && pageName.MatchString(file):
			p.text[file], err = os.ReadFile(file)
			p.byStem[stem(file)] = append(p.byStem[stem(file)], file)
			p.findLinks(file)
		}
		return err
	})
	return p, err
}

// prose returns a file's text with its code blanked out.
func (p *pages) prose(file string) []byte {
	code := notProse
	switch path.Ext(file) {
	case ".rst":
		return p.text[file]
	case ".adoc":
		code = adocCode
	}
	return code.ReplaceAllFunc(p.text[file], func(s []byte) []byte { return slices.Repeat([]byte{'~'}, len(s)) })
}

func (p *pages) findLinks(file string) {
	pattern, ok := linkTo[path.Ext(file)]
	if !ok {
		pattern = markdownLink
	}
	text := p.prose(file)
	for _, m := range pattern.FindAllSubmatchIndex(text, -1) {
		ref := string(text[m[2]:m[3]])
		l := writtenLink{file: file, end: m[3]}
		l.path, l.fragment, _ = strings.Cut(strings.Replace(ref, "?id=", "#", 1), "#")
		name := strings.TrimRight(l.path, "/.")
		if name != "" {
			l.end = m[2] + len(strings.TrimSuffix(name, path.Ext(name)))
		}
		// A single letter is no address, but a convention of one site's templates.
		if (len(name) > 1 || l.path == "" && l.fragment != "") && !strings.HasPrefix(ref, "//") {
			p.links = append(p.links, l)
		}
	}
}

// target returns the page that a link names, if only one file has that name.
func (p *pages) target(l writtenLink) string {
	if l.path == "" {
		return l.file
	}
	files := p.byStem[stem(l.path)]
	if len(files) != 1 || strings.HasSuffix(l.path, "/") && strings.Count(l.path, "/") == 1 || !strings.Contains(files[0], path.Dir(strings.Trim(l.path, "./"))) {
		return ""
	}
	return files[0]
}

// shuffled returns the links in a random order.
func (p *pages) shuffled(random *rand.Rand) []writtenLink {
	links := slices.Clone(p.links)
	random.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
	return links
}

func (p *pages) insert(file string, at int, text string) {
	p.text[file], p.changed[file] = slices.Insert(p.text[file], at, []byte(text)...), true
}

func (p *pages) save() error {
	var errs []error
	for file := range maps.Keys(p.changed) {
		if p.text[file] == nil {
			errs = append(errs, os.Remove(file))
		} else {
			errs = append(errs, os.WriteFile(file, p.text[file], 0o644))
		}
	}
	return errors.Join(errs...)
}

func plantTypos(p *pages, random *rand.Rand) (faults []fault) {
	links := p.shuffled(random)
	links = links[:min(len(links), faultsOfAKind)]
	// Later offsets come first, so that the earlier ones stay right.
	slices.SortFunc(links, func(a, b writtenLink) int { return b.end - a.end })
	for i, l := range links {
		typo := fmt.Sprintf("zq%dz", i)
		p.insert(l.file, l.end, typo)
		faults = append(faults, fault{l.file, typo, "a typo in " + l.path + "#" + l.fragment})
	}
	return faults
}

func removePages(p *pages, random *rand.Rand) (faults []fault) {
	linking := map[string]bool{}
	for _, l := range p.shuffled(random) {
		target := p.target(l)
		if len(faults) < faultsOfAKind && target != "" && target != l.file && !linking[target] && !p.changed[target] && !p.changed[l.file] {
			p.text[target], p.changed[target], linking[l.file] = nil, true, true
			faults = append(faults, fault{l.file, stem(l.path), "the removal of " + l.path})
		}
	}
	return faults
}

func renameHeadings(p *pages, random *rand.Rand) (faults []fault) {
	letters := func(s string) string { return strings.ToLower(notAWord.ReplaceAllString(s, "")) }
	for _, l := range p.shuffled(random) {
		target := p.target(l)
		if len(faults) == faultsOfAKind || target == "" || l.fragment == "" {
			continue
		}
		text := p.text[target]
		headings := slices.DeleteFunc(headingLine.FindAllSubmatchIndex(text, -1), func(m []int) bool {
			return letters(string(text[m[2]:m[3]])) != letters(unescape(l.fragment))
		})
		// An anchor that is also written out, as an id, outlives its heading.
		explicit := regexp.MustCompile(`(?:\{\s*#|\[#|\[\[|(?:id|name)=["']?)` + regexp.QuoteMeta(l.fragment) + `\b`)
		if len(headings) == 1 && !explicit.Match(text) {
			p.insert(target, headings[0][2], "Renamed ")
			faults = append(faults, fault{l.file, unescape(l.fragment), "the renaming of " + l.path + "#" + l.fragment})
		}
	}
	return faults
}
