package git

import "slices"

// maxVersions is how many of a file's earlier contents are remembered.
const maxVersions = 200

// A History follows files back through steps, which it is given the newest first.
// The zero value has had none.
type History struct {
	// Renamed gives today's path for each path that a file was last moved away from.
	Renamed map[string]string
	// Former gives a file's earlier paths, and Versions the hashes of its earlier
	// contents. Both are by today's path, and the newest first.
	Former, Versions map[string][]string

	// today says which of today's files was at a path before the steps so far, or "" if
	// none. A path that it lacks has held the same file throughout.
	today map[string]string
	left  map[string]bool // the paths that a file has been moved or deleted from
}

// WasDeleted reports whether the last file to leave a path is no more.
func (h *History) WasDeleted(path string) bool { return h.left[path] && h.Renamed[path] == "" }

// Add takes a step that came before all that it has had.
func (h *History) Add(step Step) {
	if h.today == nil {
		*h = History{map[string]string{}, map[string][]string{}, map[string][]string{}, map[string]string{}, map[string]bool{}}
	}
	files := make([]string, len(step))
	for i, c := range step {
		file, moved := h.today[c.To]
		if !moved {
			file = c.To
		}
		files[i] = file
	}
	for i, c := range step {
		file := files[i]
		if file != "" && c.From != "" && len(h.Versions[file]) < maxVersions {
			h.Versions[file] = append(h.Versions[file], c.Before)
		}
		if c.From == c.To {
			continue
		}
		if c.From == "" { // what was there before was another file
			h.today[c.To] = ""
			continue
		}
		if !h.left[c.From] && file != "" && file != c.From {
			h.Renamed[c.From] = file
		}
		if file != "" && file != c.From && !slices.Contains(h.Former[file], c.From) {
			h.Former[file] = append(h.Former[file], c.From)
		}
		h.today[c.From], h.left[c.From] = file, true
	}
}
