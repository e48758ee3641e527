package terrain

import "github.com/wend/wend/internal/atlas/plane"

const noiseCells = 128 // after which the pattern repeats

// noise is Perlin's gradient noise, with two independent values at each place.
type noise [noiseCells * noiseCells][2]plane.Point

func newNoise() *noise {
	n := new(noise)
	for i := range n {
		for k := range n[i] {
			slope := plane.Jitter(uint32(i), uint32(k))
			n[i][k] = slope.Mul(1.4 / slope.Length())
		}
	}
	return n
}

// at returns two smooth values between −1 and 1, with features one unit apart.
func (n *noise) at(p plane.Point) plane.Point {
	x, right := floor(p.X)
	y, down := floor(p.Y)
	corner := func(dx, dy int, offset plane.Point) plane.Point {
		slopes := &n[(y+dy)&(noiseCells-1)*noiseCells+(x+dx)&(noiseCells-1)]
		return plane.Point{X: slopes[0].Dot(offset), Y: slopes[1].Dot(offset)}
	}
	across := right * right * (3 - 2*right)
	top := corner(0, 0, plane.Point{X: right, Y: down}).Towards(corner(1, 0, plane.Point{X: right - 1, Y: down}), across)
	bottom := corner(0, 1, plane.Point{X: right, Y: down - 1}).Towards(corner(1, 1, plane.Point{X: right - 1, Y: down - 1}), across)
	return top.Towards(bottom, down*down*(3-2*down))
}

func floor(v float32) (whole int, part float32) {
	whole = int(v)
	if float32(whole) > v {
		whole--
	}
	return whole, v - float32(whole)
}

// octave halves the size of the features, and turns them so that no grid shows.
func octave(p plane.Point) plane.Point {
	return plane.Point{X: 1.6*p.X - 1.2*p.Y + 17.3, Y: 1.2*p.X + 1.6*p.Y + 5.9}
}

// warp returns a small displacement, with features between two sizes.
func (n *noise) warp(p plane.Point, largest, least float32) (sum plane.Point) {
	p = p.Mul(1 / largest)
	for size, reach := largest, largest/7; size > least; size, reach = size/2, reach*0.6 {
		sum = sum.Add(n.at(p).Mul(reach))
		p = octave(p)
	}
	return sum
}

// ridges returns about 0 to 1: sharp crests that branch, over smooth valleys.
func (n *noise) ridges(p plane.Point, largest, least float32) (sum float32) {
	p = p.Mul(1 / largest)
	weight := float32(1)
	for size, rise := largest, float32(0.55); size > least; size, rise = size/2, rise*0.47 {
		v := n.at(p).Y
		crest := 1 - plane.Sqrt(v*v+0.002)
		crest *= crest
		sum += crest * weight * rise
		weight = 0.25 + 0.75*crest*weight
		p = octave(p)
	}
	return sum
}
