package layout

import (
	"context"
	"math"
	"slices"

	"github.com/wend/wend/internal/atlas/graph"
	"github.com/wend/wend/internal/atlas/plane"
	"github.com/wend/wend/internal/parallel"
)

const (
	coarsestNodes   = 20
	coarseSteps     = 70
	fineSteps       = 100
	stepsPerRebuild = 6
	maxDirectPairs  = 200 // direct pairs per node, above which the tree is rebuilt more often
	manyEdges       = 1 << 21
	maxEdgesPerNode = 12 // that a coarse node keeps, where there are many
	momentum        = 0.85
	stepSize        = 1.8
	gravity         = 0.1 // keeps unconnected islands from drifting off

	// Exaggerated attraction keeps sections whole; near 1 it brings out detail.
	firstExaggeration  = 12.0
	coarseExaggeration = 4.0
	finalExaggeration  = 1.35
)

// A level is the site at one coarseness: each node stands for one or more pages.
type level struct {
	edges  graph.Weighted
	masses []float32 // pages in each node
	parent []int32   // each node's node on the next coarser level
}

// pageLevel makes a node of each page. A weakly linked page gets a small mass,
// or repulsion would push it far from all the others.
func pageLevel(edges graph.Weighted) *level {
	l := &level{edges: edges, masses: slices.Repeat([]float32{1}, edges.Nodes())}
	for page := range l.masses {
		if strength := edges.Strength(page); strength > 0 && strength < 0.45 {
			l.masses[page] = strength
		}
	}
	return l
}

// coarsen returns ever smaller versions of a graph, the graph itself first.
// Laying these out from the last to the first finds the overall shape cheaply,
// where one level alone would leave sections torn apart.
func coarsen(edges graph.Weighted) []*level {
	fine := pageLevel(edges)
	levels := []*level{fine}
	for fine.edges.Nodes() > coarsestNodes {
		parent, count := fine.cluster()
		if count > fine.edges.Nodes()*3/4 {
			break
		}
		coarse := &level{edges: contract(fine.edges, parent, count), masses: make([]float32, count)}
		for i, p := range parent {
			coarse.masses[p] += fine.masses[i]
		}
		fine.parent = parent
		fine = coarse
		levels = append(levels, coarse)
	}
	return levels
}

// contract merges each group into a node. If that would leave very many edges, it keeps
// only each node's heaviest, and never holds the rest. Edges with scattered targets
// do not merge, and would fill every level of a large site.
func contract(edges graph.Weighted, group []int32, count int) graph.Weighted {
	rows, total := edges.Between(group, count), 0
	for _, row := range rows {
		total += len(row)
	}
	if total < max(manyEdges, 2*maxEdgesPerNode*count) {
		return graph.FromRows(count, rows)
	}
	return graph.NewWeighted(count, func(add func(a, b int32, weight float32)) {
		for node, row := range rows {
			for _, e := range heaviest(node, row, maxEdgesPerNode) {
				add(int32(node), e.To, e.Weight/2)
			}
		}
	})
}

// cluster joins each node that is still alone to the group with which it has the
// most edge weight per unit of that group's mass.
func (l *level) cluster() (group []int32, count int) {
	n := l.edges.Nodes()
	group, masses := make([]int32, n), make([]float32, n)
	for i := range group {
		group[i], masses[i] = int32(i), l.masses[i]
	}
	tally := graph.NewTally(n)
	for _, i := range graph.Shuffled(n) {
		if masses[i] != l.masses[i] {
			continue
		}
		for _, e := range l.edges.Of(int(i)) {
			tally.Add(group[e.To], e.Weight)
		}
		var best float32
		for _, e := range tally.Take() {
			if pull := e.Weight / masses[e.To]; pull > best {
				best = pull
				group[i] = e.To
			}
		}
		masses[i] = 0
		masses[group[i]] += l.masses[i]
	}
	return group, graph.Renumber(group)
}

