package crawl

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// newSettings checks a Config, and leaves zero what it does not set. The fields
// that are stored as they stand are copied by the table in package settings.
func newSettings(cfg *Config, starts []weburl.URL) (settings.Settings, error) {
	s, err := settings.From(cfg)
	if err != nil {
		return s, err
	}
	s.FixedPace = cfg.Concurrency > 0 || cfg.PerHost > 0 || cfg.Delay > 0
	if cfg.Client != nil {
		s.UserAgent = cfg.Client.UserAgent
	}
	if cfg.Renderer != nil && len(starts) > 0 {
		s.Render = cmp.Or(s.Render, settings.RenderAuto)
	}
	s.Schemes = nil
	for _, name := range cfg.Schemes {
		s.Schemes = append(s.Schemes, strings.ToLower(name))
	}
	slices.Sort(s.Schemes)
	s.DropParams = slices.Compact(slices.Sorted(slices.Values(cfg.DropParams)))
	for _, m := range cfg.Remap {
		if m.From.IsZero() || m.To.IsZero() {
			return s, errors.New("a remap needs two URLs")
		}
		s.Remap = append(s.Remap, [2]string{graph.Identity(m.From).String(), graph.Identity(m.To).String()})
	}
	seen := map[weburl.URL]bool{}
	add := func(start weburl.URL) {
		if key := scheme.Normalize(start); !seen[key] {
			seen[key] = true
			s.Starts = append(s.Starts, start.String())
		}
	}
	if cfg.WARC != "" {
		if s.WARC, err = archive.CheckName(cfg.WARC); err != nil {
			return s, err
		}
	}
	s.Archives, starts = archivesAmong(starts, cfg)
	for _, u := range starts {
		start, err := policy.StoredStart(u, cfg.Documents)
		if err != nil {
			return s, err
		}
		add(start)
		if route := graph.RouteOf(u); route != "" && s.Render != "" {
			add(graph.WithRoute(start, route))
		}
	}
	if cfg.Root != "" {
		s.Root, err = filepath.Abs(cfg.Root)
		if err == nil && !folder.IsFolder(s.Root) {
			err = fmt.Errorf("the root %s is not a folder", cfg.Root)
		}
	}
	return s, err
}
