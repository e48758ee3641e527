package check

import (
	"os"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
)

// leastGroup is how many problems it takes to blame their folder or host.
const leastGroup = 3

// group sets Group on the problems that share a cause: a folder in which nothing
// works, or a host that fails alike for all of them.
func (s *site) group(problems []Problem) {
	type cause struct {
		place   string
		verdict Verdict
		reason  string
	}
	members := map[cause][]*Problem{}
	var alive map[string]bool
	for i := range problems {
		p := &problems[i]
		place := ""
		switch {
		case p.Template: // the template is to blame
		case p.Missing:
			if alive == nil {
				alive = s.livingFolders()
			}
			place = deadFolder(p.URL, alive)
		case p.Kind == KindTarget:
			place = graph.OriginOf(p.URL)
		}
		if c := (cause{place, p.Verdict, p.Reason}); place != "" {
			members[c] = append(members[c], p)
		}
	}
	for _, group := range members {
		if len(group) < leastGroup {
			continue
		}
		// They are sorted, so the ends share what all share.
		first, last := group[0].URL, group[len(group)-1].URL
		folder := ""
		for _, f := range foldersOf(first) {
			if strings.HasPrefix(last, f) {
				folder = f
			}
		}
		for _, p := range group {
			p.Group = folder
		}
	}
}

// foldersOf lists the folders that hold a URL, from its host's root down.
func foldersOf(url string) (folders []string) {
	url, _, _ = strings.Cut(url, "?")
	for i := len(graph.OriginOf(url)) - 1; i >= 0 && i < len(url); i++ {
		if url[i] == '/' {
			folders = append(folders, url[:i+1])
		}
	}
	return folders
}

func (s *site) livingFolders() map[string]bool {
	alive := map[string]bool{}
	for _, p := range s.pages {
		if p.state == store.OK {
			for _, folder := range foldersOf(p.url) {
				alive[folder] = true
			}
		}
	}
	return alive
}

// deadFolder returns the highest folder above a URL that shows no sign of life,
// or "". What it learns from the disk it adds to alive.
func deadFolder(url string, alive map[string]bool) string {
	for _, folder := range foldersOf(url) {
		lives, known := alive[folder]
		if dir, local := LocalPath(folder); local && !known {
			_, err := os.Stat(dir)
			lives, alive[folder] = err == nil, err == nil
		}
		if !lives {
			return folder
		}
	}
	return ""
}
