// Package gitignore says which files of a folder git ignores, by the rules of
// gitignore(5). It reads .gitignore files and .git/info/exclude, but not the
// user's own configuration, so that every machine gives the same answer.
//
// It matches patterns itself because go-git's matcher disagrees with git on
// "[!0-9]", "[[:upper:]]" and "**/a/b".
package gitignore

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/git"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/internal/text/textenc"
)

// A Folder knows the rules that hold in one folder and below it. It is safe for
// concurrent use.
type Folder struct {
	root    string
	mu      sync.Mutex
	rules   map[string][]rule // by folder: its parents' rules, then its own; the last match wins
	ignored map[string]bool   // by folder
}

type rule struct {
	base             string // the folder of its file
	pattern          *regexp.Regexp
	literal          string // text that every match holds, which rules most names out cheaply
	negated, dirOnly bool
}

// Open reads the rules for a folder, given by its absolute path. Those of the
// repository around it apply too, unless they ignore the folder itself: then it
// is build output, which the user has asked for by name.
func Open(root string) *Folder {
	root = filepath.Clean(root)
	f := &Folder{root: root, rules: map[string][]rule{}, ignored: map[string]bool{}}
	if repo, found := git.Find(root); found {
		top := repo.Top
		repository := &Folder{root: top, ignored: map[string]bool{}, rules: map[string][]rule{
			top: append(readRules(top, ".git/info/exclude"), readRules(top, ".gitignore")...),
		}}
		if !repository.Ignores(root, true) {
			f.rules[root] = repository.rulesIn(root)
			return f
		}
	}
	f.rules[root] = readRules(root, ".gitignore")
	return f
}

// Holds reports whether a clean absolute path is below the folder.
func (f *Folder) Holds(path string) bool {
	rest, found := strings.CutPrefix(path, f.root)
	return found && rest != "" && (os.IsPathSeparator(rest[0]) || os.IsPathSeparator(f.root[len(f.root)-1]))
}

// Ignores reports whether git ignores an absolute path, or a folder between the
// root and it. Nothing outside the root is ignored.
func (f *Folder) Ignores(path string, isDir bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ignores(filepath.Clean(path), isDir)
}

func (f *Folder) ignores(path string, isDir bool) bool {
	answer, known := f.ignored[path]
	if known || !f.Holds(path) {
		return answer
	}
	dir := filepath.Dir(path)
	answer = f.ignores(dir, true) || filepath.Base(path) == ".git" || matches(f.rulesIn(dir), path, isDir)
	if isDir {
		f.ignored[path] = answer
	}
	return answer
}

func matches(rules []rule, path string, isDir bool) bool {
	for _, r := range slices.Backward(rules) {
		name := strings.TrimPrefix(filepath.ToSlash(path[len(r.base):]), "/")
		if (isDir || !r.dirOnly) && strings.Contains(name, r.literal) && r.pattern.MatchString(name) {
			return !r.negated
		}
	}
	return false
}

func (f *Folder) rulesIn(dir string) []rule {
	rules, known := f.rules[dir]
	if !known {
		rules = append(slices.Clip(f.rulesIn(filepath.Dir(dir))), readRules(dir, ".gitignore")...)
		f.rules[dir] = rules
	}
	return rules
}

// readRules skips a file that cannot be read and a pattern that is
// malformed, as git does.
func readRules(dir, name string) (rules []rule) {
	content, _ := os.ReadFile(filepath.Join(dir, name))
	for line := range strings.FieldsFuncSeq(string(textenc.Decode(content)), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if r, ok := parseRule(line); ok {
			r.base = dir
			rules = append(rules, r)
		}
	}
	return rules
}

func parseRule(line string) (r rule, ok bool) {
	for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
		line = line[:len(line)-1]
	}
	if line == "" || line[0] == '#' {
		return r, false
	}
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	var expression strings.Builder
	segments := strings.Split(strings.TrimPrefix(line, "/"), "/")
	for i, segment := range segments {
		switch last := i == len(segments)-1; {
		case segment == "**" && last:
			expression.WriteString(".+")
		case segment == "**":
			expression.WriteString("(?:.+/)?")
		case last:
			expression.WriteString(globToken().ReplaceAllStringFunc(segment, translate))
		default:
			expression.WriteString(globToken().ReplaceAllStringFunc(segment, translate) + "/")
		}
	}
	r.literal = longestLiteral(line)
	var err error
	r.pattern, err = regexp.Compile("(?s)^" + expression.String() + "$")
	return r, err == nil
}

// longestLiteral returns a pattern's longest run of plain characters before any bracket or escape.
func longestLiteral(pattern string) (longest string) {
	plain := pattern[:strings.IndexAny(pattern+"[", `[\`)]
	for run := range strings.FieldsFuncSeq(plain, func(r rune) bool { return strings.ContainsRune("*?/", r) }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// globToken matches an escape, a bracket expression or a character.
var globToken = patterns.Lazy(`(?s)\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|.`)

func translate(token string) string {
	switch {
	case token == "*":
		return "[^/]*"
	case token == "?":
		return "[^/]"
	case token == "[" || token == `\`:
		return `[^\x00-\x{10FFFF}]` // An unfinished bracket or escape matches nothing.
	case strings.HasPrefix(token, "[!") || strings.HasPrefix(token, "[^"):
		return "[^" + token[2:len(token)-1] + "/]"
	case token[0] == '[':
		return token
	}
	return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
}
