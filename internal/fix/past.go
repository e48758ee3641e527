package fix

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/git"
	"github.com/wend/wend/internal/text/patterns"
)

// maxChanges bounds how much of a history is read.
const maxChanges = 2_000_000

// A past is what git knows of one repository. It is read in the background, and
// most repairs need only its newest part.
type past struct {
	planner *Planner
	repo    git.Repo
	blobs   *git.Blobs // nil until it is needed

	reading     sync.WaitGroup
	uncommitted chan []git.Step
	committed   chan git.Step
	wanted      chan struct{} // closed once a commit is
	errs        [2]error

	pending git.History // what is not committed
	known   git.History // and as many commits as have been asked for
	steps   int         // how many those are, or -1 before pending is known
	ended   bool
	index   *renameIndex // of known
}

// pastOf returns nil for a path outside any repository.
func (p *Planner) pastOf(path string) *past {
	repo, found := git.Find(path)
	if !found || p.pasts[repo.Top] != nil {
		return p.pasts[repo.Top]
	}
	// The log may run this far ahead of the repairs that need it.
	const ahead = 1 << 16
	h := &past{planner: p, repo: repo, uncommitted: make(chan []git.Step, 1), committed: make(chan git.Step, ahead), wanted: make(chan struct{}), steps: -1}
	p.pasts[repo.Top] = h
	h.reading.Go(func() {
		defer close(h.committed)
		head, err := repo.Commit(p.ctx, "HEAD")
		var steps []git.Step
		if err == nil {
			steps, err = repo.Since(p.ctx, head)
		}
		if !errors.Is(err, git.ErrNoCommit) {
			h.errs[0] = err
		}
		h.uncommitted <- steps
		if err != nil {
			return
		}
		// Files that have just been moved are likely to explain everything, and the log is costly.
		if slices.ContainsFunc(slices.Concat(steps...), func(c git.Change) bool { return c.From != "" && c.From != c.To }) {
			select {
			case <-h.wanted:
			case <-p.ctx.Done():
			}
		}
		changes, commits := 0, 0
		h.errs[1] = repo.Log(p.ctx, func(step git.Step) bool {
			changes, commits = changes+len(step), commits+1
			select {
			case h.committed <- step:
			case <-p.ctx.Done():
			}
			return changes < maxChanges && commits != p.maxCommits && p.ctx.Err() == nil
		})
	})
	return h
}

func (h *past) close() {
	h.reading.Wait()
	if h.blobs != nil {
		h.blobs.Close()
	}
}

func (h *past) warn(err error) {
	if err != nil && h.planner.ctx.Err() == nil {
		h.planner.Warn(err)
	}
}

// begin waits for what is not committed.
func (h *past) begin() {
	if h.steps >= 0 {
		return
	}
	for _, step := range <-h.uncommitted {
		h.pending.Add(step)
		h.known.Add(step)
	}
	h.steps = 0
	h.warn(h.errs[0])
}

// search calls try with more and more of the history, until it succeeds or there is no more.
func (h *past) search(try func() bool) bool {
	h.begin()
	for !try() {
		if h.ended {
			return false
		}
		if h.steps == 0 {
			close(h.wanted)
		}
		h.index = nil
		for goal := 4*h.steps + 16; h.steps < goal && !h.ended; h.steps++ {
			step, more := <-h.committed
			h.known.Add(step)
			h.ended = !more
			if h.ended {
				h.warn(h.errs[1])
			}
		}
	}
	return true
}

// read returns an earlier content of a file, or nil.
func (h *past) read(hash string) []byte {
	var err error
	if h.blobs == nil {
		if h.blobs, err = h.repo.Blobs(h.planner.ctx); err != nil {
			h.blobs = nil
			return nil // the log has run, so this is an interrupt
		}
	}
	content, _ := h.blobs.Read(hash) // a partial clone lacks old contents
	return content
}

var numberPrefix = patterns.Lazy(`^\d+[-_. ]+([^\d-])`)

// withoutEnding drops what a generator may: a page's extension, and the name of an index.
func withoutEnding(path string) string {
	if format.Is(format.ByName(path), format.Page) {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	if isIndex(filepath.Base(path)) {
		return filepath.Dir(path)
	}
	return path
}

func isIndex(stem string) bool {
	return stem == "index" || stem == "_index" || strings.EqualFold(stem, "readme")
}

// looseSegments spells a path so that it equals each address that a generator may make of it.
func looseSegments(path string) []string {
	segments := strings.FieldsFunc(strings.ToLower(withoutEnding(path)), func(r rune) bool { return r == '/' || r == filepath.Separator })
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(numberPrefix().ReplaceAllString(segment, "$1"), " ", "-")
	}
	return segments
}

func loose(path string) string { return strings.Join(looseSegments(path), "/") }

// A renameIndex finds former paths by their loose forms.
type renameIndex struct {
	byLoose, byLast map[string][]string
	// folders gives, for one that files have left, the folders that those are now in under the same names.
	folders map[string][]string
}

func (h *past) renames() *renameIndex {
	if h.index != nil {
		return h.index
	}
	h.index = &renameIndex{map[string][]string{}, map[string][]string{}, map[string][]string{}}
	add := func(to map[string][]string, key, value string) {
		if !slices.Contains(to[key], value) {
			to[key] = append(to[key], value)
		}
	}
	for from, to := range h.known.Renamed {
		key := loose(from)
		h.index.byLoose[key] = append(h.index.byLoose[key], from)
		last := key[strings.LastIndexByte(key, '/')+1:]
		h.index.byLast[last] = append(h.index.byLast[last], from)
		for filepath.Base(from) == filepath.Base(to) && from != to {
			from, to = filepath.Dir(from), filepath.Dir(to)
			add(h.index.folders, from, to)
		}
	}
	return h.index
}
