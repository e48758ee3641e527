package layout

import (
	"math/bits"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/parallel"
)

const (
	leafSize = 8    // most bodies in a cell that is not split
	taskSize = 512  // most bodies in a cell that one core handles alone
	theta    = 0.85 // the greatest ratio of size to distance at which cells act as wholes
)

type body struct {
	at   plane.Point
	mass float32
}

// A cell stands for a run of bodies. Its first child follows it directly.
type cell struct {
	body             // their centre and total mass
	radius   float32 // how far they reach from the centre
	from, to int32
	second   int32 // the other child; 0 in a leaf
}

// A tree sums the repulsion between all pairs of bodies in about linear time. It
// is a dual-tree form of Barnes-Hut: whole cells act on whole cells when they are
// far enough apart.
type tree struct {
	keys   []uint64 // Morton code, then the body's index in the caller's order
	bodies []body   // in the order of keys
	cells  []cell   // parents before children
	tasks  []int32  // cells that hold every body once
	pairs  int      // how many pairs of bodies the last repel computed directly
}

// rebuild groups the points into cells. The grouping stays correct when points
// move, but grows slower.
func (t *tree) rebuild(points []plane.Point) {
	bounds := plane.Bounds(points)
	scale := 65535 / max(bounds.Side(), 1e-9)
	t.keys = t.keys[:0]
	for i, p := range points {
		p = p.Sub(bounds.Min).Mul(scale)
		t.keys = append(t.keys, (interleave(uint64(p.X))|interleave(uint64(p.Y))<<1)<<32|uint64(i))
	}
	slices.Sort(t.keys)
	t.bodies = slices.Grow(t.bodies[:0], len(points))[:len(points)]
	t.cells, t.tasks = t.cells[:0], t.tasks[:0]
	t.split(0, len(points), false)
}

// interleave puts a zero before each of 16 bits.
func interleave(v uint64) uint64 {
	v = (v | v<<8) & 0x00ff00ff
	v = (v | v<<4) & 0x0f0f0f0f
	v = (v | v<<2) & 0x33333333
	return (v | v<<1) & 0x55555555
}

func (t *tree) split(from, to int, inTask bool) {
	self := len(t.cells)
	t.cells = append(t.cells, cell{from: int32(from), to: int32(to)})
	if !inTask && to-from <= taskSize {
		t.tasks = append(t.tasks, int32(self))
		inTask = true
	}
	if to-from <= leafSize {
		return
	}
	bit := uint64(1) << (bits.Len64(t.keys[from]^t.keys[to-1]) - 1)
	middle := from + sort.Search(to-from, func(k int) bool { return t.keys[from+k]&bit != 0 })
	t.split(from, middle, inTask)
	t.cells[self].second = int32(len(t.cells))
	t.split(middle, to, inTask)
}

// measure brings the cells up to date with the points.
func (t *tree) measure(points []plane.Point, masses []float32) {
	for k, key := range t.keys {
		t.bodies[k] = body{points[uint32(key)], masses[uint32(key)]}
	}
	for i := len(t.cells) - 1; i >= 0; i-- {
		c := &t.cells[i]
		if c.second != 0 {
			a, b := &t.cells[i+1], &t.cells[c.second]
			c.mass = a.mass + b.mass
			c.at = a.at.Add(b.at.Sub(a.at).Mul(b.mass / c.mass))
			if c.to-c.from > 8*leafSize {
				// An estimate: the strict bound grows too loose towards the root.
				c.radius = max(a.radius+a.at.Sub(c.at).Length(), b.radius+b.at.Sub(c.at).Length()) * 0.92
				continue
			}
		} else {
			c.body = body{}
			for _, b := range t.bodies[c.from:c.to] {
				c.at = c.at.Add(b.at.Mul(b.mass))
				c.mass += b.mass
			}
			c.at = c.at.Mul(1 / c.mass)
		}
		var farthest float32
		for _, b := range t.bodies[c.from:c.to] {
			if d := b.at.Sub(c.at).Square(); d > farthest {
				farthest = d
			}
		}
		c.radius = plane.Sqrt(farthest)
	}
}

