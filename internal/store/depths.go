package store

import (
	"iter"
	"slices"
)

// A Node is what LeastDepths needs to know of a page.
type Node struct {
	ID        ID
	Depth     int // as stored
	Role      Role
	Redirects bool // its Redirect is set
}

// LeastDepths does the graph work of Writer.Settle. It returns the pages whose
// depth is wrong, with the right one, and the pages to drop. It calls targets
// with sorted IDs, asking once for each page, so its memory grows with the
// pages and not with the links. The first are yielded, since they may be most pages.
func LeastDepths(nodes iter.Seq2[Node, error], targets func([]ID) iter.Seq2[Edges, error]) (changed iter.Seq[Node], dropped []ID, err error) {
	w := depthWalk{targets: targets}
	var starts, listed []ID
	for n, err := range nodes {
		if err != nil {
			return nil, nil, err
		}
		*w.node(n.ID) = walkNode{exists: true, stored: int32(n.Depth), least: unreached, redirects: n.Redirects}
		if n.Role&Start != 0 {
			starts = append(starts, n.ID)
		} else if n.Role&Listed != 0 {
			listed = append(listed, n.ID)
		}
	}
	if err := w.spread(starts, 0); err != nil {
		return nil, nil, err
	}
	if err := w.spread(listed, Unlinked); err != nil {
		return nil, nil, err
	}
	for id, n := range w.pages {
		if n.least == unreached {
			dropped = append(dropped, id)
		}
	}
	return w.changed, dropped, nil
}

const unreached = Unlinked + 1

type walkNode struct {
	stored, least             int32
	exists, redirects, walked bool
}

const blockSize = 1024

type depthWalk struct {
	blocks  [][]walkNode // by ID, since IDs come in runs
	targets func([]ID) iter.Seq2[Edges, error]
}

func (w *depthWalk) node(id ID) *walkNode {
	b := int(id / blockSize)
	if b >= len(w.blocks) {
		w.blocks = append(w.blocks, make([][]walkNode, b+1-len(w.blocks))...)
	}
	if w.blocks[b] == nil {
		w.blocks[b] = make([]walkNode, blockSize)
	}
	return &w.blocks[b][id%blockSize]
}

func (w *depthWalk) pages(yield func(ID, walkNode) bool) {
	for b, block := range w.blocks {
		for i, n := range block {
			if n.exists && !yield(ID(b*blockSize+i), n) {
				return
			}
		}
	}
}

func (w *depthWalk) changed(yield func(Node) bool) {
	for id, n := range w.pages {
		if n.least != unreached && n.least != n.stored && !yield(Node{ID: id, Depth: int(n.least)}) {
			return
		}
	}
}

// spread is a breadth-first search in which a redirect costs nothing.
func (w *depthWalk) spread(roots []ID, depth int32) error {
	var level, next []ID
	for _, id := range roots {
		level = w.reach(level, id, depth)
	}
	for len(level) > 0 {
		deeper := min(depth+1, Unlinked)
		var same []ID
		for ids := range slices.Chunk(w.unwalked(level), 4096) {
			for edges, err := range w.targets(ids) {
				if err != nil {
					return err
				}
				redirects := w.node(edges.Source).redirects
				for _, e := range edges.Targets {
					if redirects {
						same = w.reach(same, e.Target, depth)
					} else {
						next = w.reach(next, e.Target, deeper)
					}
				}
			}
		}
		level = same
		if len(level) == 0 {
			level, next, depth = next, nil, deeper
		}
	}
	return nil
}

func (w *depthWalk) reach(level []ID, id ID, depth int32) []ID {
	if n := w.node(id); n.exists && depth < n.least {
		n.least = depth
		return append(level, id)
	}
	return level
}

func (w *depthWalk) unwalked(level []ID) []ID {
	level = slices.DeleteFunc(level, func(id ID) bool {
		n := w.node(id)
		walked := n.walked
		n.walked = true
		return walked
	})
	slices.Sort(level)
	return level
}
