package naming

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wend/wend/internal/atlas/graph"
)

const longestName = 40 // characters in a title that is preferred to its folder's name

// folders yields the prefixes of a URL that end in a slash, from its host's on.
func folders(address string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := len(origin(address)); i < len(address) && address[i] != '?'; i++ {
			if address[i] == '/' && !yield(address[:i+1]) {
				return
			}
		}
	}
}

// folderOf returns the folder that a URL is directly in.
func folderOf(address string) (last string) {
	for folder := range folders(address) {
		last = folder
	}
	return last
}

// Root returns the longest folder that holds all working pages, which are in URL
// order, or "" if they are on several hosts. A broken page's URL may be anything.
func Root(pages []graph.Page) string {
	var first, last string
	for _, p := range pages {
		if p.State == "ok" {
			first, last = cmp.Or(first, p.URL), p.URL
		}
	}
	return CommonFolder(first, last)
}

// CommonFolder returns the longest folder that holds two URLs, or "".
func CommonFolder(first, last string) (root string) {
	for folder := range folders(first) {
		if strings.HasPrefix(last, folder) {
			root = folder
		}
	}
	return root
}

// span returns the run of pages in a folder.
func (n *Namer) span(folder string) (from, to int32) {
	first, _ := graph.Find(n.pages, folder)
	count := sort.Search(len(n.pages)-first, func(k int) bool { return !strings.HasPrefix(n.pages[first+k].URL, folder) })
	return int32(first), int32(first + count)
}

func (n *Namer) folderCandidates(pages []int32, total float32) (found []candidate) {
	if !n.hasURLs {
		return nil
	}
	hits, direct := map[string]float32{}, map[string]float32{}
	for _, page := range pages {
		for folder := range folders(n.pages[page].URL) {
			if len(folder) > len(n.Root) {
				hits[folder] += n.weight(page)
			}
		}
		direct[folderOf(n.pages[page].URL)] += n.weight(page)
	}
	size := func(folder string) float32 {
		from, to := n.span(folder)
		size := float32(n.before[to] - n.before[from])
		// Subfolders that are regions of their own hardly count against the group
		// that has the folder's own pages.
		if direct[folder] > 0.3*hits[folder] {
			size = min(size, 1.3*hits[folder]*n.directlyIn[folder]/direct[folder])
		}
		return size
	}
	matches := bestMatches(hits, total, size)
	for _, m := range matches {
		// A folder that only leads to a deeper one says less than that does.
		leadsOn := n.directlyIn[m.key] == 0 && slices.ContainsFunc(matches, func(o match[string]) bool {
			return len(o.key) > len(m.key) && strings.HasPrefix(o.key, m.key) && o.hit > 0.9*m.hit
		})
		if leadsOn || f1(m.hit, m.size, total) < 0.1 {
			continue
		}
		from, to := n.span(m.key)
		c := candidate{text: n.folderTail(m.key), url: m.key, folder: n.folderTail(m.key), hit: m.hit, size: m.size, confidence: 1.25,
			covers: func(page int32) float32 { return oneIf(from <= page && page < to) }}
		front, hasFront := n.indexPage(m.key, from, to)
		hasFront = hasFront && n.fullLabels[front] != Tail(m.key)
		if site := n.sites[m.key[:len(m.key)-1]]; site != "" {
			c.text = shorten(site, longestLabel)
		} else if name := n.subject(front); hasFront && utf8.RuneCountInString(name) <= longestName && !isVague(name) {
			c.text = name
		} else if n.foldersCalled[Tail(m.key)] > 8 {
			c.confidence = 0.5 // such as "images", which every part of a site has
		}
		found = append(found, c)
	}
	return found
}

func (n *Namer) folderTail(folder string) string {
	name := Tail(folder)
	// "v2", "2019" or a name that other folders have means little without its parent.
	if parent := folderOf(folder[:len(folder)-1]); len(parent) > max(len(n.Root), len(origin(folder))+1) &&
		(len(name) <= 2 || n.isBranch[folder] && n.branchesCalled[name] > 1 || !strings.ContainsFunc(name, unicode.IsLetter)) {
		name = Tail(parent) + "/" + name
	}
	return shorten(name, longestLabel)
}

// indexPage finds a folder's index; or else a page directly in it whose label
// qualifies the folder's name, as "java.util.zip" does "zip"; or else the one
// that stands out by its links with the rest; or else its table of contents.
func (n *Namer) indexPage(folder string, from, to int32) (page int32, found bool) {
	bare := strings.TrimSuffix(folder, "/")
	for _, address := range []string{folder, folder + "index.html", folder + "index.md", folder + "index.gmi", folder + "README.md", bare, bare + ".html"} {
		if i, ok := graph.Find(n.pages, address); ok && n.pages[i].State == "ok" {
			return int32(i), true
		}
	}
	var best, second int
	tail := Tail(folder)
	for p := from; p < to; p++ {
		if strings.Contains(n.pages[p].URL[len(folder):], "/") {
			continue
		}
		if stem, ok := strings.CutSuffix(n.Labels[p], tail); ok && !strings.Contains(stem, " ") && strings.TrimRight(stem, ".:/") != stem {
			return p, true
		}
		if count := countBetween(n.in.Of(int(p)), from, to); count > best {
			page, best, second = p, count, best
		} else {
			second = max(second, count)
		}
	}
	if best > second && best*4 > int(to-from) {
		return page, true
	}
	return n.contents(from, to)
}

// contents finds the one page in a run that links to all the others, or of
// several the one that is nearest to a start.
func (n *Namer) contents(from, to int32) (page int32, found bool) {
	least := uint(math.MaxUint)
	for p := from; p < to; p++ {
		if to-from < 5 || countBetween(n.out.Of(int(p)), from, to) < int(to-from)-1 {
			continue
		}
		if depth := uint(n.pages[p].Depth); depth < least {
			page, least, found = p, depth, true
		} else if depth == least {
			found = false
		}
	}
	return page, found
}

// countBetween counts the sorted pages that are in a run.
func countBetween(pages []int32, from, to int32) int {
	first, _ := slices.BinarySearch(pages, from)
	last, _ := slices.BinarySearch(pages, to)
	return last - first
}
