// Package atlas makes a map of a crawl: pages that link to each other are
// neighbours, and groups of them are named regions.
//
// Each stage is a package below this one. [New] runs layout, region and naming;
// [Map.Terrain] adds the land; and picture and page draw the result. Every stage
// gives the same output for the same graph, whatever the number of cores.
package atlas

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime/debug"
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/layout"
	"github.com/wend/wend/internal/atlas/naming"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/atlas/region"
	"github.com/wend/wend/internal/atlas/terrain"
)

// ErrEmpty means that a graph has nothing to draw.
var ErrEmpty = errors.New("the crawl has no pages to map")

// A Map is a graph whose pages have places, labels and regions.
type Map struct {
	*graph.Graph
	Title string
	Root  string // the folder that holds all working pages; empty if they are on several hosts, or are no URLs

	// These have an item for each page.
	Points   []plane.Point
	Labels   []string
	LinksIn  []int32
	RegionOf []int32
	// Changes says what has become of each page since an earlier crawl, in the words
	// of a diff, or is nil. Pages that are [Gone] keep their places.
	Changes []string

	Regions   []Area // from the largest
	Districts []Area // parts of regions that have a name of their own, from the largest
}

// An Area is a named group of pages.
type Area struct {
	Name   naming.Name
	Pages  int
	Centre plane.Point // where its name belongs
}

// Options adjusts a map. The zero value is ready to use.
type Options struct {
	// From and Progress are those of [layout.Options].
	From     map[int32]plane.Point
	Progress func(done float64)
	// Regions has, by page, the regions of an earlier map that are to be kept.
	Regions map[int32]int32
	// NoDistricts saves the time of finding them, for a map that is not drawn.
	NoDistricts bool
}

// New maps a graph, on all cores.
func New(ctx context.Context, g *graph.Graph, options Options) (*Map, error) {
	if len(g.Pages) == 0 {
		return nil, ErrEmpty
	}
	release(g)
	l, err := layout.Place(ctx, g.Links, layout.Options{Weights: g.Weights, Plain: g.File != "", From: options.From, Progress: options.Progress})
	if err != nil {
		return nil, err
	}
	release(g)
	regions, districts := region.Find(l.Affinity, l.Points, l.Unlinked, options.Regions)
	var parts [][]int32
	if !options.NoDistricts {
		l.Affinity = graph.Weighted{} // the largest thing that is no longer needed
		release(g)
		parts = districts().Members()
	}
	m := &Map{Graph: g, Points: l.Points, RegionOf: regions.Of, LinksIn: make([]int32, len(g.Pages))}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	release(g)
	in := g.Links.Reverse()
	for page := range m.LinksIn {
		m.LinksIn[page] = int32(len(in.Of(page)))
	}
	namer := naming.New(g, in)
	m.Title, m.Root, m.Labels = namer.Site, namer.Root, namer.Labels
	members := regions.Members()
	names := namer.Regions(members)
	m.Regions = m.areas(members, names)
	members = slices.DeleteFunc(parts, func(pages []int32) bool {
		return len(pages) < 4 || len(pages)*4 > m.Regions[m.RegionOf[pages[0]]].Pages*3
	})
	m.Districts = m.areas(members, namer.Districts(members, names))
	release(g)
	return m, ctx.Err()
}

// release gives the memory of a finished stage back, if the graph is large. The next
// stage's arrays seldom fit the holes that it leaves, and would come on top of them.
func release(g *graph.Graph) {
	if len(g.Pages) > 200_000 {
		debug.FreeOSMemory()
	}
}

func (m *Map) areas(groups [][]int32, names []naming.Name) (areas []Area) {
	for g, pages := range groups {
		if names[g].Main != "" {
			areas = append(areas, Area{names[g], len(pages), densestCentre(plane.Pick(m.Points, pages))})
		}
	}
	return areas
}

// densestCentre returns the centre of the densest cluster of points, found by mean shift.
// The plain mean could lie in the sea between two islands.
func densestCentre(points []plane.Point) plane.Point {
	reach := 2 + float32(len(points))/math.Pi // the square of a radius that could hold them all
	around := func(centre plane.Point) (mean plane.Point, mass float32) {
		for _, p := range points {
			if w := 1 - p.Sub(centre).Square()/reach; w > 0 {
				mean = mean.Add(p.Sub(centre).Mul(w))
				mass += w
			}
		}
		return centre.Add(mean.Mul(1 / mass)), mass
	}
	var best plane.Point
	var most float32
	for k := 0; k < len(points); k += 1 + len(points)/32 {
		if mean, mass := around(points[k]); mass > most {
			best, most = mean, mass
		}
	}
	for range 4 {
		best, _ = around(best)
	}
	return best
}

// Terrain makes the map's land. The only error is the context's.
func (m *Map) Terrain(ctx context.Context) (*terrain.Terrain, error) {
	return terrain.New(ctx, terrain.Site{Points: m.Points, Region: m.RegionOf, LinksIn: m.LinksIn})
}

// Ranked returns the pages by importance: the starts, then the most linked to,
// and among equals those with most links.
func (m *Map) Ranked() []int32 {
	ranked := make([]int32, len(m.Pages))
	for i := range ranked {
		ranked[i] = int32(i)
	}
	rank := func(page int32) int64 {
		if m.Pages[page].Start {
			return math.MaxInt64
		}
		return int64(m.LinksIn[page])<<32 | int64(len(m.Links.Of(int(page))))
	}
	slices.SortFunc(ranked, func(a, b int32) int { return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(a, b)) })
	return ranked
}
