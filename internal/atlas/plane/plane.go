// Package plane holds the geometry that the stages of a map share.
package plane

import "math"

// A Point is a place on the map. The unit is the least distance between two
// pages, and y grows downwards.
type Point struct{ X, Y float32 }

// Add returns p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p − q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Mul returns p scaled by k.
func (p Point) Mul(k float32) Point { return Point{p.X * k, p.Y * k} }

// Towards returns the point that is a share of the way from p to q.
func (p Point) Towards(q Point, share float32) Point {
	return Point{p.X + (q.X-p.X)*share, p.Y + (q.Y-p.Y)*share}
}

// Dot returns the scalar product of p and q.
func (p Point) Dot(q Point) float32 { return p.X*q.X + p.Y*q.Y }

// Square returns the square of p's length.
func (p Point) Square() float32 { return p.Dot(p) }

// Length returns p's distance from the origin.
func (p Point) Length() float32 { return Sqrt(p.Square()) }

// Sqrt returns the square root of x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Smoothstep rises smoothly from 0 to 1 as x goes from low to high.
func Smoothstep(low, high, x float32) float32 {
	t := (x - low) / (high - low)
	switch {
	case t <= 0:
		return 0
	case t >= 1:
		return 1
	}
	return t * t * (3 - 2*t)
}

// Mean returns the centre of mass of one or more points.
func Mean(points []Point) Point {
	var x, y float64
	for _, p := range points {
		x, y = x+float64(p.X), y+float64(p.Y)
	}
	return Point{float32(x / float64(len(points))), float32(y / float64(len(points)))}
}

// Pick returns the points that have the given indexes.
func Pick(points []Point, indexes []int32) []Point {
	picked := make([]Point, len(indexes))
	for k, i := range indexes {
		picked[k] = points[i]
	}
	return picked
}

// A Rect is an upright rectangle.
type Rect struct{ Min, Max Point }

// Bounds returns the least rectangle around one or more points.
func Bounds(points []Point) Rect {
	r := Rect{points[0], points[0]}
	for _, p := range points {
		r = Rect{Point{min(r.Min.X, p.X), min(r.Min.Y, p.Y)}, Point{max(r.Max.X, p.X), max(r.Max.Y, p.Y)}}
	}
	return r
}

// Size returns r's width and height.
func (r Rect) Size() Point { return r.Max.Sub(r.Min) }

// Side returns the longer of r's width and height.
func (r Rect) Side() float32 { return max(r.Size().X, r.Size().Y) }

// Centre returns the middle of r.
func (r Rect) Centre() Point { return r.Min.Add(r.Max).Mul(0.5) }

// Grow returns r with a margin on every side.
func (r Rect) Grow(margin float32) Rect {
	return Rect{r.Min.Sub(Point{margin, margin}), r.Max.Add(Point{margin, margin})}
}

// Overlaps reports whether r and s share any area.
func (r Rect) Overlaps(s Rect) bool {
	return r.Min.X < s.Max.X && s.Min.X < r.Max.X && r.Min.Y < s.Max.Y && s.Min.Y < r.Max.Y
}

// Holds reports whether s lies wholly in r.
func (r Rect) Holds(s Rect) bool {
	return r.Min.X <= s.Min.X && s.Max.X <= r.Max.X && r.Min.Y <= s.Min.Y && s.Max.Y <= r.Max.Y
}

// Hash scrambles two numbers. It stands in for a random generator, so that no
// result depends on the order in which work is done.
func Hash(a, b uint32) uint32 {
	h := (uint64(a)<<32 | uint64(b)) + 0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return uint32(h >> 32)
}

// Jitter returns a point between (−1, −1) and (1, 1) that depends only on a and b.
func Jitter(a, b uint32) Point {
	h := Hash(a, b)
	return Point{(float32(h>>16)+0.5)/32768 - 1, (float32(h&0xffff)+0.5)/32768 - 1}
}
