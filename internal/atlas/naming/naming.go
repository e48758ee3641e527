// Package naming finds short names for a site, its pages and groups of them.
//
// A group is named after what describes it best: a folder that holds its pages,
// their hub page, or a word in their titles. Each of these stands for a
// set of pages, and is judged by how well that set matches the group. A region
// that no one of them describes gets several, or their parent, or "& others".
package naming

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/parallel"
	"github.com/wend/wend/internal/text/prose"
)

const (
	brokenMark = " (broken)" // ends the name of a region of missing pages

	// In a chain of "previous" and "next" links, every page is the hub of about
	// this many pages. That is too few to name a district after it.
	chainLength = 4

	// A district has one subject, and stays unnamed if none matches this much of it.
	leastDistrictShare = 0.4
)

// A Name is what a group of pages is called.
type Name struct {
	Main   string // a subject, or two with a comma between them
	Also   string // a last subject, or "others", for a mixed group
	Folder string // the end of the folder that matches it best, if any does
}

func (n Name) String() string {
	if n.Also == "" {
		return n.Main
	}
	return n.Main + " & " + n.Also
}

// Lines breaks a name for writing on a map.
func (n Name) Lines() []string {
	if n.Also == "" {
		return wrap(n.Main, 19)
	}
	first, second, isList := strings.Cut(n.Main, ", ")
	if !isList || utf8.RuneCountInString(n.Main) <= 26 {
		return append(wrap(n.Main, 26), wrap("& "+n.Also, 26)...)
	}
	return append(wrap(first+",", 26), wrap(second+" & "+n.Also, 26)...)
}

// wrap breaks text that is longer than some characters in two, at the space
// nearest to its middle.
func wrap(s string, most int) []string {
	cut := 0
	for i, r := range s {
		if r == ' ' && i > 2 && max(i, len(s)-i) < max(cut, len(s)-cut) {
			cut = i
		}
	}
	if cut == 0 || utf8.RuneCountInString(s) <= most {
		return []string{s}
	}
	return []string{s[:cut], s[cut+1:]}
}

// A Namer names the parts of one site. It is safe for concurrent use.
type Namer struct {
	Site   string   // the name of the whole
	Root   string   // the folder that holds all working pages, or ""
	Labels []string // a short name for each page

	sites       map[string]string // the names of hosts, by origin, where they are known
	fullLabels  []string          // the labels, before they were shortened
	boilerplate boilerplate
	pages       []graph.Page
	out, in     graph.Links
	fromFile    bool               // dead ends are ordinary nodes, and nothing has a depth
	hasURLs     bool               // false if the pages' URLs are just names
	before      []float64          // the weight of all pages before each
	reach       []float32          // the weight of each page's partners
	words       map[string]float32 // the weight of the pages with each word in their label

	directlyIn     map[string]float32 // the weight of the pages in each folder, less its subfolders
	foldersCalled  map[string]int     // how many folders have each name
	isBranch       map[string]bool    // whether a folder holds more than dead ends
	branchesCalled map[string]int     // how many such folders have each name
}

// New indexes a graph of one or more pages. The argument in is g.Links reversed.
func New(g *graph.Graph, in graph.Links) *Namer {
	n := &Namer{pages: g.Pages, out: g.Links, in: in, fromFile: g.File != "", hasURLs: hasURLs(g),
		words: map[string]float32{}, directlyIn: map[string]float32{}, foldersCalled: map[string]int{},
		isBranch: map[string]bool{}, branchesCalled: map[string]int{}}
	if n.hasURLs {
		n.Root = Root(g.Pages)
		n.fullLabels, n.sites = stripSiteNames(g.Pages)
		titlesToLabels(g.Pages, n.fullLabels)
	} else {
		n.fullLabels = nodeLabels(g.Pages)
	}
	n.Labels = make([]string, len(g.Pages))
	for page, label := range n.fullLabels {
		n.Labels[page] = shorten(label, longestLabel)
	}
	n.Site = n.nameSite()
	if n.hasURLs {
		n.boilerplate = findBoilerplate(n.Site, n.Labels)
	}
	if n.fromFile {
		n.Site = fileTitle(g.File)
	}

	n.before = make([]float64, len(g.Pages)+1)
	n.reach = make([]float32, len(g.Pages))
	for page := range int32(len(g.Pages)) {
		n.before[page+1] = n.before[page] + float64(n.weight(page))
		n.eachHub(page, func(other int32, hubWeight float32) { n.reach[other] += hubWeight * n.weight(page) })
		for _, word := range n.wordsOf(page) {
			n.words[word] += n.weight(page)
		}
		folder := folderOf(g.Pages[page].URL)
		n.directlyIn[folder] += n.weight(page)
		n.isBranch[folder] = n.isBranch[folder] || !n.isDeadEnd(page)
	}
	for folder := range n.directlyIn {
		n.foldersCalled[Tail(folder)]++
		if n.isBranch[folder] {
			n.branchesCalled[Tail(folder)]++
		}
	}
	return n
}

