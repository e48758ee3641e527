package generator

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/wend/wend/links"
	"github.com/wend/wend/weburl"
)

// An obsidianVault finds a file by the end of its path, in any letter case.
type obsidianVault struct {
	top   string
	files func() map[string][]string // by vaultKey of their names
}

func findObsidian(in Dir, forced bool) Site {
	if !forced && !in.Has(".obsidian") && (!in.Has("publish.css") || !slices.ContainsFunc(in.Entries, isMarkdownEntry)) {
		return nil
	}
	return &obsidianVault{in.Path, sync.OnceValue(func() map[string][]string {
		files := map[string][]string{}
		for _, file := range filesIn(in.Path) {
			if !strings.Contains("/"+relative(in.Path, file), "/.") { // as in .trash
				key := vaultKey(filepath.Base(file))
				files[key] = append(files[key], file)
			}
		}
		return files
	})}
}

func vaultKey(name string) string { return strings.ToLower(norm.NFC.String(filepath.ToSlash(name))) }

func (*obsidianVault) Dialect() links.Dialect { return links.Obsidian }

func (v *obsidianVault) Holds(file string) bool { return within(v.top, file) && isMarkdownFile(file) }

func (v *obsidianVault) Resolve(from string, l Link) Target {
	name, file := strings.TrimSpace(l.Path), from
	if name != "" {
		file = v.find(from, name+".md")
	}
	if file == "" {
		file = v.find(from, name)
	}
	switch {
	case file == "" && !strings.HasPrefix(l.Rel, "wend:"):
		return Target{}
	case file == "" && path.Ext(name) == "":
		return Target{Path: besideFile(from, name+".md")}
	case file == "":
		return Target{Path: besideFile(from, name)}
	case !isMarkdownFile(file):
		return Target{Path: file, Fragment: l.Fragment}
	}
	return Target{Path: file, Fragment: obsidianAnchor(weburl.Unescape(l.Fragment))}
}

// find prefers the file beside the note, then the one from the vault's top, then the shortest path.
func (v *obsidianVault) find(from, name string) (best string) {
	beside, fromTop, end := vaultKey(besideFile(from, name)), vaultKey(under(v.top, name)), vaultKey("/"+name)
	for _, file := range v.files()[vaultKey(path.Base(name))] {
		key := vaultKey(file)
		switch {
		case key == beside:
			return file
		case key == fromTop, strings.HasSuffix(key, end) && (best == "" || len(file) < len(best)):
			best = file
		}
	}
	return best
}

// obsidianAnchor returns the anchor of a block, or of the last of a path of headings.
func obsidianAnchor(fragment string) string {
	fragment = strings.TrimSpace(fragment[strings.LastIndexByte(fragment, '#')+1:])
	if strings.HasPrefix(fragment, "^") {
		return fragment
	}
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(fragment), isGap), " ")
}
