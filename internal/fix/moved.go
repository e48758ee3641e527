package fix

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/links"
)

// This file finds the file that a link to a missing one means.

// A move is a guess at what a link named, and where that is now. Either may be
// an address in the shape of a path, such as one without its extension.
type move struct {
	from, to string
	why      string
}

const renamed, ownMove = "the file was renamed", "the link's own file was moved"

func (p *Planner) mendPath(at *place) proposal {
	missing, _ := at.file(at.link.Ref)
	if found := p.tryMoves(at, at.path, move{missing, inOtherCase(missing), "it differs in letter case"}); found.ref != "" {
		return found
	}
	var found proposal
	if h := p.pastOf(at.path); h != nil {
		h.search(func() bool {
			found = p.followRenames(h, at, missing)
			return found.ref != "" || h.known.WasDeleted(missing)
		})
	}
	return found
}

// followRenames goes by as much of the history as has been read.
func (p *Planner) followRenames(h *past, at *place, missing string) proposal {
	direct := p.tryMoves(at, at.path, h.movesOf(missing, renamed)...)
	for _, former := range h.known.Former[at.path] {
		found := p.tryMoves(at, former, h.movesFrom(former, at)...)
		if found.ref == "" {
			continue
		}
		// A link that came along with an uncommitted move was surely written for the old place.
		found.sure = found.sure && (direct.ref == "" || direct.ref == found.ref || h.wasThereBefore(at))
		return found
	}
	if direct.ref != "" || at.Dialect == "" || at.Dialect == links.GitHub {
		return direct
	}
	// A generator's addresses need not begin where its files do.
	if found := p.tryMoves(at, at.path, h.movesByEnd(at)...); found.ref != "" {
		return found
	}
	return p.tryMoves(at, at.path, h.folderMoves(at, missing)...)
}

// tryMoves is sure if the moves that can be spelled agree. Former is where the link's
// own file was when the link was written.
func (p *Planner) tryMoves(at *place, former string, moves ...move) (found proposal) {
	slices.SortFunc(moves, func(a, b move) int { return strings.Compare(a.to, b.to) })
	var first string
	for _, m := range moves {
		ref, file := at.respell(former, m)
		switch {
		case ref == "" || file == first:
		case found.ref == "":
			found, first = proposal{ref, m.why, true}, file
			found.ref = p.withAnchorMended(at, ref, file)
		default:
			found.sure, found.why = false, "it is one of several files that were renamed"
		}
	}
	return found
}

// movesOf returns where the file or folder that a path names has gone.
func (h *past) movesOf(path, why string) (moves []move) {
	if to := h.known.Renamed[path]; to != "" {
		return []move{{path, to, why}}
	}
	x := h.renames()
	for _, from := range x.byLoose[loose(path)] {
		moves = append(moves, move{from, h.known.Renamed[from], why})
	}
	if _, err := os.Stat(path); moves == nil && err != nil {
		for _, to := range x.folders[path] {
			moves = append(moves, move{path, to, why})
		}
	}
	return moves
}

// movesFrom returns what a relative link led to when its file was at a former path.
func (h *past) movesFrom(former string, at *place) []move {
	w := at.written()
	if w.name == "" || w.prefix != "" || w.name[0] == '/' {
		return nil
	}
	bases := []string{filepath.Dir(former)}
	if at.Dialect != "" && at.Dialect != links.GitHub { // its address may be a folder
		bases = append(bases, withoutEnding(former))
	}
	for _, base := range bases {
		named := filepath.Join(base, filepath.FromSlash(w.name))
		// A file that was moved long ago may have a successor, which the link then meant.
		if moves := h.movesOf(named, renamed); moves != nil && (h.pending.Renamed[moves[0].from] != "" || !existsLoosely(named)) {
			return moves
		}
		if existsLoosely(named) {
			return []move{{named, named, ownMove}}
		}
	}
	return nil
}

func existsLoosely(path string) bool {
	if _, err := os.Stat(path); err == nil {
		return true
	}
	entries, _ := os.ReadDir(filepath.Dir(withoutEnding(path)))
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return loose(e.Name()) == loose(filepath.Base(withoutEnding(path))) })
}

// movesByEnd returns the renamed files whose paths ended most like the link.
func (h *past) movesByEnd(at *place) (moves []move) {
	named := looseSegments(at.written().name)
	named = slices.DeleteFunc(named, func(segment string) bool { return segment == ".." || segment == "." })
	if len(named) == 0 {
		return nil
	}
	best := min(len(named), 2)
	for _, from := range h.renames().byLast[named[len(named)-1]] {
		n := commonEnd(looseSegments(from), named)
		if n > best {
			best, moves = n, nil
		}
		if n == best && at.isInSite(h.known.Renamed[from]) {
			moves = append(moves, move{from, h.known.Renamed[from], renamed})
		}
	}
	return moves
}

func (at *place) isInSite(path string) bool {
	return !format.Is(format.ByName(path), format.Page) || at.rules.Local.InSameSite(at.path, path)
}