// An embedding moves the nodes of a level by t-SNE's forces.
type embedding struct {
	*level
	points         []plane.Point
	velocity, push []plane.Point
	inertia        []float32
	pages          float64
	tree           tree
	treeAge        int // in steps
	slowRebuilds   int // how often the tree has needed too many direct pairs
}

func newEmbedding(l *level, points []plane.Point) *embedding {
	n := len(points)
	e := &embedding{level: l, points: points, velocity: make([]plane.Point, n), push: make([]plane.Point, n), inertia: make([]float32, n)}
	for i, mass := range l.masses {
		e.inertia[i] = max(l.edges.Strength(i), mass/4)
		e.pages += float64(mass)
	}
	return e
}

// anneal takes a number of steps, while the exaggeration of attraction goes
// from one value to another in the first half and then stays.
func (e *embedding) anneal(ctx context.Context, steps int, from, to float64, stepped func(nodes int)) error {
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		e.accelerate(float32(from * math.Pow(to/from, min(1, 2*float64(step)/float64(steps)))))
		for i, v := range e.velocity {
			e.points[i] = e.points[i].Add(v)
		}
		stepped(len(e.points))
	}
	return nil
}

func (e *embedding) accelerate(exaggeration float32) {
	// Where nodes move fast, the cells soon overlap, and the time grows as n².
	if e.treeAge > 1 && e.tree.pairs > maxDirectPairs*len(e.points) {
		e.slowRebuilds++
		e.treeAge = stepsPerRebuild
	}
	if e.treeAge == 0 || e.treeAge >= stepsPerRebuild>>e.slowRebuilds {
		e.tree.rebuild(e.points)
		e.treeAge = 0
	}
	e.treeAge++
	e.tree.measure(e.points, e.masses)
	repulsion := float32(e.pages/max(e.tree.repel(e.push), 1e-6)) / exaggeration
	centre := e.tree.cells[0].at
	inward := gravity / float32(e.pages)
	parallel.Chunks(len(e.points), 512, func(from, to int) {
		points := e.points
		for i := from; i < to; i++ {
			p := points[i]
			force := e.push[i].Mul(repulsion).Add(centre.Sub(p).Mul(inward)).Mul(e.masses[i])
			for _, edge := range e.edges.Of(i) {
				delta := points[edge.To].Sub(p)
				force = force.Add(delta.Mul(edge.Weight / (1 + delta.Square())))
			}
			e.velocity[i] = e.velocity[i].Mul(momentum).Add(force.Mul(stepSize / e.inertia[i]))
		}
	})
}

// embed lays out a graph from nothing.
func embed(ctx context.Context, edges graph.Weighted, report func(done float64)) ([]plane.Point, error) {
	levels := coarsen(edges)
	work := fineSteps * edges.Nodes()
	for _, l := range levels[1:] {
		work += coarseSteps * len(l.masses)
	}
	stepped := progressCounter(work, report)

	var points []plane.Point
	for depth := len(levels) - 1; depth >= 0; depth-- {
		l := levels[depth]
		start := make([]plane.Point, len(l.masses))
		for i := range start {
			start[i] = plane.Jitter(uint32(i), uint32(depth)).Mul(0.1)
			if l.parent != nil {
				start[i] = start[i].Add(points[l.parent[i]])
			}
		}
		if l.parent != nil {
			reseat(l.edges, start)
		}
		points = start
		levels[depth] = nil
		steps, from, to := coarseSteps, coarseExaggeration, coarseExaggeration
		if depth == 0 {
			steps, to = fineSteps, finalExaggeration
		}
		if l.parent == nil {
			from = firstExaggeration
		}
		if err := newEmbedding(l, points).anneal(ctx, steps, from, to, stepped); err != nil {
			return nil, err
		}
	}
	return points, nil
}

// progressCounter returns a function that takes amounts of work and reports the share done.
func progressCounter(total int, report func(done float64)) func(amount int) {
	done := 0
	return func(amount int) {
		done += amount
		report(float64(done) / float64(total))
	}
}
