package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wend/wend/internal/text/textenc"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// Ignore holds the patterns of .wendignore files. A nil *Ignore matches nothing.
type Ignore struct {
	// Dir is the working directory.
	Dir      string
	patterns []ignorePattern
}

type ignorePattern struct {
	*regexp.Regexp
	dir string // where its file is
}

var (
	// regexpSyntax matches what a pasted URL or path is unlikely to hold.
	regexpSyntax    = regexp.MustCompile(`^\^|\$$|\\|\.[*+]|\|.*\)|\][*+{]|\(\?|\?://`)
	leadingWildcard = regexp.MustCompile(`^\^?(?:\.[*+]\??)+`)
	lineComment     = regexp.MustCompile(`(?:^|\s)#.*`)
)

// Add reads the .wendignore file of a folder. Each line is text to be found in a
// URL or path, in which * stands for anything, or else a regular expression.
func (ig *Ignore) Add(content []byte, dir string) error {
	for i, line := range splitLines(string(textenc.Decode(content))) {
		line = strings.TrimSpace(lineComment.ReplaceAllString(line, ""))
		if line == "" {
			continue
		}
		if line[0] == '!' {
			return fmt.Errorf("line %d: a leading ! cannot negate a pattern", i+1)
		}
		expression := line
		if !regexpSyntax.MatchString(line) {
			expression = wildcardExpression(cmp.Or(strings.TrimLeft(strings.TrimPrefix(line, "./"), "*"), "*"))
		}
		re, err := regexp.Compile(expression)
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		ig.patterns = append(ig.patterns, ignorePattern{re, dir})
	}
	return nil
}

// wildcardExpression matches text as it was written, or as a URL spells it.
func wildcardExpression(text string) string {
	spellings := []string{text}
	if u, err := weburl.Parse(text); err == nil && u.HasHost() && OriginOf(text) != "" {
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
	if ig == nil || len(ig.patterns) == 0 {
		return false
	}
	path, local := LocalPath(url)
	if _, fragment, found := strings.Cut(url, "#"); found {
		path += "#" + weburl.Unescape(fragment)
	}
	if local {
		return ig.MatchesFile(path, strings.HasSuffix(url, "/"))
	}
	return slices.ContainsFunc(ig.patterns, func(p ignorePattern) bool { return p.MatchString(url) })
}

// Exclusions returns patterns that keep a crawl from requesting what is ignored.
// They pass over file URLs, whose first folders are no part of the project.
func (ig *Ignore) Exclusions() (patterns []*regexp.Regexp) {
	for _, p := range ig.patterns {
		e := "(?:" + leadingWildcard.ReplaceAllString(p.String(), "") + ")"
		expression := "^(?:[^f]|f[^i]|fi[^l]).*" + e
		if prefix, _ := p.LiteralPrefix(); prefix == "" || !strings.HasPrefix("file", prefix) { // as in "file*.md"
			expression += "|^" + e
		}
		if re, err := regexp.Compile(expression); err == nil {
			patterns = append(patterns, re)
		}
	}
	return patterns
}

// MatchesFile is Matches for the absolute path of a file or folder.
func (ig *Ignore) MatchesFile(path string, isDir bool) bool {
	for _, p := range ig.patterns {
		for _, dir := range []string{p.dir, ig.Dir} {
			name, err := filepath.Rel(dir, path)
			if err != nil || name == "." || dir != p.dir && !filepath.IsLocal(name) {
				continue
			}
			name = filepath.ToSlash(name)
			if isDir {
				name += "/"
			}
			if p.MatchString(name) || p.MatchString("/"+name) {
				return true
			}
		}
	}
	return false
}
