package check

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/text/patterns"
)

func (j *judge) summarize() Summary {
	s := Summary{Directory: j.Directory, Inputs: []string{}, NotChecked: j.computed, Generators: j.generators(), HeldBack: j.heldBack()}
	for _, input := range j.Inputs {
		s.Inputs = append(s.Inputs, input.WithoutPassword().String())
	}
	for _, p := range j.pages {
		s.Links += p.links
		if p.traits&store.Followed != 0 && p.isDocument() && j.isRead(p) {
			s.Pages++
		}
		if p.isInput() && p.isCutShort() && !j.Ignore.Matches(p.url) {
			s.CutShort++
		}
		if p.traits&store.Rendered != 0 {
			s.Rendered++
		}
		switch p.cause {
		case store.Pruned:
			s.Pruned++
		case store.Action:
			s.Actions++
		}
		switch {
		case p.state == store.Skipped:
			s.Skipped++
		case p.state == store.Pending:
			s.Pending++
		case p.role&store.Start == 0 || !isLocalFolder(p.url):
			s.Checked++
		}
	}
	return s
}

var plainExtension = patterns.Lazy(`^\.[a-z0-9]{1,12}$`)

// unreadFiles counts the files of the input folders whose links were not read, by
// extension. Those that are ignored do not count.
func (j *judge) unreadFiles(ctx context.Context) map[string]int {
	seen := map[string]bool{}
	for _, p := range j.pages {
		if p.traits&store.Followed == 0 {
			continue
		}
		if path, local := LocalPath(p.url); local {
			seen[path] = true
		}
	}
	counts := map[string]int{}
	for _, top := range (Job{Inputs: j.Inputs}).folders() {
		top += string(filepath.Separator) // it may be a symbolic link
		// The crawl has reported the folders that cannot be listed.
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == top || seen[path] && !entry.IsDir() {
				return ctx.Err()
			}
			skipped := entry.Name() == ".git" || j.SkipFile != nil && j.SkipFile(path, entry.IsDir())
			switch {
			case skipped && entry.IsDir():
				return fs.SkipDir
			case !skipped && entry.Type().IsRegular() && entry.Name()[0] != '.':
				kind := strings.ToLower(filepath.Ext(path))
				if !plainExtension().MatchString(kind) {
					kind = "other"
				}
				counts[kind]++
				seen[path] = true // folders may be nested
			}
			return nil
		})
	}
	if len(counts) == 0 {
		return nil
	}
	return counts
}
