package region

import "github.com/wend/wend/internal/atlas/graph"

// A network is a graph whose nodes may stand for whole groups.
type network struct {
	graph.Weighted
	volume    []float64 // each node's strength, the edges inside it included
	nullModel float64   // the weight expected between two nodes, per unit of both volumes
}

// leiden groups nodes so that modularity is high and every group is connected
// (Traag, Waltman and van Eck, 2019), without the random choices. A higher
// resolution gives smaller groups.
func leiden(edges graph.Weighted, resolution float64) (group []int32, count int) {
	n := edges.Nodes()
	net := network{Weighted: edges, volume: make([]float64, n)}
	total := 0.0
	for i := range n {
		net.volume[i] = float64(edges.Strength(i))
		total += net.volume[i]
	}
	net.nullModel = resolution / max(total, 1e-9)

	node, community := identity(n), identity(n)
	for {
		net.move(community)
		graph.Renumber(community)
		part := net.refine(community)
		parts := graph.Renumber(part)
		if parts == net.Nodes() {
			return node, graph.Renumber(node)
		}
		volume, inherited := make([]float64, parts), make([]int32, parts)
		for i, p := range part {
			volume[p] += net.volume[i]
			inherited[p] = community[i]
		}
		for i := range node {
			node[i] = part[node[i]]
		}
		net.Weighted = net.Contract(part, parts)
		net.volume = volume
		community = inherited
	}
}

func identity(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// best returns the group that a node gains most by being in, of its own and
// those in the tally. The volumes must leave the node out.
func (net *network) best(node, own int32, tally *graph.Tally, volumes []float64) int32 {
	choice, most := own, 0.0
	for k, e := range tally.Take() {
		gain := float64(e.Weight) - net.nullModel*net.volume[node]*volumes[e.To]
		if k == 0 || gain > most+1e-6 {
			choice, most = e.To, gain
		}
	}
	return choice
}

// move lets nodes change community until none gains by it.
func (net *network) move(community []int32) {
	n := net.Nodes()
	volumes := make([]float64, n)
	settled := make([]bool, n)
	tally := graph.NewTally(n)
	for i, c := range community {
		volumes[c] += net.volume[i]
	}
	queue, queued := graph.Shuffled(n), n // a ring, which holds each node at most once
	for visits := 0; visits < min(queued, 20*n); visits++ {
		i := queue[visits%n]
		settled[i] = true
		own := community[i]
		tally.Add(own, 0)
		for _, e := range net.Of(int(i)) {
			tally.Add(community[e.To], e.Weight)
		}
		volumes[own] -= net.volume[i]
		community[i] = net.best(i, own, tally, volumes)
		volumes[community[i]] += net.volume[i]
		if community[i] == own {
			continue
		}
		for _, e := range net.Of(int(i)) {
			if settled[e.To] && community[e.To] != community[i] {
				queue[queued%n] = e.To
				queued++
				settled[e.To] = false
			}
		}
	}
}

// refine splits each community into well-connected parts, which the next round
// can move separately.
func (net *network) refine(community []int32) []int32 {
	n := net.Nodes()
	part := identity(n)
	volumes := append([]float64(nil), net.volume...)
	joined := make([]bool, n)
	tally := graph.NewTally(n)
	for _, i := range graph.Shuffled(n) {
		if joined[i] {
			continue
		}
		tally.Add(i, 0)
		for _, e := range net.Of(int(i)) {
			if community[e.To] == community[i] {
				tally.Add(part[e.To], e.Weight)
			}
		}
		volumes[i] = 0
		part[i] = net.best(i, i, tally, volumes)
		volumes[part[i]] += net.volume[i]
		joined[part[i]] = part[i] != i
	}
	return part
}
