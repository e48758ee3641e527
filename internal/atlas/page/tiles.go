package page

import (
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

const (
	pagesPerTile = 1000
	// deepestTile ends the splitting where pages lie on top of each other.
	deepestTile = 24
)

// A site is a map made ready for writing. The page knows its pages by ids, which
// run through the tiles in order, and within a tile by URL.
type site struct {
	Content
	tiles    []tile
	pageOf   []int32 // by id
	idOf     []int32 // by page
	rank     []int32 // by page; 0 is the most important
	members  [][]int32
	overlays []overlayData
	marks    [][]uint16 // by overlay and page, with a bit for each group
}

// A tile holds the foremost pages of a square that no larger tile holds.
type tile struct {
	Box   [4]float32 `json:"box"`
	First int        `json:"first"`
	Count int        `json:"count"`
}

func newSite(c Content, tileSize int) *site {
	n := len(c.Pages)
	s := &site{Content: c, idOf: make([]int32, n), rank: make([]int32, n), members: graph.Members(c.RegionOf, len(c.Regions))}
	ranked := c.Ranked()
	for rank, page := range ranked {
		s.rank[page] = int32(rank)
	}
	s.addOverlays()
	s.cutTiles(ranked, tileSize)
	for id, page := range s.pageOf {
		s.idOf[page] = int32(id)
	}
	return s
}

// cutTiles divides the map into ever smaller squares, the larger ones first.
func (s *site) cutTiles(ranked []int32, size int) {
	type square struct {
		centre plane.Point
		half   float32
		depth  int
		pages  []int32 // by rank
	}
	frame := s.Land.Frame
	for queue := []square{{frame.Centre(), frame.Side() / 2, 0, ranked}}; len(queue) > 0; queue = queue[1:] {
		q := queue[0]
		queue[0].pages = nil
		own, rest := q.pages, []int32(nil)
		if len(own) > size && q.depth < deepestTile {
			own, rest = s.foremost(q.pages, size)
		}
		s.tiles = append(s.tiles, tile{box(plane.Rect{Min: q.centre, Max: q.centre}.Grow(q.half)), len(s.pageOf), len(own)})
		slices.Sort(own)
		s.pageOf = append(s.pageOf, own...)

		var quarters [4][]int32
		for _, page := range rest {
			k := 0
			if s.Points[page].X > q.centre.X {
				k++
			}
			if s.Points[page].Y > q.centre.Y {
				k += 2
			}
			quarters[k] = append(quarters[k], page)
		}
		for k, pages := range quarters {
			if len(pages) > 0 {
				shift := plane.Point{X: float32(k%2) - 0.5, Y: float32(k/2) - 0.5}.Mul(q.half)
				queue = append(queue, square{q.centre.Add(shift), q.half / 2, q.depth + 1, pages})
			}
		}
	}
}

// foremost picks the pages for a tile. Each list has a share of it, so that a few
// broken pages show from afar, and the most important pages fill the rest.
func (s *site) foremost(pages []int32, size int) (own, rest []int32) {
	picked, count := make([]bool, len(pages)), 0
	pick := func(most int, wanted func(page int32) bool) {
		for k := 0; k < len(pages) && most > 0; k++ {
			if !picked[k] && wanted(pages[k]) {
				picked[k] = true
				count++
				most--
			}
		}
	}
	for list := range s.Lists {
		pick(size/5, func(page int32) bool { return s.marks[list][page] != 0 })
	}
	pick(size-count, func(int32) bool { return true })
	rest = pages[:0]
	for k, page := range pages {
		if picked[k] {
			own = append(own, page)
		} else {
			rest = append(rest, page)
		}
	}
	return own, rest
}
