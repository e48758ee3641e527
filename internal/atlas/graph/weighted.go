package graph

import (
	"iter"

	"github.com/wend/wend/internal/atlas/plane"
)

// An Edge leads to a node of a Weighted graph.
type Edge struct {
	To     int32
	Weight float32
}

// Weighted is an undirected graph that lists each edge at both of its ends.
type Weighted struct {
	ends  []int
	edges []Edge
}

// Nodes returns the number of nodes.
func (w Weighted) Nodes() int { return len(w.ends) }

// Of returns a node's edges, which the caller must not change.
func (w Weighted) Of(node int) []Edge {
	if node == 0 {
		return w.edges[:w.ends[0]]
	}
	return w.edges[w.ends[node-1]:w.ends[node]]
}

// Strength returns the total weight of a node's edges.
func (w Weighted) Strength(node int) float32 {
	var sum float32
	for _, e := range w.Of(node) {
		sum += e.Weight
	}
	return sum
}

// NewWeighted builds a graph of n nodes from the edges that list gives, adding
// up those between the same two nodes and dropping loops. It calls list twice,
// which must give the same edges both times.
func NewWeighted(n int, list func(add func(a, b int32, weight float32))) Weighted {
	w := Weighted{ends: make([]int, n)}
	list(func(a, b int32, _ float32) {
		if a != b {
			w.ends[a]++
			w.ends[b]++
		}
	})
	total := 0
	for node, count := range w.ends {
		w.ends[node] = total
		total += count
	}
	w.edges = make([]Edge, total)
	list(func(a, b int32, weight float32) {
		if a != b {
			w.edges[w.ends[a]], w.edges[w.ends[b]] = Edge{b, weight}, Edge{a, weight}
			w.ends[a]++
			w.ends[b]++
		}
	})

	tally := NewTally(n)
	from := 0
	kept := w.edges[:0]
	for node, end := range w.ends {
		for _, e := range w.edges[from:end] {
			tally.Add(e.To, e.Weight)
		}
		kept = append(kept, tally.Take()...)
		from = end
		w.ends[node] = len(kept)
	}
	w.edges = kept
	return w
}

// Between yields each of count groups, with the sums of its nodes' edges to the other
// groups. The caller may change them, and they are valid until the next group.
func (w Weighted) Between(group []int32, count int) iter.Seq2[int, []Edge] {
	members, tally := Members(group, count), NewTally(count)
	return func(yield func(int, []Edge) bool) {
		for g, nodes := range members {
			for _, node := range nodes {
				for _, e := range w.Of(int(node)) {
					if to := group[e.To]; int(to) != g {
						tally.Add(to, e.Weight)
					}
				}
			}
			if !yield(g, tally.Take()) {
				return
			}
		}
	}
}

// Contract merges the nodes of each of count groups into one node. Edges within
// a group are dropped.
func (w Weighted) Contract(group []int32, count int) Weighted {
	return FromRows(count, w.Between(group, count))
}

// FromRows builds a graph of n nodes from each node's edges, in order. Every edge must
// be listed once at each of its ends. It reads the rows twice, to hold no spare room.
func FromRows(n int, rows iter.Seq2[int, []Edge]) Weighted {
	w := Weighted{ends: make([]int, n)}
	total := 0
	for node, edges := range rows {
		total += len(edges)
		w.ends[node] = total
	}
	w.edges = make([]Edge, 0, total)
	for _, edges := range rows {
		w.edges = append(w.edges, edges...)
	}
	return w
}

// Members lists, in order, the nodes of each of count groups. A node of a
// negative group is in no list.
func Members(group []int32, count int) [][]int32 {
	sizes := make([]int, count)
	for _, g := range group {
		if g >= 0 {
			sizes[g]++
		}
	}
	lists := make([][]int32, count)
	room := make([]int32, len(group))
	for g, size := range sizes {
		lists[g] = room[:0:size]
		room = room[size:]
	}
	for node, g := range group {
		if g >= 0 {
			lists[g] = append(lists[g], int32(node))
		}
	}
	return lists
}

// Renumber rewrites groups, which are below len(group), to count from 0 in
// order of appearance, and returns how many there are.
func Renumber(group []int32) int {
	numbers := make([]int32, len(group))
	count := int32(0)
	for node, g := range group {
		if numbers[g] == 0 {
			count++
			numbers[g] = count
		}
		group[node] = numbers[g] - 1
	}
	return int(count)
}

// A Tally adds up weights by node, in time that depends only on how many are added.
type Tally struct {
	slot []int32 // one more than the node's index in sums
	sums []Edge
}

// NewTally returns a tally for nodes below n.
func NewTally(n int) *Tally { return &Tally{slot: make([]int32, n)} }

// Add adds weight to a node's sum.
func (t *Tally) Add(node int32, weight float32) {
	if t.slot[node] == 0 {
		t.sums = append(t.sums, Edge{To: node})
		t.slot[node] = int32(len(t.sums))
	}
	t.sums[t.slot[node]-1].Weight += weight
}

// Take empties the tally and returns its sums in order of first appearance.
// They are valid until the next Add.
func (t *Tally) Take() []Edge {
	sums := t.sums
	for _, e := range sums {
		t.slot[e.To] = 0
	}
	t.sums = t.sums[:0]
	return sums
}

// Shuffled returns the numbers below n in a scrambled order, the same every time.
func Shuffled(n int) []int32 {
	order := make([]int32, n)
	for i := range order {
		k := plane.Hash(uint32(i), 0) % uint32(i+1)
		order[i], order[k] = order[k], int32(i)
	}
	return order
}
