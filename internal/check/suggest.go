package check

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// suggestAnchors finds, for each missing anchor, the one that was probably meant.
func (j *judge) suggestAnchors(ctx context.Context, db store.Reader) error {
	wanted := map[store.ID][]*finding{}
	for _, f := range j.problems {
		if f.lacks != nil {
			wanted[f.lacks.id] = append(wanted[f.lacks.id], f)
		}
	}
	return eachContent(ctx, db, slices.Sorted(maps.Keys(wanted)), func(content *store.Content) {
		findings := wanted[content.Source]
		if len(findings)*len(content.Anchors) > mostComparisons {
			return
		}
		anchors := newNames(content.Anchors)
		for _, f := range findings {
			page, _, _ := strings.Cut(f.URL, "#")
			u, err := weburl.Parse(page)
			missing, isParameter := strings.CutPrefix(f.fragment, graph.IDParameter)
			name := anchors.nearest(weburl.Unescape(missing))
			switch {
			case name == "" || err != nil:
			case isParameter || strings.Contains(f.lacks.url, "#"):
				f.Suggestion = strings.TrimSuffix(f.URL, missing) + u.WithFragment(name).Fragment()
			default:
				f.Suggestion = u.WithFragment(name).String()
			}
		}
	})
}

// mostComparisons bounds the search for near misses, on one page or among all
// URLs, to about a second.
const mostComparisons = 20_000_000

// suggestTargets finds, for each missing target, the one that was probably meant.
func (s *site) suggestTargets(problems []Problem) {
	if !slices.ContainsFunc(problems, func(p Problem) bool { return p.Missing }) {
		return
	}
	x, slips := s.indexTargets(), map[string]string{}
	for _, p := range problems {
		if p.Kind == KindSlip {
			slips[p.URL] = p.Suggestion
		}
	}
	for i := range problems {
		if p := &problems[i]; p.Missing {
			p.Suggestion = cmp.Or(slips[p.URL], x.nearest(p.URL))
		}
	}
}

// A targetIndex holds the URLs that work.
type targetIndex struct {
	byLooseURL map[string]string
	byName     map[string][]string // by origin and last segment
	byFolder   map[string][]string // last segments
	folders    map[string]names    // byFolder, once it has been asked for
	compared   int
}

func (s *site) indexTargets() *targetIndex {
	x := &targetIndex{map[string]string{}, map[string][]string{}, map[string][]string{}, map[string]names{}, 0}
	for _, p := range s.pages {
		if p.state != store.OK || p.class != store.RealPage || strings.Contains(p.url, "?") {
			continue
		}
		folder, name := splitURL(p.url)
		x.byLooseURL[looseURL(p.url)] = p.url
		x.byName[graph.OriginOf(p.url)+name] = append(x.byName[graph.OriginOf(p.url)+name], p.url)
		x.byFolder[folder] = append(x.byFolder[folder], name)
	}
	return x
}

// splitURL cuts a URL before its last segment, which keeps a final slash.
func splitURL(url string) (folder, name string) {
	url, _, _ = strings.Cut(url, "?")
	i := strings.LastIndexByte(strings.TrimSuffix(url, "/"), '/') + 1
	return url[:i], url[i:]
}

// looseURL drops letter case, and the endings that people confuse.
func looseURL(url string) string {
	url = strings.ToLower(url)
	for _, ending := range []string{".html", ".htm", ".md", "/index", "/"} {
		url = strings.TrimSuffix(url, ending)
	}
	return url
}

func (x *targetIndex) nearest(url string) string {
	folder, name := splitURL(url)
	if folder+name != url { // the query may be what is wrong
		return ""
	}
	if same := x.byLooseURL[looseURL(url)]; same != "" {
		return same
	}
	if siblings := x.siblings(folder); x.compared < mostComparisons {
		x.compared += len(siblings)
		if near := siblings.nearestFile(name); near != "" {
			return folder + near
		}
	}
	// A file that is the only one of its name has probably moved, or the link
	// has a "../" too few. Every folder may have an index or a README.
	elsewhere := x.byName[graph.OriginOf(url)+name]
	if stem := looseURL(name); len(elsewhere) == 1 && stem != "index" && stem != "readme" {
		return elsewhere[0]
	}
	return ""
}

// siblings returns what a folder is known to hold. On disk that includes the
// files that no link names rightly.
func (x *targetIndex) siblings(folder string) names {
	if known, ok := x.folders[folder]; ok {
		return known
	}
	all := x.byFolder[folder]
	if dir, ok := LocalPath(folder); ok {
		entries, _ := os.ReadDir(dir) // an unreadable folder suggests nothing
		base := weburl.MustParse(folder)
		for _, entry := range entries {
			if u, err := base.Resolve("./" + weburl.Escape(entry.Name())); err == nil {
				all = append(all, strings.TrimPrefix(u.String(), folder))
			}
		}
		slices.Sort(all)
	}
	x.folders[folder] = newNames(slices.Compact(all))
	return x.folders[folder]
}
