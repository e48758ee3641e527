package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

func (a *app) crawlCommand() *cobra.Command {
	var flags crawlFlags
	var keep archiveFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "crawl START...",
		Short: "Crawl sites or folders into a link graph",
		Long: `Crawl follows links from each START, over any protocol, and keeps the pages and
their links in a database: HOST.db, unless --db names another. A START is a URL,
a folder, a file, or a bare example.org/docs. A WARC or WACZ file is crawled as
the site that it holds, with no network. --warc writes such an archive.

After Ctrl-C or a crash, the same command goes on where it stopped, as it does
with a higher limit. With --db and no START it uses the stored settings. Run it
on several machines with one postgres:// database, and they share the crawl.

Broken links do not make it fail. It exits 1 if no START can be reached, or if
hosts went down and left pages pending.`,
		Example: `  wend crawl https://example.org/docs/
  wend crawl ./public --db site.db
  wend crawl example.org --scope host --max-pages 5000 --delay 500ms
  wend crawl example.org --refresh
  wend crawl example.org --warc example.warc.gz
  wend crawl --db postgres://db.example.org/crawls`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			database, cfg, starts, err := flags.job(ctx, args)
			if err == nil {
				err = keep.apply(&cfg, database)
			}
			if err != nil {
				return err
			}
			summary, flush := a.stdout, func() error { return nil }
			if asJSON {
				summary, flush = a.stderr, streamPages(a.stdout, &cfg)
			}
			stats, err := a.runCrawl(ctx, database, cfg, starts)
			if err = cmp.Or(err, flush()); err == nil && cfg.Refresh && stats.Resumed && stats.Stop != crawl.AtMaxTime {
				err = a.printChanges(ctx, a.stdout, database, asJSON)
			}
			if stats.JoinedFirstCrawl {
				a.warnf("nothing was refreshed: other workers were still making this crawl, and this one joined them")
			}
			if stats.Stop != "" {
				printSummary(summary, database, &stats, cfg.Refresh)
			}
			if err = cmp.Or(err, unreached(&stats)); err == nil {
				printNextSteps(summary, database, &stats)
			}
			return err
		},
	}
	flags.register(cmd)
	keep.register(cmd.Flags())
	cmd.Flags().BoolVar(&flags.refresh, "refresh", false, "revisit the stored crawl, and print what changed")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write a line of JSON for each page as it is done")
	return cmd
}

// job returns what the flags and arguments ask for. Without arguments that is
// the crawl that --db holds.
func (f *crawlFlags) job(ctx context.Context, args []string) (database string, cfg crawl.Config, starts []weburl.URL, err error) {
	if len(args) == 1 && !typed(f.set, "db") && isDatabase(args[0]) {
		f.database, args = args[0], nil
	}
	if cfg, starts, err = f.config(args); err != nil {
		return "", cfg, nil, err
	}
	switch {
	case len(starts) > 0:
		return cmp.Or(f.database, defaultDatabase(starts[0])), cfg, starts, nil
	case f.database == "":
		return "", cfg, nil, errors.New("name a URL or folder to start from, or with --db a crawl to go on with")
	}
	db, err := crawl.OpenSnapshot(ctx, f.database)
	if err != nil {
		return "", cfg, nil, err
	}
	defer db.Close()
	// Headers and logins go to the hosts of the starts, so those must be known.
	stored, err := db.Starts(ctx)
	if err == nil {
		cfg.Client, err = f.client.client(stored)
	}
	return f.database, cfg, nil, cmp.Or(err, f.render.apply(&cfg, true))
}

// crawlInto crawls for another command, with the summary on standard error.
func (a *app) crawlInto(cmd *cobra.Command, f *crawlFlags, args []string) (database string, err error) {
	database, cfg, starts, err := f.job(cmd.Context(), args)
	if err != nil {
		return "", err
	}
	stats, err := a.runCrawl(cmd.Context(), database, cfg, starts)
	if stats.Stop != "" {
		printSummary(a.stderr, database, &stats, cfg.Refresh)
	}
	return database, cmp.Or(err, unreached(&stats))
}

// runCrawl runs a crawl, and shows its progress on a terminal.
func (a *app) runCrawl(ctx context.Context, database string, cfg crawl.Config, starts []weburl.URL) (crawl.Stats, error) {
	db, err := crawl.Open(ctx, database)
	if err != nil {
		return crawl.Stats{}, err
	}
	defer closeBrowser(&cfg)
	clearProgress := a.showProgress(&cfg)
	stats, err := db.Run(ctx, cfg, starts...)
	clearProgress()
	a.warnAll(stats.Damage)
	return stats, cmp.Or(withAdvice(err), db.Close())
}

// withAdvice adds to a crawl's error what the user can do about it.
func withAdvice(err error) error {
	switch {
	case errors.Is(err, crawl.ErrOtherCrawl):
		return fmt.Errorf("%w\nTo go on with that crawl, give only --db. For a new one, name another database with --db.", err) //nolint:staticcheck,revive // advice in sentences
	case errors.Is(err, crawl.ErrCredentials):
		return fmt.Errorf("%w; give them again", err)
	case errors.Is(err, store.ErrNoRoom):
		return fmt.Errorf("%w; make room, and run the same command to resume", err)
	}
	return err
}

// A pageLine is a row of the pages view, less its seq.
type pageLine struct {
	URL       string      `json:"url"`
	State     crawl.State `json:"state"`
	Code      int         `json:"code,omitempty"`
	Reason    string      `json:"reason,omitempty"`
	MediaType string      `json:"media_type,omitempty"`
	Size      *int64      `json:"size,omitempty"`
	Title     string      `json:"title,omitempty"`
	Depth     *int        `json:"depth,omitempty"`
	Redirect  string      `json:"redirect,omitempty"`
	FetchedAt time.Time   `json:"fetched_at,omitzero"`
}

// streamPages makes a crawl write each page to w. Flush reports the first error.
func streamPages(w io.Writer, cfg *crawl.Config) (flush func() error) {
	buffer := bufio.NewWriter(w)
	lines := json.NewEncoder(buffer)
	lines.SetEscapeHTML(false)
	cfg.OnPage = func(p crawl.Page) {
		line := pageLine{
			URL: p.URL, State: p.State, Code: p.Code, Reason: p.Reason, MediaType: p.MediaType, Title: p.Title,
			Redirect: p.Redirect, FetchedAt: p.FetchedAt.UTC().Truncate(time.Millisecond),
		}
		if p.Size >= 0 {
			line.Size = &p.Size
		}
		if p.Depth >= 0 {
			line.Depth = &p.Depth
		}
		_ = lines.Encode(line) // the buffer keeps the error
	}
	cfg.OnProgress = func(crawl.Progress) { _ = buffer.Flush() }
	return buffer.Flush
}
