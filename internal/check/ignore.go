package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// Ignore holds the patterns of .wendignore files. A nil *Ignore matches nothing.
type Ignore struct {
	// Dir is the working directory.
	Dir   string
	files []ignoreFile
}

type ignoreFile struct {
	dir  string
	list []*regexp.Regexp
	set  patterns.Set // of that list
}

var (
	// regexpSyntax matches what a pasted URL or path is unlikely to hold.
	regexpSyntax    = patterns.Lazy(`^\^|\$$|\\|\.[*+]|\|.*\)|\][*+{]|\(\?|\?://`)
	leadingWildcard = patterns.Lazy(`^\^?(?:\.[*+]\??)+`)
	lineComment     = patterns.Lazy(`(?:^|\s)#.*`)
)

// Add reads the .wendignore file of a folder. Each line is text to be found in a
// URL or path, in which * stands for anything, or else a regular expression.
func (ig *Ignore) Add(content []byte, dir string) error {
	var list []*regexp.Regexp
	for i, line := range splitLines(string(textenc.Decode(content))) {
		line = strings.TrimSpace(lineComment().ReplaceAllString(line, ""))
		if line == "" {
			continue
		}
		if line[0] == '!' {
			return fmt.Errorf("line %d: a leading ! cannot negate a pattern", i+1)
		}
		expression := line
		if !regexpSyntax().MatchString(line) {
			expression = wildcardExpression(cmp.Or(strings.TrimLeft(strings.TrimPrefix(line, "./"), "*"), "*"))
		}
		re, err := regexp.Compile(expression)
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		list = append(list, re)
	}
	ig.files = append(ig.files, ignoreFile{dir, list, patterns.NewSet(list)})
	return nil
}

// wildcardExpression matches text as it was written, or as a URL spells it.
func wildcardExpression(text string) string {
	spellings := []string{text}
	if u, err := weburl.Parse(text); err == nil && u.HasHost() && graph.OriginOf(text) != "" {
		spellings = append(spellings, u.String(), scheme.Normalize(u).String())
	} else if u, err := weburl.Parse("http://host/" + text); err == nil && !strings.Contains(text, "./") {
		spellings = append(spellings, strings.TrimPrefix(u.String(), "http://host/"))
	}
	for i, s := range spellings {
		spellings[i] = strings.ReplaceAll(regexp.QuoteMeta(strings.ReplaceAll(s, "**/", "*")), `\*`, ".*")
	}
	return strings.Join(slices.Compact(spellings), "|")
}

// Matches reports whether a URL is ignored. A local file is matched by its path
// from the pattern's folder or the working directory, so that where the project
// is kept makes no difference.
func (ig *Ignore) Matches(url string) bool {
	if ig == nil || len(ig.files) == 0 {
		return false
	}
	path, local := LocalPath(url)
	if _, fragment, found := strings.Cut(url, "#"); found {
		path += "#" + weburl.Unescape(fragment)
	}
	if local {
		return ig.MatchesFile(path, strings.HasSuffix(url, "/"))
	}
	return slices.ContainsFunc(ig.files, func(f ignoreFile) bool { return f.set.Matches(url) })
}

// Exclusions returns patterns that keep a crawl from requesting what is ignored.
// They pass over file URLs, whose first folders are no part of the project.
func (ig *Ignore) Exclusions() (exclusions []*regexp.Regexp) {
	var all []*regexp.Regexp
	for _, f := range ig.files {
		all = append(all, f.list...)
	}
	for _, p := range all {
		e := "(?:" + leadingWildcard().ReplaceAllString(p.String(), "") + ")"
		expression := "^(?:[^f]|f[^i]|fi[^l]).*" + e
		if prefix, _ := p.LiteralPrefix(); prefix == "" || !strings.HasPrefix("file", prefix) { // as in "file*.md"
			expression += "|^" + e
		}
		if re, err := regexp.Compile(expression); err == nil {
			exclusions = append(exclusions, re)
		}
	}
	return exclusions
}

// MatchesFile is Matches for the absolute path of a file or folder.
func (ig *Ignore) MatchesFile(path string, isDir bool) bool {
	for _, f := range ig.files {
		for _, dir := range slices.Compact([]string{f.dir, ig.Dir}) {
			name, err := filepath.Rel(dir, path)
			if err != nil || name == "." || dir != f.dir && !filepath.IsLocal(name) {
				continue
			}
			name = filepath.ToSlash(name)
			if isDir {
				name += "/"
			}
			if f.set.Matches(name) || f.set.Matches("/"+name) {
				return true
			}
		}
	}
	return false
}