// nameSite names the hosts that the crawl started on, and returns a list of them.
func (n *Namer) nameSite() string {
	var hosts, names []string
	for i, p := range n.pages {
		host := origin(p.URL)
		if !p.Start || len(hosts) > 0 && hosts[len(hosts)-1] == host {
			continue
		}
		own := homePageWords().ReplaceAllString(n.Labels[i], "")
		if own == "" || n.fullLabels[i] == Tail(p.URL) {
			own = Tail(host)
			if strings.HasPrefix(host, "file:") {
				own = Tail(p.URL)
			}
		}
		n.sites[host] = shorten(cmp.Or(n.sites[host], own), 60)
		hosts = append(hosts, host)
		names = append(names, n.sites[host])
	}
	if len(names) > 3 {
		names = append(names[:2], prose.Count(len(names)-2, "more site"))
	}
	return cmp.Or(english.WordSeries(names, "and"), n.Labels[0])
}

// subject returns a page's label as the name of a group.
func (n *Namer) subject(page int32) string {
	return shorten(n.boilerplate.trim(n.fullLabels[page]), longestLabel)
}

// weight is how much a page says about its group. Downloads and missing pages say little.
func (n *Namer) weight(page int32) float32 {
	if n.isDeadEnd(page) {
		return 0.1
	}
	return 1
}

func (n *Namer) isDeadEnd(page int32) bool { return !n.fromFile && len(n.out.Of(int(page))) == 0 }

// Regions gives each group of pages a name of its own.
func (n *Namer) Regions(groups [][]int32) []Name {
	names, taken := n.assign(groups, 0, nil)
	for g, pages := range groups {
		if len(pages) > 1 && !slices.ContainsFunc(pages, n.isLinked) {
			names[g] = Name{Main: "Unlinked pages"}
			if n.fromFile {
				names[g].Main = "Unlinked nodes"
			}
			continue
		}
		if names[g].Main != "" {
			if n.brokenAmong(pages)*5 > len(pages)*4 {
				names[g].Main += brokenMark
			}
			continue
		}
		names[g].Main, names[g].Also = n.afterTopPage(pages, taken)
	}
	return names
}

// Districts names those groups that have a good name which no region has. The
// others get an empty one.
func (n *Namer) Districts(groups [][]int32, regions []Name) []Name {
	names, _ := n.assign(groups, 0.38, regions)
	return names
}

// assign hands out names that score above least, the best matches first.
func (n *Namer) assign(groups [][]int32, least float32, reserved []Name) ([]Name, map[string]bool) {
	taken := map[string]bool{"": true}
	for _, name := range reserved {
		taken[strings.ToLower(strings.TrimSuffix(name.Main, brokenMark))] = true
	}
	options, totals := make([][]candidate, len(groups)), make([]float32, len(groups))
	parallel.Each(len(groups), func(g int) { options[g], totals[g] = n.candidates(groups[g]), n.total(groups[g]) })
	type claim struct {
		group int
		*candidate
	}
	var claims []claim
	for g := range options {
		for k := range options[g] {
			claims = append(claims, claim{g, &options[g][k]})
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.score, a.score) })

	names, chosen := make([]Name, len(groups)), make([]*candidate, len(groups))
	folderByName := map[string]string{} // the folder that each name was given to
	for _, c := range claims {
		if chosen[c.group] != nil || c.score <= least {
			continue
		}
		if reserved != nil && (c.url == "" && c.hit <= chainLength || c.hit < leastDistrictShare*totals[c.group]) {
			continue
		}
		if owner := folderByName[strings.ToLower(c.text)]; owner != "" && c.url != "" && owner != c.url {
			c.text = c.folder // two folders have one title
		}
		if key := strings.ToLower(c.text); !taken[key] {
			names[c.group].Main = c.text
			chosen[c.group] = c.candidate
			taken[key] = true
			folderByName[key] = c.url
		}
	}
	for g := range groups {
		if len(options[g]) > 0 {
			names[g].Folder = options[g][0].folder
		}
	}
	if reserved != nil {
		return names, taken
	}
	for g, first := range chosen {
		if first != nil {
			names[g].Main, names[g].Also = n.describe(groups[g], first, options[g], taken)
		}
	}
	return names, taken
}

func (n *Namer) isLinked(page int32) bool {
	return len(n.out.Of(int(page)))+len(n.in.Of(int(page))) > 0
}

func (n *Namer) brokenAmong(pages []int32) (count int) {
	for _, page := range pages {
		if n.pages[page].State == "broken" {
			count++
		}
	}
	return count
}

func (n *Namer) total(pages []int32) (sum float32) {
	for _, page := range pages {
		sum += n.weight(page)
	}
	return sum
}