// repel sets each body's push to Σ m q² Δ over the other bodies, where Δ is the
// vector from the other and q = 1/(1 + |Δ|²). It returns Σ m m′ q over all pairs.
func (t *tree) repel(push []plane.Point) float64 {
	sums := make([]float64, len(t.tasks))
	pairs := atomic.Int64{}
	parallel.Chunks(len(t.tasks), 1+len(t.tasks)/256, func(from, to int) {
		w := walk{tree: t, push: push, sources: make([]int32, 1, 512), near: make([]body, 0, 256)}
		for task := from; task < to; task++ {
			w.closeness = 0
			w.descend(t.tasks[task], 0, expansion{})
			sums[task] = w.closeness
		}
		pairs.Add(int64(w.pairs))
	})
	t.pairs = int(pairs.Load())
	var total float64
	for _, sum := range sums {
		total += sum
	}
	return total
}

// An expansion is the effect of distant cells around a point, to first order.
type expansion struct {
	closeness  float32
	push       plane.Point
	xx, xy, yy float32 // the derivatives of push
}

func (e *expansion) add(delta plane.Point, mass float32) {
	q := 1 / (1 + delta.Square())
	mq2 := mass * q * q
	bend := 4 * mq2 * q
	e.closeness += mass * q
	e.push = e.push.Add(delta.Mul(mq2))
	e.xx += mq2 - bend*delta.X*delta.X
	e.xy -= bend * delta.X * delta.Y
	e.yy += mq2 - bend*delta.Y*delta.Y
}

func (e expansion) shift(d plane.Point) expansion {
	e.closeness -= 2 * e.push.Dot(d)
	e.push.X += e.xx*d.X + e.xy*d.Y
	e.push.Y += e.xy*d.X + e.yy*d.Y
	return e
}

// A walk is the state of a run of tasks.
type walk struct {
	*tree
	push      []plane.Point
	sources   []int32 // a stack of lists of cells whose effect is still to be added
	near      []body  // what acts on the current leaf body by body
	closeness float64
	pairs     int
}

// descend adds the effect of sources[first:] to every body in a cell.
func (w *walk) descend(target int32, first int, far expansion) {
	c := &w.cells[target]
	last := len(w.sources)
	w.near = w.near[:0]
	for k := first; k < last; k++ {
		w.interact(c, w.sources[k], &far)
	}
	if c.second == 0 {
		w.finish(c, far)
	} else {
		w.descend(target+1, last, far.shift(w.cells[target+1].at.Sub(c.at)))
		w.descend(c.second, last, far.shift(w.cells[c.second].at.Sub(c.at)))
	}
	w.sources = w.sources[:last]
}

// interact adds a source's effect on a target, or leaves it to the target's children.
func (w *walk) interact(target *cell, source int32, far *expansion) {
	s := &w.cells[source]
	delta := target.at.Sub(s.at)
	// The kernel is smooth within a distance of one, so small cells are never near.
	limit := theta * theta * (delta.Square() + 0.5)
	both := 1.5*target.radius + s.radius
	switch {
	case both*both < limit:
		far.add(delta, s.mass)
	case target.second != 0 && (s.second == 0 || s.radius < target.radius):
		w.sources = append(w.sources, source)
	case target.second == 0 && w.apart(target, s):
		w.near = append(w.near, s.body)
	case s.second != 0:
		w.interact(target, source+1, far)
		w.interact(target, s.second, far)
	default:
		w.near = append(w.near, w.bodies[s.from:s.to]...)
	}
}

// apart reports whether a source looks like one body from everywhere in a target.
func (w *walk) apart(target, source *cell) bool {
	gap := target.at.Sub(source.at).Length() - target.radius
	return gap > 0 && source.radius*source.radius < theta*theta*(gap*gap+0.5)
}

func (w *walk) finish(leaf *cell, far expansion) {
	near := w.near
	w.pairs += len(near) * int(leaf.to-leaf.from)
	for k := leaf.from; k < leaf.to; k++ {
		b := w.bodies[k]
		e := far.shift(b.at.Sub(leaf.at))
		closeness, x, y := e.closeness, e.push.X, e.push.Y
		for _, other := range near {
			dx, dy := b.at.X-other.at.X, b.at.Y-other.at.Y
			q := 1 / (1 + dx*dx + dy*dy)
			mq := other.mass * q
			closeness += mq
			x += mq * q * dx
			y += mq * q * dy
		}
		w.push[uint32(w.keys[k])] = plane.Point{X: x, Y: y}
		w.closeness += float64(b.mass * (closeness - min(b.mass, 1))) // less the page itself
	}
}
