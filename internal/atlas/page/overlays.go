package page

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wend/wend/internal/atlas"
	"github.com/wend/wend/internal/atlas/survey"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/text/prose"
)

// These types are described in web/site.js.
type (
	overlayData struct {
		Name    string      `json:"name"`
		Title   string      `json:"title"`
		Groups  []groupData `json:"groups"`
		Summary string      `json:"summary,omitempty"`
		Kinds   []kindData  `json:"kinds,omitzero"`
	}
	groupData struct {
		Label  string `json:"label"`
		Colour string `json:"colour"`
		Size   int    `json:"size"`
		Kind   int    `json:"kind"`
		Set    int    `json:"set"`
	}
	kindData struct {
		Name   string `json:"name"`
		Title  string `json:"title"`
		Advice string `json:"advice"`
		First  int    `json:"first"`
		Count  int    `json:"count"`
	}
)

const grey = "#7d776f"

var (
	depthColours = []string{"#d7191c", "#f9d423", "#8ccf4d", "#28ae80", "#26828e", "#39568c", "#440154"}
	// Red is left to what is broken.
	groupColours = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#6a3d9a", "#56b4e9", "#8c6d31", "#4d7000"}
)

// addOverlays works out the ways to mark the pages: first by each list, and then,
// for a crawl, by depth, host and scheme.
func (s *site) addOverlays() {
	s.overlays = []overlayData{}
	items := 0
	for _, list := range s.Lists {
		items = s.addList(list, items)
	}
	if s.File == "" {
		s.addDepths()
		s.addByKey("host", "Hosts", graph.HostOf)
		s.addByKey("scheme", "Schemes", func(url string) string { return url[:max(0, strings.IndexByte(url, ':'))] })
	}
	set := len(s.Regions) // which are the first sets
	for k, overlay := range s.overlays {
		for g := range overlay.Groups {
			overlay.Groups[g].Set = set
			set++
			for _, marks := range s.marks[k] {
				overlay.Groups[g].Size += int(marks >> g & 1)
			}
		}
	}
}

func (s *site) add(overlay overlayData, marks []uint16) {
	s.overlays, s.marks = append(s.overlays, overlay), append(s.marks, marks)
}

// addList takes the number of the list's first item, and returns that of the next list's.
func (s *site) addList(list survey.List, first int) (next int) {
	overlay := overlayData{Name: list.Name, Title: list.Title, Summary: list.Summary, Groups: []groupData{}, Kinds: []kindData{}}
	marks := make([]uint16, len(s.Pages))
	for k, kind := range list.Kinds {
		overlay.Kinds = append(overlay.Kinds, kindData{kind.Name, kind.Title, kind.Advice, first, len(kind.Items)})
		first += len(kind.Items)
		bitFor := func(mark survey.Mark) uint16 {
			if mark.Label == "" {
				return 0
			}
			g := len(overlay.Groups)
			overlay.Groups = append(overlay.Groups, groupData{Label: mark.Label, Colour: cmp.Or(mark.Colour, groupColours[g%len(groupColours)]), Kind: k})
			return 1 << g
		}
		own, source := bitFor(kind.Mark), bitFor(kind.SourceMark)
		for _, item := range kind.Items {
			if item.Page != survey.Nowhere && !item.Sound {
				marks[item.Page] |= own
			}
			for _, at := range item.Sources {
				if at.Page != survey.Nowhere {
					marks[at.Page] |= source
				}
			}
		}
	}
	s.add(overlay, marks)
	return first
}

func (s *site) addDepths() {
	overlay, last := overlayData{Name: "depth", Title: "Click depth"}, len(depthColours)-1
	for depth, colour := range depthColours {
		overlay.Groups = append(overlay.Groups, groupData{Label: prose.Count(depth, "click"), Colour: colour})
	}
	overlay.Groups[0].Label = "Start"
	overlay.Groups[last].Label += " or more"
	overlay.Groups = append(overlay.Groups, groupData{Label: "No link leads there", Colour: grey})
	marks := make([]uint16, len(s.Pages))
	for page, p := range s.Pages {
		if p.Depth >= 0 {
			marks[page] = 1 << min(p.Depth, last)
		} else if p.State != atlas.Gone {
			marks[page] = 1 << (last + 1)
		}
	}
	s.add(overlay, marks)
}

// addByKey gives each of the commonest keys a group, and the others one together.
func (s *site) addByKey(name, title string, keyOf func(url string) string) {
	counts := map[string]int{}
	for _, p := range s.Pages {
		counts[keyOf(p.URL)]++
	}
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	keys = keys[:min(len(keys), len(groupColours))]
	overlay := overlayData{Name: name, Title: title}
	for k, key := range keys {
		overlay.Groups = append(overlay.Groups, groupData{Label: cmp.Or(key, "No "+name), Colour: groupColours[k]})
	}
	overlay.Groups = append(overlay.Groups, groupData{Label: prose.Count(len(counts)-len(keys), "other"), Colour: grey})
	marks := make([]uint16, len(s.Pages))
	for page, p := range s.Pages {
		marks[page] = 1 << len(keys)
		if k := slices.Index(keys, keyOf(p.URL)); k >= 0 {
			marks[page] = 1 << k
		}
	}
	s.add(overlay, marks)
}