func commonEnd(a, b []string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// folderMoves is for a page that names itself, as by an id, in a folder that was moved.
func (h *past) folderMoves(at *place, missing string) (moves []move) {
	named := looseSegments(at.written().name)
	for from, destinations := range h.renames().folders {
		inFolder := filepath.Join(from, filepath.Base(withoutEnding(missing)))
		if _, err := os.Stat(from); err == nil || len(named) < 2 || commonEnd(looseSegments(inFolder), named) < max(len(named)-1, 2) {
			continue
		}
		for _, to := range destinations {
			moves = append(moves, move{inFolder, filepath.Join(to, filepath.Base(inFolder)), renamed})
		}
	}
	return moves
}

// wasThereBefore reports whether a link's line was in its file before an uncommitted move.
func (h *past) wasThereBefore(at *place) bool {
	versions := h.pending.Versions[at.path]
	if len(h.pending.Former[at.path]) == 0 || len(versions) == 0 || at.link.Syntax == links.NoSyntax {
		return false
	}
	if at.before == nil {
		at.before = h.read(versions[len(versions)-1])
	}
	return bytes.Contains(at.before, at.lineOf(at.link))
}

// misledLinks finds the links of files that have just been moved that still work, but
// lead to another file than before, as "index.md" may.
func (p *Planner) misledLinks() (repairs []*Repair) {
	for _, top := range slices.Sorted(maps.Keys(p.pasts)) {
		h := p.pasts[top]
		h.begin()
		for _, path := range slices.Sorted(maps.Keys(h.pending.Former)) {
			former := h.pending.Former[path][len(h.pending.Former[path])-1]
			if !format.Is(format.ByName(path), format.Page) || filepath.Dir(former) == filepath.Dir(path) || !p.rules.Local.Contains(folder.FileURL(path)) {
				continue
			}
			pg := p.open(path)
			for i := 0; pg != nil && pg.obstacle == "" && i < len(pg.Links); i++ {
				if r := p.mendMisled(h, &place{pg, pg.Links[i]}, former); r != nil {
					r.link = i
					repairs = append(repairs, r)
				}
			}
		}
	}
	return repairs
}

func (p *Planner) mendMisled(h *past, at *place, former string) *Repair {
	now, exists := at.file(at.link.Ref)
	// Only a link that goes by its file's folder changes with that.
	if !exists || loose(now) != loose(filepath.Join(filepath.Dir(at.path), filepath.FromSlash(at.written().name))) || !h.wasThereBefore(at) {
		return nil
	}
	moves := h.movesFrom(former, at)
	if len(moves) != 1 || loose(moves[0].to) == loose(now) {
		return nil
	}
	found := p.tryMoves(at, former, moves...)
	if found.ref == "" {
		return nil
	}
	const reason = "it leads to another file since its own was moved"
	return &Repair{
		Problem: &check.Problem{URL: folder.FileURL(now).String(), Verdict: check.Warning, Kind: check.KindTarget, Reason: reason},
		Source:  &check.Source{URL: at.url.String(), Line: int(at.link.Line), Column: int(at.link.Column)},
		Old:     at.link.Ref, New: found.ref, Why: ownMove, Sure: true, page: at.page,
	}
}

// withHiddenLinks adds the repairs for style sheets and pictures that a check has not
// read, since only broken links led to them.
func (p *Planner) withHiddenLinks(repairs []*Repair) []*Repair {
	seen := map[*page]bool{nil: true}
	for _, r := range repairs {
		seen[r.page] = true
	}
	for i := 0; i < len(repairs); i++ {
		r := repairs[i]
		if !r.Sure || r.page == nil {
			continue
		}
		file, exists := (&place{r.page, r.page.Links[r.link]}).file(r.New)
		if !exists || !format.Is(format.ByName(file), format.Supporting) || seen[p.open(file)] {
			continue
		}
		pg := p.open(file)
		seen[pg] = true
		for _, l := range pg.Links {
			at := &place{pg, l}
			target, fragment := at.leadsTo(l.Ref)
			problem := &check.Problem{URL: target.String(), Verdict: check.Broken, Kind: check.KindTarget, Reason: "no such file", Missing: true}
			if _, exists := at.file(l.Ref); exists {
				problem = &check.Problem{URL: graph.WithFragment(target.String(), fragment), Kind: check.KindAnchor}
			}
			if !graph.IsLocal(target) {
				continue
			}
			if found := p.plan(problem, &check.Source{URL: pg.url.String(), Line: int(l.Line), Column: int(l.Column)}); found.Sure || problem.Missing {
				repairs = append(repairs, found)
			}
		}
	}
	return repairs
}

// inOtherCase returns the one path that differs from a missing one only in letter case, or "".
func inOtherCase(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if _, err := os.Stat(path); err == nil || dir == path {
		return path
	}
	dir = inOtherCase(dir)
	if dir == "" {
		return ""
	}
	entries, _ := os.ReadDir(dir)
	for _, same := range []func(string) bool{
		func(entry string) bool { return entry == name },
		func(entry string) bool { return strings.EqualFold(entry, name) },
		// An address may lack the file's extension, or have that of the built page.
		func(entry string) bool {
			a, b := withoutEnding(entry), withoutEnding(name)
			return a != b && strings.EqualFold(a, b)
		},
	} {
		found := slices.DeleteFunc(slices.Clone(entries), func(e os.DirEntry) bool { return !same(e.Name()) })
		if len(found) == 1 {
			return filepath.Join(dir, found[0].Name())
		} else if len(found) > 1 {
			break
		}
	}
	return ""
}
