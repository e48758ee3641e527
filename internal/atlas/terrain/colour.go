package terrain

import (
	"image/color"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
)

// Sea is the colour of the open sea.
var Sea = color.NRGBA{0x74, 0xa9, 0xc9, 0xff}

var (
	// landColours go round the colour wheel, so neighbours in the list are alike.
	landColours = [...]color.NRGBA{
		{0xf0, 0xd9, 0x8c, 0xff}, {0xd3, 0xdb, 0x8e, 0xff}, {0xa9, 0xcf, 0x92, 0xff},
		{0x98, 0xd0, 0xb8, 0xff}, {0xc6, 0xb7, 0xe0, 0xff}, {0xe6, 0xb8, 0xd2, 0xff},
		{0xf0, 0xae, 0xa2, 0xff}, {0xf3, 0xbf, 0x8c, 0xff}, {0xe0, 0xd0, 0xb0, 0xff},
	}
	shallowSeas = [...]struct {
		from   float32 // the share of land around
		colour color.NRGBA
	}{
		{0.008, color.NRGBA{0x7c, 0xb0, 0xce, 0xff}}, {0.04, color.NRGBA{0x87, 0xb9, 0xd4, 0xff}},
		{0.12, color.NRGBA{0x95, 0xc4, 0xdb, 0xff}}, {0.26, color.NRGBA{0xa6, 0xd0, 0xe1, 0xff}},
	}
	coastColour   = color.NRGBA{0x2c, 0x4a, 0x5e, 0xb0}
	borderColour  = color.NRGBA{0x4a, 0x38, 0x30, 0x60}
	contourColour = color.NRGBA{0x5a, 0x40, 0x28, 0x30}
	shadowColour  = color.NRGBA{R: 0x2e, G: 0x22, B: 0x30}
	lightColour   = color.NRGBA{R: 0xff, G: 0xfe, B: 0xf6}
)

// deepen returns a richer, darker version of a pale colour.
func deepen(c color.NRGBA, alpha uint8) color.NRGBA {
	square := func(v uint8) uint8 { return uint8(int(v) * int(v) / 275) }
	return color.NRGBA{square(c.R), square(c.G), square(c.B), alpha}
}

// chooseColours gives each region one of the landColours, unlike its neighbours'.
func chooseColours(points []plane.Point, region []int32) []uint8 {
	neighbours := neighbours(points, region)
	colours := make([]uint8, neighbours.Nodes())
	var uses [len(landColours)]float32
	for r := range colours {
		clash := uses // spreads the colours evenly where nothing else decides
		for _, e := range neighbours.Of(r) {
			if int(e.To) < r {
				colour := int(colours[e.To])
				border := plane.Sqrt(e.Weight)
				clash[colour] += 1000 * border
				clash[(colour+1)%len(clash)] += border
				clash[(colour+len(clash)-1)%len(clash)] += border
			}
		}
		for colour, c := range clash {
			if c < clash[colours[r]] {
				colours[r] = uint8(colour)
			}
		}
		uses[colours[r]] += 0.5
	}
	return colours
}

// neighbours ties regions by how many of their pages are near each other.
func neighbours(points []plane.Point, region []int32) graph.Weighted {
	var index plane.Index
	index.Reset(points, 4)
	count := int32(0)
	for _, r := range region {
		count = max(count, r+1)
	}
	type tie struct {
		from int32
		graph.Edge
	}
	var ties []tie
	tally := graph.NewTally(int(count))
	for r, pages := range graph.Members(region, int(count)) {
		for _, page := range pages {
			for _, list := range index.Near(points[page]) {
				for _, other := range list {
					if int(region[other]) > r {
						tally.Add(region[other], 1)
					}
				}
			}
		}
		for _, e := range tally.Take() {
			ties = append(ties, tie{int32(r), e})
		}
	}
	return graph.NewWeighted(int(count), func(add func(a, b int32, weight float32)) {
		for _, t := range ties {
			add(t.from, t.To, t.Weight)
		}
	})
}

// colourOwners records which colour has most pages around each fine sample. Working by
// colour keeps the cost the same for any number of regions.
type colourOwners struct {
	colours       int
	owner         []uint8
	first, second *plane.Field // the two greatest densities
}

func (s *builder) findColourOwners(colours []uint8) *colourOwners {
	c := &colourOwners{owner: make([]uint8, len(s.land.Values)), first: s.land.Blank(), second: s.land.Blank()}
	for _, colour := range colours {
		c.colours = max(c.colours, int(colour)+1)
	}
	for colour := range uint8(c.colours) {
		mine := func(page int) float32 {
			if colours[s.Region[page]] == colour {
				return 1
			}
			return 0
		}
		near, wide := s.density(pageRadius, mine), s.density(2.6, mine)
		c.first.Fill(func(i int, _ plane.Point) float32 {
			first := c.first.Values[i]
			if s.land.Values[i] <= -1 {
				return first
			}
			d := wide.At(s.warped[i])
			if d == 0 {
				return first
			}
			d = d/2 + near.At(s.warped[i])
			if d > first {
				c.owner[i] = colour
				first, d = d, first
			}
			c.second.Values[i] = max(c.second.Values[i], d)
			return first
		})
	}
	return c
}

// lead is positive where a colour owns the land, and crosses zero at its borders.
func (c *colourOwners) lead(colour, i int) float32 {
	first, second := c.first.Values[i], c.second.Values[i]
	lead := 4 * (first - second) / (first + second + 1e-9)
	if int(c.owner[i]) != colour {
		return -lead
	}
	return lead
}
