package generator

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/patterns"
	"github.com/wend/wend/links"
)

var (
	gitHubRemote = patterns.Lazy(`(?m)^\s*url\s*=\s*\S*github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?\s*$`)
	// gitHubSections are the pages under /OWNER/REPO/.
	gitHubSections = strings.Fields(`actions activity archive blame blob branches commit commits community compare contributors
		deployments discussions edit find fork forks generate graphs issues labels milestone milestones network new packages
		pkgs projects pull pulls pulse raw releases search security settings stargazers tags tree watchers wiki workflows`)
)

// A gitHubRepository shows its files under /OWNER/REPO/blob/BRANCH/.
type gitHubRepository struct {
	top   string
	name  string // OWNER/REPO, if a remote tells
	books func() asciiDocBooks
}

func findGitHub(in Dir, forced bool) Site {
	if !forced && !in.Has(".git") {
		return nil
	}
	return &gitHubRepository{in.Path, gitHubName(in), sync.OnceValue(func() asciiDocBooks { return readAsciiDocBooks(in.Path) })}
}

func gitHubName(in Dir) string {
	if match := gitHubRemote().FindSubmatch(ReadText(in.Join(".git/config"))); match != nil {
		return string(match[1])
	}
	return ""
}

func (*gitHubRepository) Dialect() links.Dialect { return links.GitHub }

func (g *gitHubRepository) Holds(file string) bool {
	mediaType := format.ByName(file)
	return within(g.top, file) && format.Is(mediaType, format.Anchored) && !format.Is(mediaType, format.Built)
}

func (g *gitHubRepository) Resolve(from string, l Link) Target {
	if l.Path == "" || strings.HasPrefix(l.Rel, "wend:") {
		return Target{}
	}
	file := besideFile(from, l.Path)
	if l.Path[0] == '/' {
		file = under(g.top, l.Path)
	}
	address, inside := followAddress(relative(g.top, from), l.Path)
	info, err := os.Stat(file)
	switch {
	case err != nil && inside && format.ByName(from) == format.AsciiDoc:
		return g.books().resolve(from, l)
	case !inside && err != nil:
		return g.above(address, l)
	case !inside || err != nil:
		return Target{}
	case info.IsDir():
		if readme := readmeIn(readDir(file)); readme != "" {
			return fileTarget(readme, l)
		}
	}
	return fileTarget(file, l)
}

// above resolves a link that climbs out of the files, to the issues, say.
func (g *gitHubRepository) above(address string, l Link) Target {
	segments := strings.Split(path.Join("/owner/repo/blob/branch", address), "/")[1:]
	climbsTooFar := strings.HasPrefix(address, strings.Repeat("../", 5))
	isRepository := len(segments) == 2 && path.Ext(address) == ""
	isSection := len(segments) > 2 && slices.Contains(gitHubSections, segments[2]) && strings.HasPrefix(address, "../../")
	switch {
	case climbsTooFar || !isRepository && !isSection:
		return Target{}
	case g.name == "":
		return computed
	}
	url := "https://github.com" + path.Join("/", g.name, "blob/branch", address)
	if at := strings.IndexAny(l.Ref, "?#"); at >= 0 {
		url += l.Ref[at:]
	}
	return Target{URL: url}
}

// readmeIn returns the README that is shown under a folder's files, or "".
func readmeIn(dir Dir) (readme string) {
	for _, entry := range dir.Entries {
		name := entry.Name()
		if entry.IsDir() || isBuiltFile(name) || !strings.EqualFold(strings.TrimSuffix(name, filepath.Ext(name)), "readme") {
			continue
		}
		if readme == "" || isMarkdownFile(name) {
			readme = dir.Join(name)
		}
	}
	return readme
}
