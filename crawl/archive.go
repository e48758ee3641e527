package crawl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/graph"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// This file joins a run to the archive that it writes, or reads in place of the network.

// archivesAmong takes the archives out of the starts, and returns their paths.
func archivesAmong(starts []weburl.URL, cfg *Config) (paths []string, others []weburl.URL) {
	for _, u := range starts {
		if path, isArchive := archive.PathOf(u); isArchive && cfg.Documents[u] == nil {
			paths = append(paths, path)
		} else {
			others = append(others, u)
		}
	}
	return paths, others
}

// openInput opens the archives that are given as starts, or without any starts those
// that the stored crawl was made from. It returns nil if there are none.
func openInput(ctx context.Context, db store.Reader, given *settings.Settings) (*archive.Archive, error) {
	paths := given.Archives
	if paths == nil && given.Starts == nil {
		if info, err := db.Info(ctx); err == nil { // joining says what is wrong
			stored, _ := settings.Parse(info.Plan.Settings)
			paths = stored.Archives
		}
	}
	switch {
	case paths == nil:
		return nil, nil
	case given.WARC != "":
		return nil, errors.New("a crawl of an archive cannot write another")
	case slices.ContainsFunc(given.Starts, func(start string) bool { return strings.HasPrefix(start, "file:") }):
		return nil, errors.New("an archive cannot be crawled together with other files or folders")
	}
	input, err := archive.Open(ctx, paths...)
	if err != nil || given.Archives == nil {
		return input, err
	}
	if err := startFrom(input, given); err != nil {
		input.Close()
		return nil, err
	}
	return input, nil
}

// startFrom fills in the settings for an archive. One of wend's own is crawled as its
// site was. Of any other, every page is read.
func startFrom(input *archive.Archive, s *settings.Settings) error {
	s.FixedPace, s.Retries, s.Delay = true, new(0), 0
	if recorded, err := settings.Parse(input.Settings()); err == nil {
		s.Adopt(recorded)
		s.Requisites = true
		lacks := func(start string) bool {
			u, err := weburl.Parse(start)
			return err != nil || graph.IsLocal(u) || !input.Holds(graph.Identity(u))
		}
		if s.Starts == nil && !slices.ContainsFunc(recorded.Starts, lacks) {
			s.Starts = recorded.Starts
		}
	}
	if s.Starts != nil {
		return nil
	}
	first, found := input.FirstPage()
	if !found {
		return errors.New(strings.Join(append(input.Damage(), fmt.Sprintf("%s holds no page from a server; local files in it are read with get --from", s.Archives[0])), "; "))
	}
	s.Starts, s.WholeArchive = []string{first.WithoutFragment().WithoutCredentials().String()}, true
	return nil
}

// readsArchiveOfLogin reports whether the input was made while logged in, which
// decides what counts as an action.
func readsArchiveOfLogin(cfg *Config) bool {
	input, ok := cfg.Fetcher.(*archive.Archive)
	if !ok {
		return false
	}
	recorded, _ := settings.Parse(input.Settings()) // another program's has none
	return recorded.Credentials
}

// archivedStore archives each batch before it commits it.
type archivedStore struct {
	store.Writer
	archive *archive.Writer
}

func (s archivedStore) Commit(ctx context.Context, b *store.Batch) error {
	return s.archive.Commit(ctx, b)
}

// openOutput returns nil if the crawl is not archived.
func (db *DB) openOutput(ctx context.Context, w store.Writer, cfg *Config, s *settings.Settings) (*archive.Writer, error) {
	if s.WARC == "" {
		return nil, nil
	}
	return archive.NewWriter(ctx, w, archive.Options{
		Path: s.WARC, ID: s.WARCID, FileSize: s.WARCSize, MaxDownload: s.MaxDownload, Settings: s.ForArchive(),
		Shared: db.isShared, Refresh: cfg.Refresh, Untapped: cfg.Fetcher != nil,
	})
}

// openArchives adds to a run's first batch: what the crawl of the input had learned, and
// for a new output the pages that were fetched without it.
func (r *run) openArchives(ctx context.Context, agreed settings.Agreement, b *store.Batch) error {
	if r.input != nil && !agreed.Resumed {
		b.Lessons = r.input.Lessons()
	}
	if r.output == nil || !r.output.IsNew() || !agreed.Resumed {
		return nil
	}
	for p, err := range r.store.Pages(ctx) {
		if err != nil {
			return err
		}
		if !p.FetchedAt.IsZero() {
			b.Requeue = append(b.Requeue, p.ID)
		}
	}
	return nil
}

// archivedPages returns the seeds for the pages of a whole archive.
func (r *run) archivedPages() (seeds []store.Target) {
	for _, u := range r.input.Pages() {
		if t := r.rules.Target(&policy.Source{URL: u, Built: true}, u); t.State == store.Pending {
			t.Role = store.Listed
			seeds = append(seeds, t)
		}
	}
	return seeds
}
